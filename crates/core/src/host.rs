//! What the core needs from the program that runs it.

use std::pin::Pin;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub type Answer = Pin<Box<dyn Future<Output = Option<Value>> + Send>>;

pub trait Host: Send + Sync {
    /// Effects are applied in order, and before the hook that caused them returns to Pi.
    fn tell(&self, effect: Effect);

    /// `None` means that the user cancelled, or that the host cannot answer.
    fn ask(&self, question: Question) -> Answer;
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Effect {
    Notify { level: Level, text: String },
    AppendEntry(Entry),
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Question {
    /// Answered with the chosen option.
    Select { title: String, options: Vec<String> },
    /// Answered with one [`Contributed`] for each handle.
    Contributions { handles: Vec<String> },
    /// Answered with one boolean for each text, or nothing when no payload was seen.
    FindInPayload { texts: Vec<String> },
}

/// What another extension's contribution evaluated to.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Contributed {
    pub value: Option<String>,
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Info,
    Warning,
    Error,
}

/// A custom entry of Pi's session. The model never sees one; exports and shares embed it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub custom_type: String,
    #[serde(default)]
    pub data: Value,
}

impl dyn Host + '_ {
    pub(crate) async fn answer<T: DeserializeOwned>(&self, question: Question) -> Option<T> {
        serde_json::from_value(self.ask(question).await?).ok()
    }

    pub(crate) fn notify(&self, level: Level, text: &str) {
        self.tell(Effect::Notify { level, text: crate::text::printable(text) });
    }

    pub(crate) fn append_entry(&self, custom_type: &str, data: impl Serialize) {
        let data = serde_json::json!(data);
        self.tell(Effect::AppendEntry(Entry { custom_type: custom_type.to_owned(), data }));
    }
}

/// The model that the next request goes to, with the fields of Pi's `Model` that matter here.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub provider: String,
    pub id: String,
    pub api: String,
    pub supports_mid_convo_system_messages: Option<bool>,
    pub supports_developer_role: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Tui,
    Rpc,
    Json,
    Print,
}

#[cfg(test)]
pub(crate) mod recorder {
    use super::*;

    /// Collects effects, for tests of logic that asks nothing.
    #[derive(Default)]
    pub struct Recorder(pub parking_lot::Mutex<Vec<Effect>>);

    impl Host for Recorder {
        fn tell(&self, effect: Effect) {
            self.0.lock().push(effect);
        }

        fn ask(&self, _: Question) -> Answer {
            Box::pin(async { None })
        }
    }
}
