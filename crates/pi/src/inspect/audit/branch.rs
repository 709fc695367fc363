//! Follows one branch of a session, and notes what could make its next request miss the cache.

use std::hash::BuildHasher;

use base::feature::{Declaration, HeadPart};
use rustc_hash::FxBuildHasher;

use super::line::{Line, Message};
use crate::inspect::miss::{CACHE_LIFE_MS, Expectation, Miss};
use crate::usage::Usage;

/// Weightiest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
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
    Unknown,
}

pub struct Request {
    /// The same in a fork, which copies its parent's entries.
    pub identity: u64,
    pub prompt_tokens: f64,
    pub read_tokens: f64,
    pub dollars: f64,
    pub miss: Option<Miss>,
    /// Of the miss, if there was one.
    pub likely_cause: Cause,
}

/// What an entry inherits from its parent.
#[derive(Clone, Copy, Default)]
pub struct BranchState {
    expectation: Expectation,
    model: u64,
    last_used_ms: i64,
    /// The weightiest thing that has happened since the last request.
    event: Option<Cause>,
}

impl BranchState {
    /// Takes in the next entry, and gives the request that it records, if any.
    pub fn follow(&mut self, line: &Line, features: &[Declaration]) -> Option<Request> {
        if line.kind == "message"
            && let Some(message) = &line.message
            && let Some(usage) = &message.usage
            && message.role == "assistant"
            && usage.prompt_tokens() > 0.0
        {
            return Some(self.request(line, message, usage));
        }
        if line.kind == "usage" && line.usage_kind.as_deref() == Some("cache_warm") {
            self.last_used_ms = line.saved_ms().unwrap_or(self.last_used_ms);
        } else if let Some(event) = event_of(line, features) {
            self.note(event);
        }
        None
    }

    fn note(&mut self, event: Cause) {
        self.event = Some(self.event.map_or(event, |earlier| earlier.min(event)));
    }

    fn request(&mut self, line: &Line, message: &Message, usage: &Usage) -> Request {
        let saved_ms = line.saved_ms();
        let began_ms = message.timestamp.map(|ms| ms as i64).or(saved_ms).unwrap_or(self.last_used_ms);
        let model = FxBuildHasher.hash_one((&message.provider, &message.model));
        if model != self.model {
            self.note(Cause::ModelSwitch);
        }
        if began_ms - self.last_used_ms > CACHE_LIFE_MS {
            self.note(Cause::Expiry);
        }
        self.model = model;
        self.last_used_ms = saved_ms.unwrap_or(began_ms).max(began_ms);

        let prompt_tokens = usage.prompt_tokens();
        Request {
            identity: FxBuildHasher.hash_one((&line.id, &line.timestamp, began_ms, prompt_tokens.to_bits())),
            prompt_tokens,
            read_tokens: usage.cache_read,
            dollars: usage.cost.total,
            miss: self.expectation.observe(usage),
            likely_cause: self.event.take().unwrap_or(Cause::Unknown),
        }
    }
}

fn event_of(line: &Line, features: &[Declaration]) -> Option<Cause> {
    match line.kind.as_str() {
        "message" => event_of_message(line.message.as_ref()?),
        "custom" => event_of_custom_entry(line.custom_type.as_ref()?, features),
        "compaction" => Some(Cause::Compaction),
        "context_edit" => Some(Cause::ContextEdit),
        "thinking_level_change" => Some(Cause::ThinkingChange),
        _ => None,
    }
}

fn event_of_message(message: &Message) -> Option<Cause> {
    if message.role != "system" {
        return None;
    }
    let changes_tools = message.tools_added.is_some() || message.tools_removed.is_some();
    Some(if changes_tools { Cause::ToolChange } else { Cause::PromptChange })
}

fn event_of_custom_entry(custom_type: &str, features: &[Declaration]) -> Option<Cause> {
    let feature = features.iter().find(|feature| feature.entries.contains(&custom_type))?;
    Some(match feature.entries_change? {
        HeadPart::SystemPrompt => Cause::PromptChange,
        HeadPart::Example => Cause::ExampleChange,
    })
}
