//! Which new chats get a ticket of their own.

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Error, Result, text};

const CHANNEL_KINDS: [&str; 3] = ["dm", "channel", "thread"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type, JsonSchema)]
#[serde(default)]
#[specta(skip_attr = "serde")]
pub struct AutoCreateRule {
    /// `ui`, `slack`, `telegram`, `rest`, or `*` for any.
    pub origin: String,
    /// `dm`, `channel`, `thread`, or empty for any.
    pub channel_kind: String,
    /// `contains:<text>`, `regex:<expr>`, or empty for any message.
    pub r#match: String,
    /// May hold `{message}` and `{origin}`. Empty means the message.
    pub title: String,
    pub enabled: bool,
}

/// A chat's first message and where it came from.
#[derive(Clone, Debug, Deserialize, Type)]
pub struct FirstMessage {
    pub origin: String,
    pub channel_kind: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct Verdict {
    /// The place of the rule that decided, from 0.
    pub rule: Option<u32>,
    /// The ticket's title; `None` means no ticket.
    pub title: Option<String>,
}

enum Test {
    Always,
    Contains(String),
    Matches(Regex),
}

impl Test {
    fn parse(written: &str) -> Result<Self, String> {
        match written.split_once(':') {
            None if written.is_empty() => Ok(Self::Always),
            Some(("contains" | "regex", rest)) if rest.trim().is_empty() => {
                Err(format!("“{written}” has nothing after the colon"))
            }
            Some(("contains", rest)) => Ok(Self::Contains(rest.to_lowercase())),
            Some(("regex", rest)) => Regex::new(rest).map(Self::Matches).map_err(|error| {
                let report = error.to_string();
                let cause = report.lines().last().unwrap_or_default().trim_start_matches("error: ");
                format!("“{rest}” is not a valid regular expression ({cause})")
            }),
            _ => Err(format!("“{written}” must start with contains: or regex:")),
        }
    }

    fn passes(&self, message: &str) -> bool {
        match self {
            Self::Always => true,
            _ if message.is_empty() => false,
            Self::Contains(needle) => message.to_lowercase().contains(needle),
            Self::Matches(regex) => regex.is_match(message),
        }
    }
}

impl AutoCreateRule {
    fn matches(&self, message: &FirstMessage) -> bool {
        (self.origin == "*" || self.origin.eq_ignore_ascii_case(&message.origin))
            && (self.channel_kind.is_empty() || Some(&self.channel_kind) == message.channel_kind.as_ref())
            && Test::parse(&self.r#match).is_ok_and(|test| test.passes(message.text.trim()))
    }

    fn title_for(&self, message: &FirstMessage) -> String {
        let template = if self.title.is_empty() { "{message}" } else { &self.title };
        // The origin goes in first, so that braces in the message stay text.
        let title = template
            .replace("{origin}", &message.origin)
            .replace("{message}", &text::title_from(&message.text));
        match text::title_from(&title) {
            title if title.is_empty() => format!("New {} chat", message.origin),
            title => title,
        }
    }
}

/// The first rule that matches decides. If it is disabled there is no ticket.
pub fn decide(rules: &[AutoCreateRule], message: &FirstMessage) -> Verdict {
    let decider = (0..).zip(rules).find(|(_, rule)| rule.matches(message));
    Verdict {
        rule: decider.map(|(place, _)| place),
        title: decider.filter(|(_, rule)| rule.enabled).map(|(_, rule)| rule.title_for(message)),
    }
}

pub fn check(mut rules: Vec<AutoCreateRule>) -> Result<Vec<AutoCreateRule>> {
    for (number, rule) in (1..).zip(&mut rules) {
        let refuse = |cause: String| Error::invalid("auto_create", format!("Rule {number}: {cause}."));
        rule.origin =
            text::required_line("auto_create", &format!("Rule {number}: the origin"), &rule.origin)?;
        rule.title = text::line("auto_create", &format!("Rule {number}: the title"), &rule.title)?;
        text::line("auto_create", &format!("Rule {number}: the match"), &rule.r#match)?;
        if !rule.channel_kind.is_empty() && !CHANNEL_KINDS.contains(&&*rule.channel_kind) {
            let kind = text::clip(&rule.channel_kind, 80);
            return Err(refuse(format!("“{kind}” is not a channel kind; use {}", CHANNEL_KINDS.join(", "))));
        }
        Test::parse(&rule.r#match).map_err(refuse)?;
    }
    Ok(rules)
}
