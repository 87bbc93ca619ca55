//! What an HTML widget may reach: the stored settings, and the policy that they add up to.

use serde::de::IntoDeserializer;
use serde::de::value::Error as WordError;
use serde::{Deserialize, Deserializer, Serialize};
use specta::Type;

use crate::widget_host::Host;
use crate::{Error, Result, is_default};

/// The allowlist goes into a header up to five times.
const MOST_LINES: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum WidgetMode {
    #[default]
    Secure,
    Unsecure,
    Custom,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    #[default]
    Block,
    List,
    All,
}

/// `widget` in a project's `meta.json`, and in `settings.json`, where `override` means nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WidgetSettings {
    #[serde(skip_serializing_if = "is_default")]
    pub r#override: bool,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "word")]
    pub mode: WidgetMode,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "word")]
    pub frame_src: Reach,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "word")]
    pub img_src: Reach,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "word")]
    pub media_src: Reach,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "word")]
    pub connect_src: Reach,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "word")]
    pub script_src: Reach,
    #[serde(skip_serializing_if = "is_default")]
    pub allow_popups: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub allow_popup_escape: bool,
    /// Comments, and entries that do not parse, allow nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub allowlist: Vec<String>,
}

/// In a file a word ignores case, and an unknown one is the strictest.
fn word<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(input: D) -> Result<T, D::Error> {
    let word = String::deserialize(input)?.trim().to_ascii_lowercase();
    Ok(T::deserialize(IntoDeserializer::<WordError>::into_deserializer(word)).unwrap_or_default())
}

/// The lines to store, from a host on each line. Comments stay, and the first bad entry fails it.
pub fn check_allowlist(typed: &str) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for line in typed.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let line = if line.starts_with('#') { line.to_owned() } else { line.parse::<Host>()?.to_string() };
        if line.starts_with('#') || !lines.contains(&line) {
            lines.push(line);
        }
        if lines.len() > MOST_LINES {
            let message = format!("The list has over {MOST_LINES} lines. “*.example.org” covers subdomains.");
            return Err(Error::invalid("allowlist", message));
        }
    }
    Ok(lines)
}

impl WidgetSettings {
    pub fn hosts(&self) -> impl Iterator<Item = Host> {
        self.allowlist.iter().filter_map(|entry| entry.parse().ok())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Popups {
    #[default]
    Blocked,
    /// A popup opens in the browser, which is outside the sandbox, so a person has to agree.
    Asked,
    Opened,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Type)]
pub struct Reaches {
    pub frame_src: Reach,
    pub img_src: Reach,
    pub media_src: Reach,
    pub connect_src: Reach,
    pub script_src: Reach,
}

impl Reaches {
    fn from_array([frame_src, img_src, media_src, connect_src, script_src]: [Reach; 5]) -> Self {
        Self { frame_src, img_src, media_src, connect_src, script_src }
    }

    /// Each with its directive's name.
    pub fn named(self) -> [(&'static str, Reach); 5] {
        [
            ("frame-src", self.frame_src),
            ("img-src", self.img_src),
            ("media-src", self.media_src),
            ("connect-src", self.connect_src),
            ("script-src", self.script_src),
        ]
    }
}

/// The default is Secure.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    pub mode: WidgetMode,
    pub reaches: Reaches,
    pub popups: Popups,
    /// Empty unless a directive reads the list.
    pub hosts: Vec<Host>,
}

impl Policy {
    /// An override replaces the global settings whole, except that its hosts follow the global ones.
    pub fn of(global: &WidgetSettings, project: Option<&WidgetSettings>) -> Self {
        let own = project.filter(|project| project.r#override);
        let chosen = own.unwrap_or(global);
        let mut hosts = Vec::new();
        for host in global.hosts().chain(own.into_iter().flat_map(WidgetSettings::hosts)) {
            if !hosts.contains(&host) {
                hosts.push(host);
            }
        }
        let (reaches, popups) = match chosen.mode {
            WidgetMode::Secure => ([Reach::Block; 5], Popups::Blocked),
            WidgetMode::Unsecure => ([Reach::All; 5], Popups::Opened),
            WidgetMode::Custom => (
                [chosen.frame_src, chosen.img_src, chosen.media_src, chosen.connect_src, chosen.script_src],
                match (chosen.allow_popups, chosen.allow_popup_escape) {
                    (_, true) => Popups::Opened,
                    (true, false) => Popups::Asked,
                    (false, false) => Popups::Blocked,
                },
            ),
        };
        let reaches =
            reaches.map(|reach| if reach == Reach::List && hosts.is_empty() { Reach::Block } else { reach });
        hosts.retain(|_| reaches.contains(&Reach::List));
        Self { mode: chosen.mode, reaches: Reaches::from_array(reaches), popups, hosts }
    }

    /// The remote sources of a directive, in a CSP's words.
    pub fn sources(&self, reach: Reach) -> Vec<String> {
        match reach {
            Reach::Block => Vec::new(),
            Reach::List => self.hosts.iter().map(Host::to_string).collect(),
            Reach::All => vec!["https:".to_owned()],
        }
    }

    pub fn csp(&self) -> String {
        let directives = [
            ("default-src", Reach::Block, None),
            ("script-src", self.reaches.script_src, Some("'unsafe-inline'")),
            ("style-src", Reach::Block, Some("'unsafe-inline'")),
            ("img-src", self.reaches.img_src, Some("data:")),
            ("font-src", Reach::Block, Some("data:")),
            ("media-src", self.reaches.media_src, Some("data:")),
            ("connect-src", self.reaches.connect_src, None),
            ("form-action", Reach::Block, None),
            ("frame-src", self.reaches.frame_src, None),
            ("object-src", Reach::Block, None),
            ("base-uri", Reach::Block, None),
        ];
        let spell = |(name, reach, local): (&str, Reach, Option<&str>)| {
            let mut sources = self.sources(reach);
            sources.extend(local.map(str::to_owned));
            format!("{name} {}", if sources.is_empty() { "'none'".to_owned() } else { sources.join(" ") })
        };
        directives.map(spell).join("; ")
    }

    /// Never `allow-same-origin` or top navigation: a widget's scheme counts as the app's own.
    pub fn sandbox(&self) -> &'static str {
        match self.popups {
            Popups::Blocked => "allow-scripts",
            Popups::Asked => "allow-scripts allow-popups",
            Popups::Opened => "allow-scripts allow-popups allow-popups-to-escape-sandbox",
        }
    }

    pub fn covers(&self, reach: Reach, name: &str, port: u16) -> bool {
        reach == Reach::All || reach == Reach::List && self.hosts.iter().any(|host| host.matches(name, port))
    }

    /// Whether any directive lets a widget connect there.
    pub fn admits(&self, name: &str, port: u16) -> bool {
        self.reaches.named().into_iter().any(|(_, reach)| self.covers(reach, name, port))
    }
}
