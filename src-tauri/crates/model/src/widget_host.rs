//! One entry of a widget allowlist.

use std::fmt;
use std::str::FromStr;

use crate::text::clip;
use crate::{Error, Result};

const HTTPS_PORT: u16 = 443;

/// An https origin, safe to put in a header. It may stand for every subdomain of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    name: String,
    subdomains: bool,
    port: u16,
}

impl Host {
    /// As in a CSP, `*.example.org` leaves out `example.org` itself.
    pub fn matches(&self, name: &str, port: u16) -> bool {
        let is_named = match name.to_ascii_lowercase().strip_suffix(&self.name) {
            Some(start) if self.subdomains => start.len() > 1 && start.ends_with('.'),
            Some(start) => start.is_empty(),
            None => false,
        };
        is_named && port == self.port
    }

    fn parse(entry: &str) -> Result<Self, &'static str> {
        if entry.chars().any(|c| c.is_whitespace() || c.is_control() || "\"',;".contains(c)) {
            return Err("has a space, quote, comma or semicolon. Put one host on each line");
        }
        let authority = match entry.split_once("://") {
            Some(("https", rest)) => rest,
            Some(_) => return Err("is not https, and widgets reach only https"),
            None => entry,
        };
        let authority = authority.strip_suffix('/').unwrap_or(authority);
        if authority.contains(['/', '?', '#']) {
            return Err("has a path, query or fragment. Give only the host");
        }
        if authority.contains('@') {
            return Err("has a user name or password. Give only the host");
        }
        let (name, port) = authority.split_once(':').map_or((authority, None), |(a, b)| (a, Some(b)));
        let (name, subdomains) = name.strip_prefix("*.").map_or((name, false), |rest| (rest, true));
        if name.contains('*') {
            return Err("has a wildcard that is not a leading “*.”. For every host, choose “Any host”");
        }
        if name.split('.').any(str::is_empty) {
            return Err("has an empty part in its name");
        }
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c)) {
            return Err("has a character other than a-z, 0-9, “-” and “.”");
        }
        if !name.contains('.') && name != "localhost" {
            return Err("is not a full host name, such as tiles.example.org");
        }
        let port = port.map_or(Some(HTTPS_PORT), |port| port.parse().ok().filter(|port| *port > 0));
        Ok(Self { name: name.to_owned(), subdomains, port: port.ok_or("needs a port from 1 to 65535")? })
    }
}

impl FromStr for Host {
    type Err = Error;

    fn from_str(entry: &str) -> Result<Self> {
        let entry = entry.trim();
        Self::parse(&entry.to_ascii_lowercase())
            .map_err(|cause| Error::invalid("allowlist", format!("“{}” {cause}.", clip(entry, 80))))
    }
}

impl fmt::Display for Host {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "https://{}{}", if self.subdomains { "*." } else { "" }, self.name)?;
        if self.port == HTTPS_PORT { Ok(()) } else { write!(out, ":{}", self.port) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_become_https_origins() {
        for (entry, origin) in [
            (" Tiles.Example.org/ ", "https://tiles.example.org"),
            ("HTTPS://*.example.org:8443", "https://*.example.org:8443"),
            ("example.org:443", "https://example.org"),
            ("localhost:3000", "https://localhost:3000"),
            ("127.0.0.1", "https://127.0.0.1"),
        ] {
            assert_eq!(entry.parse::<Host>().unwrap().to_string(), origin);
        }
    }

    #[test]
    fn a_bad_entry_is_refused_with_its_reason() {
        for (reason, entries) in [
            ("wildcard", &["*", "a.*.org", "*example.org", "*.*.org"][..]),
            ("not https", &["http://example.org", "wss://example.org"]),
            ("path", &["example.org/a", "example.org?a", "example.org#a", "//example.org"]),
            ("user name", &["me:secret@example.org"]),
            ("semicolon", &["a.org b.org", "a.org;x", "a.org,b.org", "'self'", "a.org\r\nx", "a\0.org"]),
            ("empty part", &["a..org", ".org", "a.org.", "https://", "*."]),
            ("character", &["bücher.example", "a_b.org", "[::1]"]),
            ("full host name", &["intranet", "*.com", "data:"]),
            ("port", &["a.org:", "a.org:0", "a.org:65536", "a.org:*"]),
        ] {
            for entry in entries {
                let error = entry.parse::<Host>().unwrap_err();
                assert!(error.message.contains(reason), "{entry}: {error}");
            }
        }
    }

    #[test]
    fn a_host_matches_only_its_name_and_port() {
        let matches = |entry: &str, name, port| entry.parse::<Host>().unwrap().matches(name, port);
        assert!(
            matches("example.org", "Example.org", 443) && matches("*.example.org", "a.b.example.org", 443)
        );
        assert!(!matches("example.org", "example.org", 80) && !matches("example.org", "a.example.org", 443));
        for name in ["example.org", "badexample.org", ".example.org", "a.example.org.test"] {
            assert!(!matches("*.example.org", name, 443), "{name}");
        }
    }
}
