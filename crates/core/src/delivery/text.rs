//! What a feature hands to delivery: what the model should know, where it came from and why.

use serde::{Deserialize, Serialize};

use super::lead::Example;
use crate::text::{estimate_tokens, sha256};

/// Everything that the features want for one request.
#[derive(Debug, Default)]
pub struct Brief {
    /// In the order in which the model should read them.
    pub texts: Vec<Text>,
    pub example: Option<Example>,
    /// Notes to take back, which otherwise stand for good.
    pub withdrawn: Vec<Key>,
    pub timings: Vec<Timing>,
    pub skipped: Vec<Skipped>,
}

impl Brief {
    pub fn extend(&mut self, other: Self) {
        self.texts.extend(other.texts);
        self.skipped.extend(other.skipped);
        self.withdrawn.extend(other.withdrawn);
        self.timings.extend(other.timings);
        self.example = other.example.or(self.example.take());
    }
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

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Value {
    /// Exactly what the model reads.
    pub markup: String,
    /// Values with one fingerprint are the same news, even if their markup differs.
    pub fingerprint: String,
    /// The markup for when the model has an earlier value, if that differs.
    #[serde(skip)]
    pub replacing: Option<String>,
}

/// How long a feature, or one of the facts' commands, held up a request.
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
    /// Sent while it is wanted and the model lacks it, and never withdrawn.
    Note,
    /// At the end of every request, and stored nowhere.
    Unsaved,
}

#[derive(Debug, Clone, Serialize)]
pub struct Origin {
    pub feature: &'static str,
    /// A file and line, or the part of the program that made the text.
    pub source: String,
    pub reason: String,
}

/// Something configured that does not apply; `origin.reason` says why.
#[derive(Debug, Clone, Serialize)]
pub struct Skipped {
    pub name: String,
    #[serde(flatten)]
    pub origin: Origin,
}

impl Value {
    pub fn new(markup: String) -> Self {
        Self { fingerprint: fingerprint(&markup), markup, replacing: None }
    }

    /// A value that is sent again only when `essence` changes.
    pub fn with_essence(markup: String, essence: &str) -> Self {
        Self { markup, fingerprint: fingerprint(essence), replacing: None }
    }

    /// A value that is news again on each occasion. Without one, a copy from any occasion will do.
    pub fn on_occasion(markup: String, occasion: Option<&str>) -> Self {
        Self { fingerprint: fingerprint(&markup) + occasion.unwrap_or(""), markup, replacing: None }
    }

    /// Whether a copy with this fingerprint says the same.
    pub(super) fn is_met_by(&self, fingerprint: &str) -> bool {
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
