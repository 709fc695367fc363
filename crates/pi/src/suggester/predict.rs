//! One answer from the suggesting model, by either strategy.

use std::sync::atomic::Ordering;
use std::time::Instant;

use base::model::Model;
use base::text::sha256;
use serde_json::json;

use super::config::{Config, Strategy};
use super::meter::JobError;
use super::prompt;
use super::seed::Seed;
use super::setup::Setup;
use super::spending::Job;
use super::steering::Steer;
use super::turn::{Transcript, TurnExcerpt};
use crate::link::Ask;
use crate::pi_messages::user_message;
use crate::side_call::Reply;

/// Providers keep a cache for five minutes at least.
const CACHE_LIFE_MS: f64 = 4.5 * 60_000.0;

pub struct Prediction<'a> {
    setup: &'a Setup,
    config: &'a Config,
    seed: Option<Seed>,
    turn: &'a TurnExcerpt,
    steers: &'a [Steer],
}

/// Why the conversation was not continued, by the names that pi-prompt-suggester logs.
#[derive(Debug, thiserror::Error)]
enum Fallback {
    #[error("transcript_rollout_skip")]
    OutsideRollout,
    #[error("transcript_context_limit")]
    ContextFull,
    #[error("transcript_cache_cold")]
    CacheCold,
    #[error("transcript_error:{0}")]
    Failed(#[from] JobError),
}

impl<'a> Prediction<'a> {
    pub fn new(setup: &'a Setup, config: &'a Config, turn: &'a TurnExcerpt, steers: &'a [Steer]) -> Self {
        let seed = Seed::load(&mut setup.context.reader(), &setup.paths());
        Self { setup, config, seed, turn, steers }
    }

    pub async fn run(&self) -> Result<Reply, JobError> {
        let began = Instant::now();
        let model = self.setup.meter().model(&self.config.inference.suggester_model).await?;
        let mut fallback = None;
        if self.config.suggestion.strategy == Strategy::TranscriptSteering {
            match self.continue_conversation(&model).await {
                Ok(reply) => {
                    self.log(&reply, Strategy::TranscriptSteering, None, began);
                    return Ok(reply);
                }
                Err(reason) => fallback = Some(reason),
            }
        }
        let reply = self.ask_compactly(&model).await?;
        self.log(&reply, Strategy::Compact, fallback, began);
        Ok(reply)
    }

    async fn ask_compactly(&self, model: &Model) -> Result<Reply, JobError> {
        let system = prompt::compact_system(self.config, self.seed.as_ref());
        let message = user_message(&prompt::compact_message(self.config, self.turn, self.steers));
        let thinking = self.config.inference.suggester_thinking;
        self.setup.meter().chat(Job::Suggester, model, &system, &[message], thinking).await
    }

    /// Adds one question to the request that was just cached.
    async fn continue_conversation(&self, model: &Model) -> Result<Reply, Fallback> {
        let transcript = self.cached_transcript(model)?;
        let dollars = model.cost.map_or(0.0, |prices| prices.cache_read * transcript.tokens / 1e6);
        let ask = Ask::Continue { question: prompt::steering(self.config, self.seed.as_ref()) };
        let reply = self.setup.meter().call(Job::Suggester, model, ask, dollars).await?;
        if !transcript.is_mostly(reply.usage.cache_read) {
            self.setup.shared.has_missed_cache.store(true, Ordering::Relaxed);
        }
        let meta = json!({ "cacheReadTokens": reply.usage.cache_read, "tokens": transcript.tokens });
        self.setup.log.info("suggestion.next_turn.cache_observed", meta);
        Ok(reply)
    }

    fn cached_transcript(&self, model: &Model) -> Result<&Transcript, Fallback> {
        let limits = &self.config.suggestion;
        if percentile(&self.turn.id) >= u32::from(limits.transcript_rollout_percent.0) {
            return Err(Fallback::OutsideRollout);
        }
        let fullest = f64::from(limits.transcript_max_context_percent.0);
        if self.turn.context_percent.is_some_and(|percent| percent > fullest) {
            return Err(Fallback::ContextFull);
        }
        let transcript = self.turn.transcript.as_ref().ok_or(Fallback::CacheCold)?;
        let is_warm = transcript.age_ms < CACHE_LIFE_MS && transcript.is_mostly(transcript.cached_tokens);
        let is_same_model = self.setup.context.model.as_ref().is_some_and(|own| own.name() == model.name());
        let has_missed = self.setup.shared.has_missed_cache.load(Ordering::Relaxed);
        if is_warm && is_same_model && !has_missed { Ok(transcript) } else { Err(Fallback::CacheCold) }
    }

    fn log(&self, reply: &Reply, strategy: Strategy, fallback: Option<Fallback>, began: Instant) {
        let meta = json!({
            "turnId": self.turn.id,
            "variantName": self.config.variant,
            "strategy": strategy,
            "fallbackReason": fallback.map(|reason| reason.to_string()),
            "latencyMs": began.elapsed().as_millis() as u64,
            "inputTokens": reply.usage.input + reply.usage.cache_write,
            "outputTokens": reply.usage.output,
            "cacheReadTokens": reply.usage.cache_read,
            "cost": reply.usage.cost.total,
            "preview": reply.text(),
        });
        self.setup.log.info("suggestion.generated", meta);
    }
}

/// From 0 to 99, and always the same for one turn.
fn percentile(turn_id: &str) -> u32 {
    let first_byte = u32::from_str_radix(&sha256(turn_id)[..2], 16).unwrap_or(0);
    first_byte * 100 / 256
}
