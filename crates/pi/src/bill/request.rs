//! What was paid for, as the entries record it.

use std::rc::Rc;

use super::cause::Cause;
use crate::usage::Usage;

pub struct Request {
    /// The same in a fork, which copies its parent's entries.
    pub identity: u64,
    pub began_ms: i64,
    pub usage: Usage,
    /// An index into the session's models.
    pub model: usize,
    pub since: Interval,
}

impl Request {
    pub fn idle_ms(&self) -> i64 {
        self.began_ms - self.since.renewed_ms
    }
}

/// What has happened on a branch since its last request.
#[derive(Clone, Default)]
pub struct Interval {
    /// The index of that request.
    pub previous: Option<usize>,
    /// How many there have been.
    pub requests: usize,
    /// When the last request or warming began.
    pub renewed_ms: i64,
    /// The weightiest change to what stands before the conversation.
    pub head_change: Option<HeadChange>,
    pub has_compaction: bool,
    pub has_context_edit: bool,
    pub has_thinking_change: bool,
    pub has_restart: bool,
    pub has_prompt: bool,
    pub tool_results: usize,
    pub has_lost_records: bool,
    pub warming_dollars: f64,
    /// Of the lines of its messages.
    pub message_bytes: usize,
}

#[derive(Clone)]
pub struct HeadChange {
    pub cause: Cause,
    /// The tools or sections, if they are on record.
    pub names: Rc<str>,
}

/// Spending beside the conversation's requests.
pub struct Extra {
    pub identity: u64,
    pub at_ms: i64,
    /// As in "cache warming".
    pub purpose: String,
    pub dollars: f64,
}
