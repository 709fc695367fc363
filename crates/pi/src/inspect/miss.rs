//! When a request counts as a cache miss, and what it cost. Both `/brief cache` and `audit` ask here.

use crate::side_call::Usage;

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
        let (paid, prompt_tokens) = (usage.input + usage.cache_write, usage.prompt_tokens());
        let tokens = self.prompt_tokens.min(prompt_tokens) - usage.cache_read;
        let has_cached = self.has_cached || usage.cache_read + usage.cache_write > 0.0;
        let read_price =
            (usage.cache_read > 0.0).then(|| usage.cost.cache_read / usage.cache_read).or(self.read_price);
        *self = Self { prompt_tokens, has_cached, read_price };
        let paid_price = (usage.cost.input + usage.cost.cache_write) / paid;
        let dollars = tokens * (paid_price - read_price.unwrap_or(paid_price * USUAL_READ_DISCOUNT)).max(0.0);
        (has_cached && tokens > NOISE_TOKENS).then_some(Miss { tokens, dollars })
    }
}
