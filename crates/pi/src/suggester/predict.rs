//! One suggestion from a model, by either strategy.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::config::{Config, Strategy};
use super::log::Log;
use super::meter::{Failure, Meter, SUGGESTER};
use super::prompt;
use super::seed::Seed;
use super::steering::Steer;
use super::turn::Turn;
use crate::link::Ask;
use crate::side_call::{Reply, user_message};
use base::model::Model;
use base::text::sha256;

/// Providers keep a cache for five minutes at least.
const CACHE_LIFE_MS: f64 = 4.5 * 60_000.0;

pub struct Prediction<'a> {
    pub meter: Meter<'a>,
    pub config: &'a Config,
    pub seed: Option<&'a Seed>,
    pub steers: &'a [Steer],
    pub turn: &'a Turn,
    pub log: &'a Log,
    /// Set once a transcript call has missed the cache, so that it is not paid for in full again.
    pub cache_missed: &'a AtomicBool,
}

impl Prediction<'_> {
    /// The model's raw answer, unless it was cut off: its end could have been a "but do not commit".
    pub async fn run(&self) -> Result<Option<String>, Failure> {
        let (began, inference) = (std::time::Instant::now(), &self.config.inference);
        let model = self.meter.model(&inference.suggester_model).await?;
        let transcript = match self.config.suggestion.strategy {
            Strategy::Compact => Err(None),
            Strategy::TranscriptSteering => self.continue_conversation(&model).await.map_err(Some),
        };
        let (reply, strategy, fallback_reason) = match transcript {
            Ok(reply) => (reply, Strategy::TranscriptSteering, None),
            Err(reason) => {
                let (system, message) = prompt::compact(self.config, self.seed, self.turn, self.steers);
                let reply = self
                    .meter
                    .chat(SUGGESTER, &model, &system, &[user_message(&message)], inference.suggester_thinking)
                    .await?;
                (reply, Strategy::Compact, reason)
            }
        };
        let meta = json!({
            "turnId": self.turn.id,
            "variantName": self.config.variant,
            "strategy": strategy,
            "fallbackReason": fallback_reason,
            "latencyMs": began.elapsed().as_millis() as u64,
            "inputTokens": reply.usage.input + reply.usage.cache_write,
            "outputTokens": reply.usage.output,
            "cacheReadTokens": reply.usage.cache_read,
            "cost": reply.usage.cost.total,
            "preview": reply.text(),
        });
        self.log.info("suggestion.generated", meta);
        Ok((!reply.is_cut()).then(|| reply.text()))
    }

    /// Adds one question to the request that was just cached. The error is the reason for not doing so.
    async fn continue_conversation(&self, model: &Model) -> Result<Reply, String> {
        let limits = &self.config.suggestion;
        let bucket =
            u8::from_str_radix(&sha256(&self.turn.id)[..2], 16).map_or(0, |byte| u32::from(byte) * 100 / 256);
        let is_same_model =
            self.meter.context.model.as_ref().is_some_and(|session| session.name() == model.name());
        let is_warm =
            |it: &&super::turn::Transcript| it.age_ms < CACHE_LIFE_MS && it.cached_tokens * 2.0 >= it.tokens;
        let transcript = match self.turn.transcript.as_ref().filter(is_warm) {
            _ if bucket >= limits.transcript_rollout_percent.0.into() => {
                return Err("transcript_rollout_skip".into());
            }
            _ if self.turn.context_percent > Some(limits.transcript_max_context_percent.0.into()) => {
                return Err("transcript_context_limit".into());
            }
            Some(transcript) if is_same_model && !self.cache_missed.load(Ordering::Relaxed) => transcript,
            _ => return Err("transcript_cache_cold".into()),
        };
        let dollars = model.cost.map_or(0.0, |prices| prices.cache_read * transcript.tokens / 1e6);
        let ask = Ask::Continue { question: prompt::steering(self.config, self.seed) };
        let reply = self
            .meter
            .call(SUGGESTER, model, ask, dollars)
            .await
            .map_err(|failure| format!("transcript_error:{failure}"))?;
        if reply.usage.cache_read * 2.0 < transcript.tokens {
            self.cache_missed.store(true, Ordering::Relaxed);
        }
        self.log.info(
            "suggestion.next_turn.cache_observed",
            json!({ "cacheReadTokens": reply.usage.cache_read, "tokens": transcript.tokens }),
        );
        Ok(reply)
    }
}
