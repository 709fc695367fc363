//! What the core tells and asks the adapter. `extension/protocol.d.ts` is generated from these types.

use base::ports::{BoxFuture, Entry, Level, Menu, ready};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::drawing::{Board, Page, RequestId};

/// `None` means that the user cancelled, or that the adapter cannot answer.
pub type Answer = BoxFuture<'static, Option<Value>>;

pub trait Link: Send + Sync {
    /// Effects are applied in order, and before the hook that caused them returns to Pi.
    fn tell(&self, effect: Effect);
    fn ask(&self, question: Question) -> Answer;
}

impl dyn Link + '_ {
    pub(crate) async fn answer<T: DeserializeOwned>(&self, question: Question) -> Option<T> {
        serde_json::from_value(self.ask(question).await?).ok()
    }
}

/// For when no Pi is running.
pub struct Unlinked;

impl Link for Unlinked {
    fn tell(&self, _: Effect) {}

    fn ask(&self, _: Question) -> Answer {
        ready(None)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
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
    Suggest(View),
    /// Whether the lines in the transcript are drawn. They are until this says otherwise.
    ShowLines {
        is_on: bool,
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
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Question {
    /// Answered with the chosen option.
    Select { title: String, options: Vec<String> },
    /// The picker. Answered with the chosen index.
    Pick(Menu),
    /// Shows a long text until the user leaves it.
    Read { title: String, text: String },
    /// As `Read`, in colour.
    ShowPage(Page),
    /// Shows `/brief` until the user leaves it. The adapter calls for the boards of other requests.
    Browse(Board),
    /// Has the last payload kept under this number, and those before `oldest` dropped.
    KeepPayload { number: usize, oldest: usize },
    /// Answered with the payload's `PayloadParts`.
    PayloadParts { request: RequestId },
    /// Answered with each `ToolDefinition` in the payload.
    ToolDefinitions { request: RequestId },
    /// If `needed`, answered with the first `Change` from the payload before: in all of
    /// it, or only at its end. Either way the last payload becomes the one to compare with next.
    ComparePayloads { needed: bool, in_full: bool },
    /// Answered with one line of text.
    Input { title: String, placeholder: String },
    /// Answered with the edited text.
    Editor { title: String, text: String },
    /// Answered with every `KnownModel`.
    Models,
    /// Answered with the `Model` that has this `provider/id`, or this id alone.
    FindModel { name: String },
    /// Answered with Pi's reply, whose cost the host records.
    SideCall(SideCall),
    /// Answered with the last `TurnExcerpt`, or nothing while the conversation ends otherwise.
    Turn(Limits),
    /// Answered with the session's usage entries, on all branches, and its custom entries of this type.
    Spending { legacy_type: &'static str },
    /// Answered with `BilledEntries`.
    BilledEntries,
    /// Answered with the ids of the branch's entries, from the root.
    BranchIds,
    /// Answered with the branch's `Progress`.
    Progress,
    /// Answered with a `Conversation`.
    Conversation,
    /// Answered with excerpts of the prompts that the model has already answered, oldest first.
    EarlierPrompts { count: usize, characters: usize },
    /// Answered with Pi's estimate of the context's size.
    ContextTokens,
    /// Answered with one `Contributed` for each handle.
    Contributions { handles: Vec<String> },
    /// Answered with one boolean for each text, or nothing when no payload was seen.
    FindInPayload { request: RequestId, texts: Vec<String> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Tui,
    Rpc,
    Json,
    Print,
}

/// Everything that the adapter draws for the suggester.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub is_on: bool,
    pub is_ghost: bool,
    /// A call is on its way, so typing has something to cancel.
    pub is_busy: bool,
    pub text: Option<String>,
    pub accept_keys: Vec<AcceptKey>,
    /// Whether the ghost also completes a prefix that the user has typed.
    pub completes_prefix: bool,
    pub panel: Vec<String>,
}

/// Enter is not one of them: it would send words that nobody typed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum AcceptKey {
    Space,
    Right,
    Tab,
}

/// How much of the conversation's end the suggester wants.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    pub reply_chars: usize,
    pub prompts: usize,
    pub prompt_chars: usize,
    pub tools: usize,
    pub tool_chars: usize,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Ask {
    /// For a chat model. `context` and `options` are Pi's own.
    Chat { context: Value, options: Value },
    /// Repeats the conversation's last request with its reply and one question, to reuse its cache.
    Continue { question: String },
    /// For one of Pi's decision models. `context` is Pi's own.
    Decide { context: Value },
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct SideCall {
    pub id: u32,
    /// The `kind` under which Pi records the cost.
    pub purpose: &'static str,
    pub provider: String,
    pub model: String,
    pub ask: Ask,
}
