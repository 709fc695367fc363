//! Every model call of the suggester goes through here, and stays within the session's budget.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::activation::Settings;
use super::config::{SESSION_DEFAULT, Thinking};
use crate::link::{Ask, Link, Question};
use crate::side_call::{self, Reply, Usage};
use base::Context;
use base::model::Model;
use base::ports::CallError;

pub const SUGGESTER: &str = "suggester";
pub const SEEDER: &str = "seeder";
const TIME_LIMIT: std::time::Duration = std::time::Duration::from_secs(120);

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
        let Usage { input, output, cache_read, cache_write, cost } = usage;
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

impl Totals {
    pub fn combined(self) -> Tally {
        self.suggestion_usage + self.seeder_usage
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            suggestion_usage: self.suggestion_usage + other.suggestion_usage,
            seeder_usage: self.seeder_usage + other.seeder_usage,
        }
    }

    fn count(&mut self, purpose: &str, tally: Tally) {
        match purpose {
            SUGGESTER => self.suggestion_usage = self.suggestion_usage + tally,
            SEEDER => self.seeder_usage = self.seeder_usage + tally,
            _ => {}
        }
    }
}

/// What the whole session has spent, on every branch, by Pi's own records.
pub struct Spending {
    pub totals: Totals,
    /// From pi-prompt-suggester's oldest entries.
    pub legacy: Option<Totals>,
}

impl Spending {
    pub async fn read(link: &dyn Link) -> Self {
        let mut ledger = Self { totals: Totals::default(), legacy: None };
        for entry in link
            .answer::<Vec<Value>>(Question::Spending { legacy_type: "suggester-usage" })
            .await
            .unwrap_or_default()
        {
            let record = entry.get("data").unwrap_or(&entry);
            let (purpose, usage) = (record["kind"].as_str().unwrap_or(""), &record["usage"]);
            match entry.get("data") {
                Some(_) => ledger
                    .legacy
                    .get_or_insert_default()
                    .count(purpose, Tally { calls: 1, ..Tally::deserialize(usage).unwrap_or_default() }),
                None => ledger.totals.count(purpose, Usage::deserialize(usage).unwrap_or_default().into()),
            }
        }
        ledger
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("this session's budget of ${:.2} or {} calls is spent", .0.budget, .0.max_calls)]
    Budget(Settings),
    #[error(transparent)]
    Call(#[from] CallError),
    #[error("{0}")]
    Other(String),
}

pub struct Meter<'a> {
    pub context: &'a Context,
    pub link: &'a dyn Link,
    pub settings: &'a Settings,
    /// Calls of this process, since Pi records none that failed or was cancelled before any usage.
    pub attempts: &'a std::sync::atomic::AtomicU32,
}

impl Meter<'_> {
    pub async fn model(&self, configured: &str) -> Result<Model, Failure> {
        let named = Some(configured).filter(|name| *name != SESSION_DEFAULT);
        self.context.side_model(named).await.map_err(Failure::Other)
    }

    pub async fn chat(
        &self,
        purpose: &'static str,
        model: &Model,
        system: &str,
        messages: &[Value],
        thinking: Thinking,
    ) -> Result<Reply, Failure> {
        let context = json!({ "systemPrompt": system, "messages": messages });
        // A key of its own lets the provider find the cached prefix, and keeps off the conversation's.
        let key = format!("{purpose}-{}", &base::text::sha256(system)[..16]);
        let mut options =
            json!({ "sessionId": key, "maxTokens": if purpose == SEEDER { 8_000 } else { 2_000 } });
        if let Some(level) = thinking.level() {
            options["reasoning"] = json!(level);
        }
        let dollars = model.cost.map_or(0.0, |prices| prices.input * context.to_string().len() as f64 / 4e6);
        self.call(purpose, model, Ask::Chat { context, options }, dollars).await
    }

    /// Refuses a call whose input alone, estimated at `dollars`, would pass the budget.
    pub async fn call(
        &self,
        purpose: &'static str,
        model: &Model,
        ask: Ask,
        dollars: f64,
    ) -> Result<Reply, Failure> {
        use std::sync::atomic::Ordering::Relaxed;
        let spent = Spending::read(self.link).await.totals.combined();
        if spent.cost_total + dollars > self.settings.budget
            || spent.calls.max(self.attempts.load(Relaxed)) >= self.settings.max_calls
        {
            return Err(Failure::Budget(self.settings.clone()));
        }
        self.attempts.fetch_add(1, Relaxed);
        let call = side_call::call(self.link, purpose, model, ask);
        Ok(tokio::time::timeout(TIME_LIMIT, call).await.map_err(|_| CallError::too_slow(TIME_LIMIT))??)
    }
}
