//! What only a running session can see of its requests: how each payload differs from the one before.

use std::collections::VecDeque;
use std::sync::Arc;

use base::model::Model;
use engine::trace::Trace;
use parking_lot::Mutex;
use serde::Deserialize;

use super::cause::{Change, Explanation};
use crate::bill::NOISE_TOKENS;
use crate::driver::Driver;
use crate::link::{Link, Question};
use crate::usage::Usage;

const MOST_REQUESTS: usize = 500;

/// The fields of Pi's `AssistantMessage` that matter here.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
pub struct Replied {
    provider: String,
    model: String,
    /// When the request began.
    timestamp: i64,
    #[cfg_attr(feature = "describe", ts(type = "unknown"))]
    #[serde(deserialize_with = "base::files::lenient::or_default")]
    usage: Usage,
    /// Pi's setting of that name.
    transport: Option<String>,
    /// The types of its diagnostics.
    diagnostics: Option<Vec<String>>,
}

impl Replied {
    pub(super) fn model(&self) -> String {
        format!("{}/{}", self.provider, self.model)
    }

    pub(super) fn prompt_tokens(&self) -> f64 {
        self.usage.prompt_tokens()
    }
}

/// One request that was made since the session was opened.
#[derive(Clone)]
pub struct Observation {
    began_ms: i64,
    /// Its number in `/brief`, which also counts requests that failed.
    pub request: usize,
    pub lost_continuation: bool,
    pub comparison: Comparison,
}

/// Of its payload with the one before.
#[derive(Clone)]
pub enum Comparison {
    NotMade,
    Extends,
    Differs(Explanation),
}

#[derive(Clone)]
struct SentRequest {
    model: String,
    prompt_tokens: f64,
    /// Its model has been seen to use a cache.
    caches: bool,
    trace: Arc<Trace>,
}

#[derive(Default)]
pub struct CacheLog {
    observations: VecDeque<Observation>,
    last: Option<SentRequest>,
    /// After one failure of its socket, Pi reaches Codex over SSE for the rest of the session.
    has_lost_socket: bool,
    /// What has rewritten the conversation since the last request.
    pub rewritten_by: Option<&'static str>,
}

impl CacheLog {
    pub fn observation(&self, began_ms: i64) -> Option<&Observation> {
        self.observations.iter().rfind(|observation| observation.began_ms == began_ms)
    }

    /// The prompt's size as the provider reported it.
    pub fn last_tokens(&self) -> Option<f64> {
        Some(self.last.as_ref()?.prompt_tokens)
    }

    /// Payloads are compared in full only after what may be a miss.
    pub async fn record(
        log: &Mutex<Self>,
        driver: &Driver,
        link: &dyn Link,
        request: usize,
        reply: Replied,
        model: Option<&Model>,
    ) {
        let continues = log.lock().continues(&reply, model);
        if reply.prompt_tokens() == 0.0 {
            return;
        }
        let trace = driver.last_trace().unwrap_or_default();
        let previous = log.lock().advance(&reply, Arc::clone(&trace));
        let rewritten_by = log.lock().rewritten_by.take();
        let may_have_missed = previous.as_ref().is_some_and(|previous| {
            let shortfall = previous.prompt_tokens.min(reply.prompt_tokens()) - reply.usage.cache_read;
            shortfall > NOISE_TOKENS && (previous.caches || reply.usage.cached_tokens() > 0.0)
        });
        let question =
            Question::ComparePayloads { in_full: may_have_missed, needed: may_have_missed || continues };
        let change: Option<Change> = link.answer(question).await;

        let lost_continuation = continues && change.is_some();
        let comparison = match (previous, change) {
            (Some(previous), Some(change)) => Comparison::Differs(match rewritten_by {
                _ if previous.model != reply.model() => Explanation::plain("the model changed"),
                Some(event) => Explanation::plain(event),
                None => change.explain([&previous.trace, &trace], &driver.own_sections()),
            }),
            _ if may_have_missed => Comparison::Extends,
            _ => Comparison::NotMade,
        };
        let mut log = log.lock();
        if log.observations.len() == MOST_REQUESTS {
            log.observations.pop_front();
        }
        log.observations.push_back(Observation {
            began_ms: reply.timestamp,
            request,
            lost_continuation,
            comparison,
        });
    }

    /// Whether this request could have continued a thread. Codex has those only on a socket that keeps them.
    fn continues(&mut self, reply: &Replied, model: Option<&Model>) -> bool {
        let Some(model) = model.filter(|model| model.continues_threads()) else { return false };
        if model.api != "openai-codex-responses" {
            return true;
        }
        self.has_lost_socket |=
            reply.diagnostics.iter().flatten().any(|kind| kind == "provider_transport_failure");
        !self.has_lost_socket && !matches!(reply.transport.as_deref(), Some("sse" | "websocket"))
    }

    /// Gives the request before.
    fn advance(&mut self, reply: &Replied, trace: Arc<Trace>) -> Option<SentRequest> {
        let model = reply.model();
        let has_cached = self.last.as_ref().is_some_and(|last| last.model == model && last.caches);
        let caches = has_cached || reply.usage.cached_tokens() > 0.0;
        self.last.replace(SentRequest { model, prompt_tokens: reply.prompt_tokens(), caches, trace })
    }
}
