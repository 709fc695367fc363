//! Which requests missed the cache, and what that cost.

use serde::Serialize;

use super::cause::Cause;
use super::diagnosis::{Case, Finding};
use super::model::{LONG_WRITE_FACTOR, Prices, SHORT_WRITE_FACTOR};
use super::request::Request;
use super::savings::{Savings, Simulation};
use super::walk::Walk;
use crate::usage::Usage;

/// Providers cache in steps, so a shortfall this small is no miss. Pi draws the same line.
pub const NOISE_TOKENS: f64 = 1_024.0;
/// Some models cache no shorter prompt.
const SMALLEST_SURELY_CACHED: f64 = 4_096.0;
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
    /// Without this cause there would have been no miss.
    #[serde(skip)]
    pub(super) has_one_cause: bool,
}

/// What a request leaves to the next on its branch.
#[derive(Clone, Copy)]
struct Legacy {
    life_ms: i64,
    /// The index of the branch's first request.
    first: usize,
    simulation: Simulation,
}

/// One for each request of the walk, in its order.
pub fn charges(walk: &Walk) -> Vec<Charge> {
    let mut legacies: Vec<Legacy> = Vec::with_capacity(walk.requests.len());
    let mut charges = Vec::with_capacity(walk.requests.len());
    for (index, request) in walk.requests.iter().enumerate() {
        let start = Legacy { life_ms: SHORT_LIFE_MS, first: index, simulation: Simulation::default() };
        let mut legacy = request.since.previous.map_or(start, |previous| legacies[previous]);
        let model = &walk.models[request.model];
        let prices = model.prices(&request.usage);
        let miss = miss_of(request, legacy, prices, walk);

        legacy.life_ms = life_after(request, legacy, prices, walk);
        let mut savings = Savings::default();
        if model.is_claude && legacy.life_ms == SHORT_LIFE_MS {
            let would_have_lasted = |miss: &&Miss| {
                miss.cause == Cause::Expiry && miss.has_one_cause && request.idle_ms() <= LONG_LIFE_MS
            };
            savings.add_long_cache(
                request,
                prices,
                miss.as_ref().filter(would_have_lasted).map_or(0.0, |it| it.tokens),
            );
        }
        let head_tokens = walk.requests[legacy.first].usage.prompt_tokens();
        savings.compaction = legacy.simulation.compact_early(request, prices, head_tokens);
        legacies.push(legacy);
        let Request { identity, began_ms, usage, .. } = *request;
        charges.push(Charge { identity, began_ms, usage, miss, savings });
    }
    charges
}

fn miss_of(request: &Request, legacy: Legacy, prices: Prices, walk: &Walk) -> Option<Miss> {
    let previous = &walk.requests[request.since.previous?];
    let tokens = previous.usage.prompt_tokens().min(request.usage.prompt_tokens()) - request.usage.cache_read;
    if tokens <= NOISE_TOKENS || !was_cached(previous, walk) || walk.models[request.model].never_caches() {
        return None;
    }
    let case = Case { walk, request, previous, first: &walk.requests[legacy.first], life_ms: legacy.life_ms };
    let mut findings = case.findings();
    let has_one_cause = findings.len() == 1;
    let Finding { cause, explanation } = findings.swap_remove(0);
    let dollars = tokens * (prices.unread - prices.read).max(0.0);
    Some(Miss { tokens, dollars, cause, explanation, has_one_cause })
}

/// Whether it left anything to read.
fn was_cached(Request { usage, model, .. }: &Request, walk: &Walk) -> bool {
    let model = &walk.models[*model];
    let caches_unasked = model.caches && !model.reports_writes;
    let least_tokens = SMALLEST_SURELY_CACHED.min(model.smallest_read.unwrap_or(f64::MAX));
    usage.cached_tokens() > 0.0 || (caches_unasked && usage.prompt_tokens() >= least_tokens)
}

/// Older sessions show a long cache only by the price of writing to it.
fn life_after(request: &Request, legacy: Legacy, prices: Prices, walk: &Walk) -> i64 {
    let usage = request.usage;
    if usage.cache_write == 0.0 {
        let previous_model = request.since.previous.map(|index| walk.requests[index].model);
        return if previous_model == Some(request.model) { legacy.life_ms } else { SHORT_LIFE_MS };
    }
    let factor = usage.cost.cache_write / usage.cache_write / prices.input;
    let is_dear = factor > f64::midpoint(SHORT_WRITE_FACTOR, LONG_WRITE_FACTOR);
    if usage.cache_write_1h > 0.0 || is_dear { LONG_LIFE_MS } else { SHORT_LIFE_MS }
}
