//! What the suggester's model calls have cost.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::link::{Link, Question};
use crate::usage::Usage;

const LEGACY_ENTRY_TYPE: &str = "suggester-usage";

/// What a model is called for.
#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Job {
    Seeder,
    Suggester,
}

impl Job {
    /// Pi records the cost under it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Seeder => "seeder",
            Self::Suggester => "suggester",
        }
    }
}

/// With pi-prompt-suggester's field names.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tally {
    pub calls: u32,
    pub input_tokens: f64,
    pub output_tokens: f64,
    pub cache_read_tokens: f64,
    pub cost_total: f64,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Totals {
    pub suggestion_usage: Tally,
    pub seeder_usage: Tally,
}

impl std::ops::Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            calls: self.calls.saturating_add(other.calls),
            input_tokens: self.input_tokens + other.input_tokens,
            output_tokens: self.output_tokens + other.output_tokens,
            cache_read_tokens: self.cache_read_tokens + other.cache_read_tokens,
            cost_total: self.cost_total + other.cost_total,
        }
    }
}

impl From<Usage> for Tally {
    fn from(usage: Usage) -> Self {
        let Usage { input, output, cache_read, cache_write, cost, .. } = usage;
        Self {
            calls: 1,
            input_tokens: input + cache_write,
            output_tokens: output,
            cache_read_tokens: cache_read,
            cost_total: cost.total,
        }
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "↑{} ↓{} R{} ${:.3}",
            self.input_tokens, self.output_tokens, self.cache_read_tokens, self.cost_total
        )
    }
}

impl std::ops::Add for Totals {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            suggestion_usage: self.suggestion_usage + other.suggestion_usage,
            seeder_usage: self.seeder_usage + other.seeder_usage,
        }
    }
}

impl Totals {
    pub fn combined(self) -> Tally {
        self.suggestion_usage + self.seeder_usage
    }

    fn count(&mut self, kind: &Value, tally: Tally) {
        if kind == Job::Suggester.name() {
            self.suggestion_usage = self.suggestion_usage + tally;
        } else if kind == Job::Seeder.name() {
            self.seeder_usage = self.seeder_usage + tally;
        }
    }
}

/// What the whole session has spent, on every branch, by Pi's own records.
#[derive(Default)]
pub struct Spending {
    pub totals: Totals,
    /// From pi-prompt-suggester's oldest entries.
    pub legacy: Option<Totals>,
}

impl Spending {
    pub async fn read(link: &dyn Link) -> Self {
        let question = Question::Spending { legacy_type: LEGACY_ENTRY_TYPE };
        let entries: Vec<Value> = link.answer(question).await.unwrap_or_default();
        let mut spending = Self::default();
        for entry in entries {
            if let Some(legacy) = entry.get("data") {
                let tally = Tally::deserialize(&legacy["usage"]).unwrap_or_default();
                spending.legacy.get_or_insert_default().count(&legacy["kind"], Tally { calls: 1, ..tally });
            } else {
                let usage = Usage::deserialize(&entry["usage"]).unwrap_or_default();
                spending.totals.count(&entry["kind"], usage.into());
            }
        }
        spending
    }
}
