//! Why a request missed the cache.

use serde::Serialize;

/// Of those that a session records, the weightiest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    ModelSwitch,
    Compaction,
    Expiry,
    ToolChange,
    PromptChange,
    ExampleChange,
    ContextEdit,
    ThinkingChange,
    /// pi-brief no longer had the texts that it had sent.
    RecordsLost,
    /// Pi was started again, or the session was forked, with no change on record.
    Restart,
    /// The read stopped before the conversation, at a new prompt.
    PromptChangeOrLoss,
    /// The read stopped inside the conversation.
    HistoryChange,
    /// One reply made so many calls that the provider did not look back far enough.
    ManyCalls,
    /// Nothing was read in the middle of a run, when the system prompt stands.
    CacheLost,
    Unknown,
}

impl Cause {
    /// It follows from where the cache read stopped, and not from an entry.
    pub fn is_inferred(self) -> bool {
        matches!(
            self,
            Self::Restart
                | Self::PromptChangeOrLoss
                | Self::HistoryChange
                | Self::ManyCalls
                | Self::CacheLost
        )
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::ModelSwitch => "model switch",
            Self::Compaction => "compaction",
            Self::Expiry => "expiry",
            Self::ToolChange => "tool change",
            Self::PromptChange => "prompt change",
            Self::ExampleChange => "example change",
            Self::ContextEdit => "context edit",
            Self::ThinkingChange => "thinking change",
            Self::Restart => "restart or fork (inferred)",
            Self::PromptChangeOrLoss => "prompt change or loss (inferred)",
            Self::HistoryChange => "history change (inferred)",
            Self::CacheLost => "cache lost (inferred)",
            Self::RecordsLost => "stored texts gone",
            Self::ManyCalls => "many calls at once (inferred)",
            Self::Unknown => "unknown",
        }
    }
}
