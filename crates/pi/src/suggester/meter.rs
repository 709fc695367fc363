//! Every model call of the suggester goes through here, and stays within the session's budget.

use std::sync::atomic::Ordering;
use std::time::Duration;

use base::Context;
use base::error::Problem;
use base::model::Model;
use base::ports::CallError;
use base::text::sha256;
use serde_json::{Value, json};

use super::activation::SuggesterSettings;
use super::config::{SESSION_DEFAULT, Thinking};
use super::spending::{Job, Spending};
use super::state::SharedState;
use crate::link::Ask;
use crate::side_call::{self, Reply};

const TIME_LIMIT: Duration = Duration::from_secs(120);
const BYTES_A_TOKEN: f64 = 4.0;
/// In tokens. A call that cannot afford this much is not worth making.
const SHORTEST_ANSWER: u32 = 256;

/// Why no suggestion or no seed was made.
#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error("this session's budget of ${dollars:.2} or {calls} calls is spent")]
    Budget { dollars: f64, calls: u32 },
    #[error(transparent)]
    Call(#[from] CallError),
    #[error(transparent)]
    File(#[from] Problem),
    /// The job cannot be done here or now, such as with a local model.
    #[error("{0}")]
    Unavailable(String),
    #[error("the model gave no valid seed, and failed twice alike: {0}")]
    RepeatedMistake(String),
    #[error("the model gave no valid seed in {0} steps")]
    OutOfSteps(usize),
}

pub struct Meter<'a> {
    pub context: &'a Context,
    pub shared: &'a SharedState,
    pub settings: &'a SuggesterSettings,
}

impl Meter<'_> {
    pub async fn model(&self, configured: &str) -> Result<Model, JobError> {
        let named = (configured != SESSION_DEFAULT).then_some(configured);
        self.context.side_model(named).await.map_err(JobError::Unavailable)
    }

    pub async fn chat(
        &self,
        job: Job,
        model: &Model,
        system: &str,
        messages: &[Value],
        thinking: Thinking,
    ) -> Result<Reply, JobError> {
        let context = json!({ "systemPrompt": system, "messages": messages });
        // A key of its own lets the provider find the cached prefix, and keeps off the conversation's.
        let cache_key = format!("{}-{}", job.name(), &sha256(system)[..16]);
        let tokens = context.to_string().len() as f64 / BYTES_A_TOKEN;
        let input_dollars = model.cost.map_or(0.0, |prices| prices.input * tokens / 1e6);
        let output_price = model.cost.map_or(0.0, |prices| prices.output / 1e6);
        let mut max_tokens = match job {
            Job::Seeder => 8_000,
            Job::Suggester => 2_000,
        };
        if output_price > 0.0 {
            let spent = Spending::read(&*self.shared.link).await.totals.combined().cost_total;
            let affordable = (self.settings.budget - spent - input_dollars) / output_price;
            max_tokens = (affordable as u32).clamp(SHORTEST_ANSWER, max_tokens);
        }
        let mut options = json!({ "sessionId": cache_key, "maxTokens": max_tokens });
        if let Some(level) = thinking.level() {
            options["reasoning"] = json!(level);
        }
        let dollars = input_dollars + output_price * f64::from(SHORTEST_ANSWER);
        self.call(job, model, Ask::Chat { context, options }, dollars).await
    }

    /// Refuses a call whose least cost, estimated at `dollars`, would pass the budget.
    pub async fn call(&self, job: Job, model: &Model, ask: Ask, dollars: f64) -> Result<Reply, JobError> {
        let link = &*self.shared.link;
        let SuggesterSettings { budget, max_calls, .. } = *self.settings;
        let spent = Spending::read(link).await.totals.combined();
        let calls = spent.calls.max(self.shared.attempts.load(Ordering::Relaxed));
        if spent.cost_total + dollars > budget || calls >= max_calls {
            return Err(JobError::Budget { dollars: budget, calls: max_calls });
        }
        self.shared.attempts.fetch_add(1, Ordering::Relaxed);
        match tokio::time::timeout(TIME_LIMIT, side_call::call(link, job.name(), model, ask)).await {
            Ok(reply) => Ok(reply?),
            Err(_) => Err(CallError::too_slow(TIME_LIMIT).into()),
        }
    }
}
