//! When a request counts as a cache miss, and what it cost. Both `/brief cache` and `audit` ask here.

use crate::usage::Usage;

/// Providers cache in steps, so a shortfall this small is no miss. Pi draws the same line.
const NOISE_TOKENS: f64 = 1_024.0;
/// The shortest cache life that providers promise.
pub const CACHE_LIFE_MS: i64 = 5 * 60_000;
/// For when no request has shown the price of a cache read.
const USUAL_READ_DISCOUNT: f64 = 0.1;

/// What earlier requests of a conversation say about the next.
#[derive(Debug, Clone, Copy, Default)]
pub struct Expectation {
    prompt_tokens: f64,
    /// A provider that never reports caching cannot be said to miss.
    has_cached: bool,
    read_price: Option<f64>,
}

#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct Miss {
    pub tokens: f64,
    pub dollars: f64,
}

impl Expectation {
    /// Takes in the next request.
    pub fn observe(&mut self, usage: &Usage) -> Option<Miss> {
        let tokens = self.prompt_tokens.min(usage.prompt_tokens()) - usage.cache_read;
        self.prompt_tokens = usage.prompt_tokens();
        self.has_cached |= usage.cache_read + usage.cache_write > 0.0;
        if usage.cache_read > 0.0 {
            self.read_price = Some(usage.cost.cache_read / usage.cache_read);
        }
        let is_miss = self.has_cached && tokens > NOISE_TOKENS;
        if !is_miss {
            return None;
        }
        let paid_price = (usage.cost.input + usage.cost.cache_write) / (usage.input + usage.cache_write);
        let read_price = self.read_price.unwrap_or(paid_price * USUAL_READ_DISCOUNT);
        Some(Miss { tokens, dollars: tokens * (paid_price - read_price).max(0.0) })
    }
}
