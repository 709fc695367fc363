//! What the program that runs us provides. Each method has the answer of a host that cannot do it.

use futures_util::FutureExt;
pub use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::brief::Key;
use crate::model::Model;

/// `None` means that the user cancelled, or that the host cannot answer.
pub type Answer<'a, T> = BoxFuture<'a, Option<T>>;

pub fn ready<'a, T: Send + 'a>(value: T) -> BoxFuture<'a, T> {
    std::future::ready(value).boxed()
}

/// The user.
pub trait Ui: Send + Sync {
    fn kind(&self) -> UiKind {
        UiKind::Unattended
    }

    /// The text is already safe to write to a terminal.
    fn notify(&self, _level: Level, _text: &str) {}

    fn set_status(&self, _feature: &'static str, _status: Option<Status>) {}

    /// Says what the agent is waiting for. `None` restores the usual message.
    fn set_working(&self, _text: Option<&str>) {}

    /// Long work is over when `done` reaches `total`.
    fn set_progress(&self, _done: u64, _total: u64) {}

    /// Gives the chosen option.
    fn select(&self, _title: String, _options: Vec<String>) -> Answer<'_, String> {
        ready(None)
    }

    /// Gives the chosen index. Only on a [`UiKind::Screen`].
    fn pick(&self, _menu: Menu) -> Answer<'_, usize> {
        ready(None)
    }

    fn input(&self, _title: String, _placeholder: String) -> Answer<'_, String> {
        ready(None)
    }

    fn edit(&self, _title: String, _text: String) -> Answer<'_, String> {
        ready(None)
    }

    /// Shows a long text until the user leaves it.
    fn read(&self, _title: String, _text: String) -> Answer<'_, ()> {
        ready(None)
    }
}

/// Models, for calls beside the conversation. Dropping a call cancels it.
pub trait Models: Send + Sync {
    fn list(&self) -> Answer<'_, Vec<KnownModel>> {
        ready(None)
    }

    /// By `provider/id`, or by an id that only one model has.
    fn find(&self, _name: &str) -> Answer<'_, Model> {
        ready(None)
    }

    /// Gives the reply's text.
    fn ask<'a>(&'a self, _model: &'a Model, _query: Query) -> BoxFuture<'a, Result<String, CallError>> {
        ready(Err(CallError::impossible()))
    }

    /// For a decision model, which writes no text.
    fn decide<'a>(
        &'a self,
        _model: &'a Model,
        _dilemma: Dilemma,
    ) -> BoxFuture<'a, Result<Decision, CallError>> {
        ready(Err(CallError::impossible()))
    }
}

/// The conversation, of which features see no more than this.
pub trait Conversation: Send + Sync {
    /// Stores an entry on the branch.
    fn append(&self, _entry: Entry) {}

    fn progress(&self) -> Answer<'_, Progress> {
        ready(Some(Progress::New))
    }

    /// The host's estimate of the context's size.
    fn tokens(&self) -> Answer<'_, f64> {
        ready(None)
    }

    /// Excerpts of the last prompts that the model has already answered, oldest first.
    fn earlier_prompts(&self, _count: usize, _characters: usize) -> Answer<'_, Vec<String>> {
        ready(None)
    }

    /// The keys of the notes that it holds now.
    fn held_notes(&self) -> Answer<'_, Vec<Key>> {
        ready(None)
    }

    /// Runs other extensions' callbacks, and gives one result for each handle.
    fn evaluate(&self, _handles: Vec<String>) -> Answer<'_, Vec<Contributed>> {
        ready(None)
    }
}

/// A host that can do nothing.
pub struct Absent;

impl Ui for Absent {}
impl Models for Absent {}
impl Conversation for Absent {}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UiKind {
    /// Someone sits at a terminal on which we can draw.
    Screen,
    /// A client shows plain dialogs.
    Dialogs,
    /// Someone sits at a shell, and can type a line or edit a text.
    Shell,
    /// Someone may sit at another agent, which shows our notices and has none of our commands.
    OtherAgent,
    Unattended,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Info,
    Warning,
    Error,
}

/// What a feature is doing, in a few words.
#[derive(Debug, Clone, PartialEq)]
pub struct Status {
    pub text: String,
    /// False when it only says that the feature is idle.
    pub is_notable: bool,
    /// More about it, for programs.
    pub detail: Option<Value>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Menu {
    pub title: String,
    pub summary: Vec<String>,
    pub choices: Vec<Choice>,
    /// The choice that is highlighted at first.
    pub start: usize,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Choice {
    pub label: String,
    pub detail: String,
    pub preview: String,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct KnownModel {
    pub provider: String,
    pub id: String,
    pub has_credentials: bool,
}

/// One short question to a chat model, without tools, thinking or caching.
#[derive(Debug, Clone)]
pub struct Query {
    /// The name under which the cost is recorded.
    pub purpose: &'static str,
    pub system: String,
    pub message: String,
    pub max_tokens: u32,
}

#[derive(Debug, Clone)]
pub struct Dilemma {
    /// The name under which the cost is recorded.
    pub purpose: &'static str,
    pub question: String,
    /// What the question is about.
    pub subject: Value,
    /// Each option's name, with its meaning.
    pub options: serde_json::Map<String, Value>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Decision {
    pub choice: String,
    pub confidence: Option<f64>,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct CallError {
    pub message: String,
    /// Trying again later may work.
    pub is_transient: bool,
}

impl CallError {
    pub fn lasting(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_transient: false }
    }

    pub fn impossible() -> Self {
        Self::lasting("the call could not be made")
    }

    pub fn too_slow(limit: std::time::Duration) -> Self {
        Self::lasting(format!("it took over {} s", limit.as_secs()))
    }
}

/// How far a branch's conversation has come.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Progress {
    New,
    /// It has no finished reply, but a summary of some.
    Summarised,
    Replied,
}

/// Something stored with the session. The model never sees it; exports and shares embed it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub custom_type: String,
    #[serde(default)]
    pub data: Value,
}

impl Entry {
    pub fn new(custom_type: &str, data: impl Serialize) -> Self {
        Self { custom_type: custom_type.to_owned(), data: serde_json::json!(data) }
    }
}

/// The values that other extensions offer.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Registries {
    /// In each, `content` is a handle for [`Conversation::evaluate`].
    pub entries: Vec<Value>,
    /// Symbols that hold something of another protocol or version.
    pub foreign: Vec<String>,
}

/// What one of them evaluated to.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
pub struct Contributed {
    pub value: Option<String>,
    pub error: Option<String>,
}
