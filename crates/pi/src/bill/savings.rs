//! What another setting would have saved on one request. It may be negative.

use super::model::{LONG_WRITE_FACTOR, Prices, SHORT_WRITE_FACTOR};
use super::request::Request;

/// The size at which the advice compacts.
pub const COMPACT_AT_TOKENS: f64 = 100_000.0;
/// Pi's default for `compaction.keepRecentTokens`.
const KEPT_TOKENS: f64 = 20_000.0;
const SUMMARY_TOKENS: f64 = 2_000.0;

#[derive(Clone, Copy, Default)]
pub struct Savings {
    pub long_cache: f64,
    pub compaction: f64,
}

impl Savings {
    /// With a one-hour cache, `saved_tokens` are read instead of written and nothing is warmed, but every other write
    /// is dearer.
    pub fn add_long_cache(&mut self, request: &Request, prices: Prices, saved_tokens: f64) {
        let usage = request.usage;
        let write_price =
            if usage.cache_write > 0.0 { usage.cost.cache_write / usage.cache_write } else { 0.0 };
        let surcharge = write_price * (LONG_WRITE_FACTOR / SHORT_WRITE_FACTOR - 1.0);
        let still_written = (usage.cache_write - saved_tokens).max(0.0);
        self.long_cache += saved_tokens * (prices.unread - prices.read) - still_written * surcharge;
        self.long_cache += request.since.warming_dollars;
    }
}

/// A branch as it would have gone with early compaction.
#[derive(Clone, Copy, Default)]
pub struct Simulation {
    /// How much shorter its prompt would be.
    removed_tokens: f64,
    last_tokens: f64,
}

impl Simulation {
    /// Gives the dollars saved, less those for a summary and for sending what it keeps anew.
    pub fn compact_early(&mut self, request: &Request, prices: Prices, head_tokens: f64) -> f64 {
        let usage = request.usage;
        // What the session itself dropped is most likely what a compaction would have.
        let dropped = (self.last_tokens - usage.prompt_tokens()).max(0.0);
        self.removed_tokens = (self.removed_tokens - dropped).max(0.0);
        self.last_tokens = usage.prompt_tokens();
        if request.since.has_compaction || usage.prompt_tokens() <= COMPACT_AT_TOKENS {
            self.removed_tokens = 0.0;
        }
        let tokens = usage.prompt_tokens() - self.removed_tokens;
        let kept = head_tokens + SUMMARY_TOKENS + KEPT_TOKENS;
        let mut cost = 0.0;
        if tokens > COMPACT_AT_TOKENS.max(kept) {
            self.removed_tokens = usage.prompt_tokens() - kept;
            let summary = (tokens - kept) * prices.input + SUMMARY_TOKENS * prices.output;
            cost = summary + kept.min(usage.cache_read) * (prices.unread - prices.read);
        }
        let were_read = self.removed_tokens.min(usage.cache_read);
        were_read * prices.read + (self.removed_tokens - were_read) * prices.unread - cost
    }
}
