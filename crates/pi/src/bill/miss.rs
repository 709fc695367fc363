//! Which requests missed the cache, what that cost, and why.

use base::wording::counted;
use serde::Serialize;

use super::cause::Cause;
use super::model::{LONG_WRITE_FACTOR, Prices, SHORT_WRITE_FACTOR};
use super::request::{HeadChange, Request};
use super::savings::{Savings, Simulation};
use super::walk::Walk;
use crate::usage::Usage;

/// Providers cache in steps, so a shortfall this small is no miss. Pi draws the same line.
pub const NOISE_TOKENS: f64 = 1_024.0;
/// Some models cache no shorter prompt.
const SMALLEST_SURELY_CACHED: f64 = 4_096.0;
/// What a request has after its last cache marker.
const MARKER_TOKENS: f64 = 12.0;
/// The step in which providers without markers cache.
const BOUNDARY_TOKENS: f64 = 128.0;
/// The shortest cache life that providers promise.
const SHORT_LIFE_MS: i64 = 5 * 60_000;
const LONG_LIFE_MS: i64 = 60 * 60_000;

/// One request, judged.
pub struct Charge {
    pub identity: u64,
    pub began_ms: i64,
    pub usage: Usage,
    pub miss: Option<Miss>,
    pub(super) savings: Savings,
}

#[derive(Debug, Clone, Serialize)]
pub struct Miss {
    pub tokens: f64,
    /// What they cost beyond the price of reading them.
    pub dollars: f64,
    pub cause: Cause,
    /// The cause as a sentence, with what is known of it.
    pub explanation: String,
}

/// What the requests before it on its branch say about one.
#[derive(Clone, Copy)]
struct Past {
    /// Counted along the branch, from 1.
    number: usize,
    life_ms: i64,
    /// The index of the branch's first request.
    first: usize,
    simulation: Simulation,
}

/// One for each request of the walk, in its order.
pub fn charges(walk: &Walk) -> Vec<Charge> {
    let mut pasts: Vec<Past> = Vec::with_capacity(walk.requests.len());
    let mut charges = Vec::with_capacity(walk.requests.len());
    for (index, request) in walk.requests.iter().enumerate() {
        let start =
            Past { number: 0, life_ms: SHORT_LIFE_MS, first: index, simulation: Simulation::default() };
        let mut past = request.since.previous.map_or(start, |previous| pasts[previous]);
        let prices = walk.models[request.model].prices(&request.usage);
        let judge = Judge { walk, pasts: &pasts, past, request, prices };
        let miss = judge.miss();

        past.number += 1;
        past.life_ms = judge.life_afterwards();
        let would_have_lasted = |miss: &&Miss| miss.cause == Cause::Expiry && judge.idle_ms() <= LONG_LIFE_MS;
        let mut savings = Savings::default();
        if past.life_ms == SHORT_LIFE_MS && request.usage.cache_write > 0.0 {
            let saved_tokens = miss.as_ref().filter(would_have_lasted).map_or(0.0, |miss| miss.tokens);
            savings.add_long_cache(&request.usage, prices, saved_tokens);
        }
        let head_tokens = walk.requests[past.first].usage.prompt_tokens();
        savings.compaction = past.simulation.compact_early(request, prices, head_tokens);
        pasts.push(past);
        let Request { identity, began_ms, usage, .. } = *request;
        charges.push(Charge { identity, began_ms, usage, miss, savings });
    }
    charges
}

struct Judge<'a> {
    walk: &'a Walk<'a>,
    pasts: &'a [Past],
    past: Past,
    request: &'a Request,
    prices: Prices,
}

/// Where the cache read stopped.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    /// In the tools or the system prompt.
    Head,
    /// In the messages, after those of the request with this number, if it is one.
    History(Option<usize>),
    Unclear,
}

impl Judge<'_> {
    fn miss(&self) -> Option<Miss> {
        let index = self.request.since.previous?;
        let previous = &self.walk.requests[index];
        let usage = self.request.usage;
        let tokens = previous.usage.prompt_tokens().min(usage.prompt_tokens()) - usage.cache_read;
        if tokens <= NOISE_TOKENS
            || !self.was_cached(index)
            || self.walk.models[self.request.model].never_caches()
        {
            return None;
        }
        let (cause, explanation) = self.explain(previous);
        Some(Miss {
            tokens,
            dollars: tokens * (self.prices.unread - self.prices.read).max(0.0),
            cause,
            explanation,
        })
    }

    /// Whether that request left anything to read.
    fn was_cached(&self, index: usize) -> bool {
        let Request { usage, model, .. } = &self.walk.requests[index];
        let model = &self.walk.models[*model];
        // The next request may be the first to show that a provider caches unasked.
        let is_known_to_cache = model.caches_from.is_some_and(|first| first <= self.pasts.len());
        let caches_unasked = is_known_to_cache && !model.reports_writes;
        let least_tokens = SMALLEST_SURELY_CACHED.min(model.smallest_read.unwrap_or(f64::MAX));
        usage.cached_tokens() > 0.0 || (caches_unasked && usage.prompt_tokens() >= least_tokens)
    }

    fn idle_ms(&self) -> i64 {
        self.request.began_ms - self.request.since.renewed_ms
    }

    /// Older sessions show a long cache only by the price of writing to it.
    fn life_afterwards(&self) -> i64 {
        let usage = self.request.usage;
        if usage.cache_write == 0.0 {
            let previous_model = self.request.since.previous.map(|index| self.walk.requests[index].model);
            return if previous_model == Some(self.request.model) {
                self.past.life_ms
            } else {
                SHORT_LIFE_MS
            };
        }
        let factor = usage.cost.cache_write / usage.cache_write / self.prices.input;
        let is_dear = factor > f64::midpoint(SHORT_WRITE_FACTOR, LONG_WRITE_FACTOR);
        if usage.cache_write_1h > 0.0 || is_dear { LONG_LIFE_MS } else { SHORT_LIFE_MS }
    }

    /// An event on record counts only if it could have stopped the read where it stopped.
    fn explain(&self, previous: &Request) -> (Cause, String) {
        let Request { since, model, usage, .. } = self.request;
        let stop = self.stop();
        let is_deep = matches!(stop, Stop::History(Some(_)));
        if previous.model != *model {
            let [from, to] = [previous.model, *model].map(|index| self.walk.models[index].name());
            return (Cause::ModelSwitch, format!("the model changed from {from} to {to}"));
        }
        if since.has_compaction {
            return (Cause::Compaction, "compaction".into());
        }
        if self.idle_ms() > self.past.life_ms && !is_deep {
            let minutes = counted((self.idle_ms() / 60_000) as usize, "idle minute");
            return (Cause::Expiry, format!("the cache expired after {minutes}"));
        }
        if let Some(change) = since.head_change.as_ref().filter(|_| !is_deep) {
            return (change.cause, describe(change));
        }
        let (cause, explanation) = match stop {
            _ if since.has_context_edit && usage.cache_read > 0.0 => {
                (Cause::ContextEdit, "an earlier message was edited or removed")
            }
            Stop::History(Some(number)) => {
                return (Cause::HistoryChange, format!("inferred: a message after request {number} changed"));
            }
            _ if since.has_thinking_change => (Cause::ThinkingChange, "the thinking level changed"),
            _ if since.has_context_edit => (Cause::ContextEdit, "an earlier message was edited or removed"),
            Stop::History(None) => (Cause::HistoryChange, "inferred: an earlier message changed"),
            Stop::Head if since.has_restart => {
                (Cause::Restart, "inferred: Pi was restarted, or the session forked")
            }
            Stop::Head if since.has_prompt => (
                Cause::PromptChangeOrLoss,
                "inferred: the system prompt or the tools changed, or the cache was lost",
            ),
            Stop::Head if since.has_tool_results => {
                (Cause::CacheLost, "inferred: the provider lost the cache in the middle of a run")
            }
            Stop::Head | Stop::Unclear => (Cause::Unknown, "unknown"),
        };
        (cause, explanation.into())
    }

    fn stop(&self) -> Stop {
        let Request { usage, model, since, .. } = self.request;
        let read = usage.cache_read;
        let has_markers = self.walk.models[*model].reports_writes;
        let first = &self.walk.requests[self.past.first];
        if read < first.usage.prompt_tokens() - if has_markers { BOUNDARY_TOKENS } else { 0.0 } {
            // No text has under two bytes a token.
            let first_messages = first.since.message_bytes as f64 / 2.0;
            let is_near_messages = read + BOUNDARY_TOKENS + first_messages >= first.usage.prompt_tokens();
            // Otherwise the very end of the system prompt may have changed unseen.
            let is_head_known = has_markers || first.since.head_change.is_some();
            let is_past_head = read > 0.0 && ((is_near_messages && is_head_known) || !since.has_prompt);
            return if is_past_head { Stop::History(None) } else { Stop::Head };
        }
        let unmarked = if has_markers { MARKER_TOKENS } else { 0.0 };
        let size = |index: &usize| self.walk.requests[*index].usage.prompt_tokens();
        let mut earlier =
            std::iter::successors(since.previous, |index| self.walk.requests[*index].since.previous);
        let last_read = earlier.find(|index| size(index) <= read + unmarked);
        match last_read {
            Some(index) if has_markers && size(&index) + BOUNDARY_TOKENS < read => Stop::Unclear,
            Some(index) => Stop::History(Some(self.pasts[index].number)),
            None => Stop::History(None),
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
