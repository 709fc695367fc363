//! The end of the conversation, in bounded excerpts.

use serde::Deserialize;

use super::config::Suggestion;
use crate::link::Limits;

pub fn limits(config: &Suggestion) -> Limits {
    Limits {
        reply_chars: config.max_assistant_turn_chars.get(),
        prompts: config.max_recent_user_prompts.get(),
        prompt_chars: config.max_recent_user_prompt_chars.get(),
        tools: config.max_tool_signals.max(config.max_touched_files).get(),
        tool_chars: config.max_tool_signal_chars.get(),
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct TurnExcerpt {
    /// The entry of the model's last message.
    pub id: String,
    pub stop_reason: String,
    /// Pi would retry this error.
    pub is_transient: bool,
    /// The end of the reply.
    pub reply: String,
    /// Newest first, with `!` commands among them.
    pub prompts: Vec<String>,
    /// The last calls since the newest prompt, oldest first.
    pub tools: Vec<ToolSignal>,
    pub context_percent: Option<f64>,
    /// Present when the last request can be repeated as it was sent.
    pub transcript: Option<Transcript>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct ToolSignal {
    pub name: String,
    pub path: Option<String>,
    /// The pattern or command.
    pub target: Option<String>,
    pub is_error: bool,
    /// The end of its output.
    pub output: String,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Transcript {
    pub age_ms: f64,
    pub tokens: f64,
    /// What the last request read from or wrote to the cache.
    pub cached_tokens: f64,
}

impl Transcript {
    /// Whether this many tokens are at least half of it.
    pub fn is_mostly(&self, tokens: f64) -> bool {
        tokens * 2.0 >= self.tokens
    }
}
