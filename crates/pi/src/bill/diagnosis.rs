//! Finds the cause of a miss, from what the session records and from where the cache read stopped.

use base::wording::counted;

use super::cause::Cause;
use super::request::{HeadChange, Request};
use super::walk::Walk;

/// What a request has after its last cache marker.
const MARKER_TOKENS: f64 = 12.0;
/// The step in which providers without markers cache.
const STEP_TOKENS: f64 = 128.0;
/// Anthropic looks for a cached prefix within 20 blocks, and each call makes two.
const MOST_CALLS_IN_REACH: usize = 9;

pub struct Case<'a> {
    pub walk: &'a Walk<'a>,
    pub request: &'a Request,
    pub previous: &'a Request,
    /// Of its branch.
    pub first: &'a Request,
    pub life_ms: i64,
}

pub struct Finding {
    pub cause: Cause,
    pub explanation: String,
}

fn finding(cause: Cause, explanation: impl Into<String>) -> Finding {
    Finding { cause, explanation: explanation.into() }
}

/// Where the cache read stopped.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    /// In the tools or the system prompt, or before them.
    InHead,
    /// At their end. Another session may keep that much in the cache.
    AfterHead,
    /// Behind the messages of the request with this number.
    AfterRequest(usize),
    /// Among the messages, where no request ended.
    Elsewhere,
}

impl Case<'_> {
    /// Each cause that would have been enough, the weightiest first. There is at least one.
    pub fn findings(&self) -> Vec<Finding> {
        let stop = self.stop();
        let recorded = self.recorded(stop);
        if recorded.is_empty() { vec![self.inferred(stop)] } else { recorded }
    }

    /// An event counts only if it could have stopped the read where it stopped.
    fn recorded(&self, stop: Stop) -> Vec<Finding> {
        let Request { since, model, .. } = self.request;
        let has_lost_all_messages = matches!(stop, Stop::InHead | Stop::AfterHead);
        let mut findings = Vec::new();
        if self.previous.model != *model {
            let [from, to] = [self.previous.model, *model].map(|index| self.walk.models[index].name());
            findings.push(finding(Cause::ModelSwitch, format!("the model changed from {from} to {to}")));
        }
        if since.has_compaction {
            findings.push(finding(Cause::Compaction, "compaction"));
        }

        if self.request.idle_ms() > self.life_ms && has_lost_all_messages {
            let minutes = counted((self.request.idle_ms() / 60_000) as usize, "idle minute");
            findings.push(finding(Cause::Expiry, format!("the cache expired after {minutes}")));
        }
        if let Some(change) = since.head_change.as_ref().filter(|_| has_lost_all_messages) {
            findings.push(finding(change.cause, describe(change)));
        }
        if since.has_context_edit {
            findings.push(finding(Cause::ContextEdit, "an earlier message was edited or removed"));
        }
        if since.has_thinking_change && has_lost_all_messages && self.previous.model == *model {
            findings.push(finding(Cause::ThinkingChange, "the thinking level changed"));
        }
        if since.has_lost_records {
            findings
                .push(finding(Cause::RecordsLost, "the texts that pi-brief had sent were no longer stored"));
        }
        findings
    }

    fn inferred(&self, stop: Stop) -> Finding {
        let since = &self.request.since;
        let is_out_of_reach = self.has_markers() && since.tool_results > MOST_CALLS_IN_REACH;
        match stop {
            Stop::InHead if since.has_restart => {
                finding(Cause::Restart, "inferred: Pi was restarted, or the session forked")
            }
            Stop::InHead if since.has_prompt => finding(
                Cause::PromptChangeOrLoss,
                "inferred: the system prompt or the tools changed, or the cache was lost",
            ),
            _ if is_out_of_reach => finding(
                Cause::ManyCalls,
                "inferred: many calls at once put the cache out of the provider's reach",
            ),
            Stop::InHead if since.tool_results > 0 => {
                finding(Cause::CacheLost, "inferred: the provider lost the cache in the middle of a run")
            }
            Stop::AfterHead => finding(Cause::HistoryChange, "inferred: an earlier message changed"),
            Stop::AfterRequest(number) => {
                finding(Cause::HistoryChange, format!("inferred: a message after request {number} changed"))
            }
            Stop::InHead | Stop::Elsewhere => finding(Cause::Unknown, "unknown"),
        }
    }

    fn has_markers(&self) -> bool {
        self.walk.models[self.request.model].reports_writes
    }

    fn stop(&self) -> Stop {
        let read = self.request.usage.cache_read;
        // No text has under two bytes a token, so the head is at least this long.
        let least_head = self.first.usage.prompt_tokens() - self.first.since.message_bytes as f64 / 2.0;
        if read == 0.0 || read + STEP_TOKENS < least_head {
            let is_mid_run = read > 0.0 && !self.request.since.has_prompt;
            return if is_mid_run { Stop::AfterHead } else { Stop::InHead };
        }
        let unmarked = if self.has_markers() { MARKER_TOKENS } else { 0.0 };
        let requests = &self.walk.requests;
        let mut earlier =
            std::iter::successors(Some(self.previous), |it| Some(&requests[it.since.previous?]));
        let last_read = earlier.find(|request| request.usage.prompt_tokens() <= read + unmarked);
        // The end of a short first prompt cannot be told from the end of the head.
        match last_read.filter(|_| read > least_head + STEP_TOKENS * 2.0) {
            Some(request) if self.has_markers() && request.usage.prompt_tokens() + STEP_TOKENS < read => {
                Stop::Elsewhere
            }
            Some(request) => Stop::AfterRequest(request.since.requests + 1),
            // Without a marker or a record of it, the very end of the system prompt may have changed.
            None if self.request.since.has_prompt
                && !self.has_markers()
                && self.first.since.head_change.is_none() =>
            {
                Stop::InHead
            }
            None => Stop::AfterHead,
        }
    }
}

fn describe(HeadChange { cause, names }: &HeadChange) -> String {
    let what = match cause {
        Cause::ToolChange => "the tools changed",
        Cause::ExampleChange => "the example changed",
        _ => "the system prompt changed",
    };
    if names.is_empty() { what.to_owned() } else { format!("{what}: {names}") }
}
