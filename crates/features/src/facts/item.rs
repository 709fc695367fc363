//! One fact as the user or another extension describes it.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use base::Context;
use base::brief::NOT_SAVABLE;
use base::patterns::split_commas;
use base::process::Limits;
use base::settings::SAVED;

use super::environment::Field;
use base::files::lenient::{Decoded, Fault};

const DEFAULT_TIMEOUT_MS: u32 = 3_000;
/// A command that runs only after a change is there to be slow, as a test suite is.
const DEFAULT_TIMEOUT_ON_CHANGE_MS: u32 = 60_000;
const DEFAULT_WAIT_MS: u32 = 150;
const DEFAULT_MAX_BYTES: u32 = 8 << 10;
const MOST_BYTES: u32 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Trailing,
    Section,
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How often a value is worked out again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Refresh {
    Request,
    Prompt,
    Session,
    Change,
    Write,
}

impl Refresh {
    /// Whether a command runs again after a call that may have written something.
    pub fn follows_writes(self) -> bool {
        matches!(self, Self::Change | Self::Write)
    }
}

impl fmt::Display for Refresh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// `facts` in `pi-brief.json`. Besides the switch and `omit`, it holds defaults for every item.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Defaults {
    /// Built-in fields to leave out of `environment_context`.
    pub omit: Vec<Field>,
    pub refresh: Option<Refresh>,
    #[serde(default, deserialize_with = "true_or_false")]
    #[cfg_attr(feature = "describe", schemars(with = "bool"))]
    pub saved: Option<bool>,
    pub timeout_ms: Option<u32>,
    pub wait_ms: Option<u32>,
    pub max_bytes: Option<u32>,
    /// A settings file is broken, so these may not be the user's.
    #[serde(skip)]
    pub are_in_doubt: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema), schemars(rename = "Item"))]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    pub id: String,
    pub channel: Channel,
    pub content: String,
    pub priority: Option<serde_json::Number>,
    #[serde(default)]
    pub providers: Vec<String>,
    #[serde(default)]
    pub active_tools: Vec<String>,
    pub refresh: Option<Refresh>,
    /// Run the commands again only when a matching file may have changed. The patterns are as in a rule's `paths`.
    // Approvals hold a digest of the serialised item, which an absent field must not change.
    #[serde(default, deserialize_with = "patterns", skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "describe", schemars(with = "Option<Patterns>"))]
    pub watch: Vec<String>,
    #[serde(default, deserialize_with = "true_or_false")]
    #[cfg_attr(feature = "describe", schemars(with = "bool"))]
    pub saved: Option<bool>,
    pub timeout_ms: Option<u32>,
    pub wait_ms: Option<u32>,
    pub max_bytes: Option<u32>,
}

/// Taking `null` for "not set" would store what the user may have meant to keep off the disk.
fn true_or_false<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<bool>, D::Error> {
    bool::deserialize(input).map(Some)
}

#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a pattern or a list of patterns")]
enum Patterns {
    WithCommas(String),
    List(Vec<String>),
}

fn patterns<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    Ok(match Option::deserialize(input)? {
        None => Vec::new(),
        Some(Patterns::WithCommas(text)) => without_blanks(split_commas(&text)),
        Some(Patterns::List(list)) => without_blanks(list),
    })
}

pub fn without_blanks(list: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    list.into_iter().map(|text| text.as_ref().trim().to_owned()).filter(|text| !text.is_empty()).collect()
}

const OPTIONAL_KEYS: [&str; 9] =
    ["priority", "providers", "activeTools", "refresh", "watch", "saved", "timeoutMs", "waitMs", "maxBytes"];

/// What is wrong with an item, and on which line.
pub type Complaint = (usize, String);

impl Spec {
    /// A wrong optional field is ignored, as in pi-persist. `saved` is the exception, misspelt too:
    /// ignoring it could store what the user meant to keep off the disk.
    pub fn accept(decoded: Decoded<Self>, complaints: &mut Vec<Complaint>) -> Option<Self> {
        let is_fatal = |fault: &&Fault| match fault.cause {
            Some(_) => fault.key() == SAVED || !OPTIONAL_KEYS.contains(&fault.key()),
            None => fault.meant(&OPTIONAL_KEYS) == Some(SAVED),
        };
        if let Some(fault) = decoded.faults.iter().find(is_fatal) {
            complaints.push((fault.line, format!("{fault}; the item is skipped")));
            return None;
        }
        for fault in &decoded.faults {
            // Other unknown keys are the user's own notes.
            complaints.extend(match fault.cause {
                Some(_) => Some((fault.line, format!("{fault}; the field is ignored"))),
                None => fault.meant(&OPTIONAL_KEYS).map(|key| {
                    (
                        fault.line,
                        format!("unknown key \"{}\" is ignored; did you mean \"{key}\"?", fault.key()),
                    )
                }),
            });
        }
        decoded.value.map(|spec| Self { id: spec.id.trim().to_owned(), ..spec })
    }

    /// `channel:id`, which is unique in a file.
    pub fn key(&self) -> String {
        format!("{}:{}", self.channel, self.id)
    }

    pub fn priority(&self) -> f64 {
        self.priority.as_ref().and_then(serde_json::Number::as_f64).unwrap_or(0.0)
    }

    pub fn policy(&self, defaults: &Defaults) -> Policy {
        let millis = |own: Option<u32>, default: Option<u32>, built_in| {
            Duration::from_millis(own.or(default).unwrap_or(built_in).into())
        };
        let by_channel = if self.channel == Channel::Trailing { Refresh::Request } else { Refresh::Prompt };
        let stated = self.refresh.or(defaults.refresh).unwrap_or(by_channel);
        let refresh = if self.watch.is_empty() { stated } else { Refresh::Change };
        let timeout =
            if refresh == Refresh::Change { DEFAULT_TIMEOUT_ON_CHANGE_MS } else { DEFAULT_TIMEOUT_MS };
        Policy {
            refresh,
            saved: self.saved.or(defaults.saved).unwrap_or(true),
            wait: millis(self.wait_ms, defaults.wait_ms, DEFAULT_WAIT_MS),
            limits: Limits {
                timeout: millis(self.timeout_ms, defaults.timeout_ms, timeout),
                max_bytes: self.max_bytes.or(defaults.max_bytes).unwrap_or(DEFAULT_MAX_BYTES).min(MOST_BYTES)
                    as usize,
            },
        }
    }

    /// Why the item does not apply to this request, if it does not.
    pub fn obstacle(&self, defaults: &Defaults, context: &Context) -> Option<String> {
        if context.agent.stores_all && (defaults.are_in_doubt || !self.policy(defaults).saved) {
            return Some(NOT_SAVABLE.to_owned());
        }
        let provider = context.model.as_ref().map(|model| model.provider.as_str());
        if !self.providers.is_empty()
            && !self.providers.iter().any(|listed| Some(listed.as_str()) == provider)
        {
            return Some(format!("only for provider {}", self.providers.join(", ")));
        }
        self.active_tools
            .iter()
            .find(|tool| !context.agent.tools.contains(tool))
            .map(|tool| format!("tool {tool} is not active"))
    }
}

/// An item's options with the defaults filled in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Policy {
    pub refresh: Refresh,
    pub saved: bool,
    pub wait: Duration,
    pub limits: Limits,
}
