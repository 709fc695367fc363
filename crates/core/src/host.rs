//! What the core needs from the program that runs it.

use std::pin::Pin;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::Model;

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
    Notify {
        level: Level,
        text: String,
    },
    AppendEntry(Entry),
    /// `None` restores the usual message.
    SetWorking {
        text: Option<String>,
    },
    Suggest(crate::suggester::View),
    /// Of long work in the CLI. It is over when `done` reaches `total`.
    Progress {
        done: u64,
        total: u64,
    },
    CancelCall {
        id: u32,
    },
    SetStatus {
        key: String,
        text: Option<String>,
    },
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Question {
    /// Answered with the chosen option.
    Select { title: String, options: Vec<String> },
    /// The picker. Answered with the chosen index.
    Pick(Menu),
    /// Shows a long text until the user leaves it.
    Read { title: String, text: String },
    /// Answered with the last payload's [`crate::inspect::PayloadParts`].
    PayloadParts,
    /// If `needed`, answered with the first [`crate::inspect::Change`] from the payload before: in all of
    /// it, or only at its end. Either way the last payload becomes the one to compare with next.
    ComparePayloads { needed: bool, in_full: bool },
    /// Answered with one line of text.
    Input { title: String, placeholder: String },
    /// Answered with the edited text.
    Editor { title: String, text: String },
    /// Answered with every [`KnownModel`].
    Models,
    /// Answered with the [`Model`] that has this `provider/id`, or this id alone.
    FindModel { name: String },
    /// Answered with Pi's reply, whose cost the host records.
    SideCall(crate::side_call::SideCall),
    /// Answered with the last [`crate::suggester::Turn`], or nothing while the conversation ends otherwise.
    Turn(crate::suggester::Limits),
    /// Answered with the session's usage entries, on all branches, and its custom entries of this type.
    Spending { legacy_type: &'static str },
    /// Answered with the ids of the branch's entries, from the root.
    BranchIds,
    /// Answered with the branch's [`Progress`].
    Progress,
    /// Answered with a [`crate::session::Conversation`].
    Conversation,
    /// Answered with excerpts of the prompts that the model has already answered, oldest first.
    EarlierPrompts { count: usize, characters: usize },
    /// Answered with Pi's estimate of the context's size.
    ContextTokens,
    /// Answered with one [`Contributed`] for each handle.
    Contributions { handles: Vec<String> },
    /// Answered with one boolean for each text, or nothing when no payload was seen.
    FindInPayload { texts: Vec<String> },
}

/// How far a branch's conversation has come.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Progress {
    New,
    /// It has no finished reply, but a summary of some.
    Summarised,
    Replied,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Menu {
    pub title: String,
    pub summary: Vec<String>,
    pub choices: Vec<Choice>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Choice {
    pub label: String,
    pub detail: String,
    pub preview: String,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct KnownModel {
    pub provider: String,
    pub id: String,
    pub has_credentials: bool,
}

/// What another extension's contribution evaluated to.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Contributed {
    pub value: Option<String>,
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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

    /// A sentence on the price of changing the head now, unless nothing is cached yet.
    pub(crate) async fn cost_of_miss(&self, model: Option<&Model>) -> Option<String> {
        self.answer::<Progress>(Question::Progress).await.filter(|progress| *progress != Progress::New)?;
        let tokens: f64 = self.answer(Question::ContextTokens).await?;
        let dollars =
            model.and_then(|model| model.cost).map(|prices| prices.of_miss(tokens)).filter(|it| *it > 0.0);
        let price = dollars.map(|dollars| format!(", or ${dollars:.3}")).unwrap_or_default();
        Some(format!("The next request misses the prompt cache: about {tokens:.0} tokens{price}."))
    }

    pub(crate) fn append_entry(&self, custom_type: &str, data: impl Serialize) {
        let data = serde_json::json!(data);
        self.tell(Effect::AppendEntry(Entry { custom_type: custom_type.to_owned(), data }));
    }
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
