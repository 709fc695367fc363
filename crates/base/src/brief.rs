//! What a feature says: what the model should know, where it came from and why.

use serde::{Deserialize, Serialize};

use crate::text::{defuse, estimate_tokens, sha256};

/// The prompt section that explains our blocks.
pub const LEGEND_SECTION: &str = "operator_context";
/// The prompt section that holds a [`LeadingText`].
pub const LEADING_SECTION: &str = "system_profile";

const BUILT_IN: &str = "built in";
/// Why a text is left out where [`crate::Agent::stores_all`] holds.
pub const NOT_SAVABLE: &str = "it may not be saved, and this agent logs all that it is told";

/// What the features are asked for.
#[derive(Debug, Clone, Copy)]
pub enum Need<'a> {
    /// The texts of the system prompt, which is frozen as the conversation begins.
    SystemPrompt,
    /// Everything for one request, which already holds these notes.
    Request { held_notes: &'a [Key] },
}

/// Everything that the features want for one request.
#[derive(Debug, Default)]
pub struct Brief {
    /// In the order in which the model should read them.
    pub texts: Vec<Text>,
    pub example: Option<Example>,
    pub quoted: Vec<Quoted>,
    /// Texts may follow later, so the system prompt has to explain them.
    pub expects_texts: bool,
    pub timings: Vec<Timing>,
    pub skipped: Vec<Skipped>,
}

impl Brief {
    pub fn extend(&mut self, other: Self) {
        self.texts.extend(other.texts);
        self.quoted.extend(other.quoted);
        self.skipped.extend(other.skipped);
        self.expects_texts |= other.expects_texts;
        self.timings.extend(other.timings);
        self.example = other.example.or(self.example.take());
    }
}

/// A text that the model has from a tool's result. It needs no delivery, and is only reported.
#[derive(Debug, Clone)]
pub struct Quoted {
    pub key: Key,
    pub text: String,
    pub origin: Origin,
}

#[derive(Debug, Clone)]
pub struct Text {
    pub key: Key,
    /// `None` while the value is being worked out. Whatever the model has then stands.
    pub value: Option<Value>,
    pub lifetime: Lifetime,
    pub origin: Origin,
}

/// A text's name as the model sees it. A later value for a key replaces the earlier one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    /// The prompt section that the text belongs to, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    pub tag: String,
}

impl Key {
    pub fn new(tag: impl Into<String>) -> Self {
        Self { section: None, tag: tag.into() }
    }

    pub fn in_section(section: &str, tag: impl Into<String>) -> Self {
        Self { section: Some(section.to_owned()), tag: tag.into() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Value {
    /// Exactly what the model reads.
    pub markup: String,
    /// Values with one fingerprint are the same news, even if their markup differs.
    pub fingerprint: String,
    /// The markup for when the model has an earlier value, if that differs.
    #[serde(skip)]
    pub replacing: Option<String>,
    /// What to add when it is withdrawn, if the usual words would mislead.
    #[serde(skip)]
    pub parting_words: Option<String>,
    #[serde(skip)]
    pub nature: Nature,
    /// Of a fact, so that a change can be said in words.
    #[serde(skip)]
    pub body: Option<Body>,
}

/// What a text is to the model, which decides where it may stand.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Nature {
    /// It holds what a command printed, which nobody has vouched for.
    Output,
    /// The user, an extension or pi-brief wrote it.
    #[default]
    Authored,
}

/// What stands between a fact's tags.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Body {
    pub text: String,
    /// A command printed all of it.
    pub is_all_output: bool,
    /// None of its commands has failed, or has yet to end.
    pub is_known: bool,
    /// It holds the time, so its text moves on while its fingerprint stands.
    pub has_clock: bool,
    /// Stands for all of it but the time, and is empty if there is nothing else.
    pub besides_clock: String,
    pub has_output: bool,
    /// Lines are compared only between values from the same template.
    pub template: String,
}

/// How long a feature, or one of its commands, held up a request.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Timing {
    pub name: String,
    pub is_command: bool,
    pub added_ms: f64,
    /// Of a command's last finished run.
    pub ran_ms: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// Sent once, and again when it changes or is lost.
    Standing,
    /// As `Standing`, and also repeated when it has fallen far behind.
    Recent,
    /// As `Standing`, but never held back for its size.
    Instruction,
    /// As `Instruction`, and its feature learns whether the conversation still holds it.
    Note,
    /// At the end of every request, and stored nowhere.
    Unsaved,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Origin {
    pub feature: &'static str,
    /// A file and line, or the part of the program that made the text.
    pub source: String,
    pub reason: String,
    /// What the user calls the text, such as a rule's name. Boilerplate has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The file that made it due.
    #[serde(skip)]
    pub trigger: Option<String>,
    /// The text must stay out of the session's entries.
    #[serde(skip)]
    pub is_private: bool,
}

impl Origin {
    pub fn new(feature: &'static str, source: impl ToString, reason: impl Into<String>) -> Self {
        Self {
            feature,
            source: source.to_string(),
            reason: reason.into(),
            title: None,
            trigger: None,
            is_private: false,
        }
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    pub fn built_in(feature: &'static str, reason: impl Into<String>) -> Self {
        Self::new(feature, BUILT_IN, reason)
    }

    pub fn is_built_in(&self) -> bool {
        self.source == BUILT_IN
    }
}

/// A text that stands before the agent's own system prompt, and changes only by the user's act.
#[derive(Debug, Clone)]
pub struct LeadingText {
    pub text: Result<Text, Skipped>,
    /// False puts it among the prompt's sections instead.
    pub is_on_top: bool,
}

impl LeadingText {
    pub fn text(prose: &str, origin: Origin) -> Text {
        Text {
            key: Key::in_section(LEADING_SECTION, LEADING_SECTION),
            value: Some(Value::new(defuse(prose, &[LEADING_SECTION]))),
            lifetime: Lifetime::Instruction,
            origin,
        }
    }

    pub fn markup(&self) -> Option<&str> {
        Some(&self.text.as_ref().ok()?.value.as_ref()?.markup)
    }
}

/// Messages that stand before the conversation.
#[derive(Debug, Clone)]
pub struct Example {
    pub exchanges: Vec<Exchange>,
    /// Tells the model that these are illustrations.
    pub explanation: Option<String>,
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub user: String,
    pub assistant: String,
}

/// Whether a text was found in a payload that the provider accepted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Presence {
    #[serde(rename = "delivered")]
    Delivered,
    #[serde(rename = "not delivered")]
    NotDelivered,
    /// The provider refused the request, or could not be reached.
    #[serde(rename = "not accepted")]
    NotAccepted,
    /// The provider showed no payload.
    #[serde(rename = "unverified")]
    Unverified,
}

/// Something configured that does not apply; `origin.reason` says why.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Skipped {
    pub name: String,
    #[serde(flatten)]
    pub origin: Origin,
}

impl Value {
    pub fn new(markup: String) -> Self {
        Self::with_fingerprint(fingerprint(&markup), markup)
    }

    fn with_fingerprint(fingerprint: String, markup: String) -> Self {
        Self {
            markup,
            fingerprint,
            replacing: None,
            parting_words: None,
            nature: Nature::Authored,
            body: None,
        }
    }

    /// A value that is sent again only when `change_key` changes.
    pub fn with_change_key(markup: String, change_key: &str) -> Self {
        Self::with_fingerprint(fingerprint(change_key), markup)
    }

    /// A value that is news again in each turn. Without an id, a copy from any turn will do.
    pub fn for_turn(markup: String, turn_id: Option<&str>) -> Self {
        Self::with_fingerprint(fingerprint(&markup) + turn_id.unwrap_or(""), markup)
    }

    /// Whether a copy with this fingerprint says the same.
    pub fn is_met_by(&self, fingerprint: &str) -> bool {
        fingerprint.starts_with(&self.fingerprint)
    }

    pub fn or_when_replacing(self, markup: String) -> Self {
        Self { replacing: Some(markup), ..self }
    }

    pub fn tokens(&self) -> usize {
        estimate_tokens(&self.markup)
    }
}

fn fingerprint(text: &str) -> String {
    sha256(text)[..16].to_owned()
}
