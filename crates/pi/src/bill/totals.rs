//! Adds up what was paid.

use std::collections::BTreeMap;

use serde::Serialize;

use super::advice::{Advice, advise};
use super::cause::Cause;
use super::miss::Charge;
use super::request::Extra;
use super::savings::Savings;

#[derive(Default)]
pub struct Totals {
    pub requests: usize,
    pub prompt_tokens: f64,
    pub read_tokens: f64,
    /// Pi's own total.
    pub spent_dollars: f64,
    pub split: Split,
    losses: BTreeMap<Cause, Loss>,
    savings: Savings,
    /// What was lost to each cause alone.
    avoidable: BTreeMap<Cause, f64>,
}

/// In dollars, which add up to what was spent.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Split {
    pub output: f64,
    pub new_input: f64,
    pub cache_reads: f64,
    pub misses: f64,
    /// Summaries, cache warming and side calls, by purpose.
    pub other: BTreeMap<String, f64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Loss {
    pub cause: Cause,
    pub inferred: bool,
    pub misses: usize,
    pub tokens: f64,
    pub dollars: f64,
}

impl Totals {
    pub fn add(&mut self, Charge { usage, miss, savings, .. }: &Charge) {
        let lost = miss.as_ref().map_or(0.0, |miss| miss.dollars);
        self.requests += 1;
        self.prompt_tokens += usage.prompt_tokens();
        self.read_tokens += usage.cache_read;
        self.spent_dollars += usage.cost.total;
        self.split.output += usage.output_dollars();
        self.split.new_input += usage.cost.input + usage.cost.cache_write - lost;
        self.split.cache_reads += usage.cost.cache_read;
        self.split.misses += lost;
        self.savings.long_cache += savings.long_cache;
        self.savings.compaction += savings.compaction;

        let Some(miss) = miss else { return };
        if miss.has_one_cause {
            *self.avoidable.entry(miss.cause).or_default() += miss.dollars;
        }
        let none = Loss {
            cause: miss.cause,
            inferred: miss.cause.is_inferred(),
            misses: 0,
            tokens: 0.0,
            dollars: 0.0,
        };
        let loss = self.losses.entry(miss.cause).or_insert(none);
        loss.misses += 1;
        loss.tokens += miss.tokens;
        loss.dollars += miss.dollars;
    }

    pub fn add_extra(&mut self, extra: &Extra) {
        self.spent_dollars += extra.dollars;
        *self.split.other.entry(extra.purpose.clone()).or_default() += extra.dollars;
    }

    pub fn hit_rate(&self) -> f64 {
        self.read_tokens / self.prompt_tokens.max(1.0)
    }

    /// Costliest first.
    pub fn losses(&self) -> Vec<Loss> {
        let mut losses: Vec<_> = self.losses.values().cloned().collect();
        losses.sort_by(|a, b| b.dollars.total_cmp(&a.dollars).then(b.tokens.total_cmp(&a.tokens)));
        losses
    }

    pub fn advice(&self) -> Vec<Advice> {
        let lost_to = |cause| self.avoidable.get(&cause).copied().unwrap_or(0.0);
        advise(self.savings, lost_to, self.spent_dollars)
    }
}

impl Split {
    /// Each part with its name, largest first.
    pub fn parts(&self) -> Vec<(&str, f64)> {
        let mut parts = vec![
            ("output", self.output),
            ("new input", self.new_input),
            ("cache reads", self.cache_reads),
            ("misses", self.misses),
        ];
        parts.extend(self.other.iter().map(|(purpose, dollars)| (purpose.as_str(), *dollars)));
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));
        parts
    }
}
