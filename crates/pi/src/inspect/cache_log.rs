//! Each request's use of the cache, and the cause of each miss.

use std::collections::VecDeque;
use std::sync::Arc;

use base::model::Model;
use engine::trace::Trace;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::cause::{Change, Explanation};
use super::miss::{CACHE_LIFE_MS, Expectation, Miss};
use crate::driver::Driver;
use crate::link::{Link, Question};
use crate::usage::Usage;

const MOST_REQUESTS: usize = 500;

/// The fields of Pi's `AssistantMessage` that matter here.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Replied {
    provider: String,
    model: String,
    /// When the request began.
    timestamp: i64,
    #[cfg_attr(feature = "describe", ts(type = "unknown"))]
    #[serde(deserialize_with = "base::files::lenient::or_default")]
    usage: Usage,
}

impl Replied {
    pub(super) fn model(&self) -> String {
        format!("{}/{}", self.provider, self.model)
    }

    pub(super) fn prompt_tokens(&self) -> f64 {
        self.usage.prompt_tokens()
    }
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CacheUse {
    pub number: usize,
    /// Its number in `/brief`, which also counts requests that failed.
    pub request: usize,
    pub read: f64,
    pub written: f64,
    pub uncached: f64,
    pub miss: Option<Miss>,
    pub lost_continuation: bool,
    #[serde(flatten)]
    pub explanation: Option<Explanation>,
}

impl CacheUse {
    pub fn tokens(&self) -> f64 {
        self.read + self.written + self.uncached
    }
}

#[derive(Clone)]
struct SentRequest {
    model: String,
    began_ms: i64,
    trace: Arc<Trace>,
}

/// How a request stands to the one before, as far as that shows without their payloads.
struct Succession {
    previous: Option<SentRequest>,
    miss: Option<Miss>,
    rewritten_by: Option<&'static str>,
}

#[derive(Default)]
pub struct CacheLog {
    requests: VecDeque<CacheUse>,
    expectation: Expectation,
    last: Option<SentRequest>,
    /// What has rewritten the conversation since.
    pub rewritten_by: Option<&'static str>,
}

impl CacheLog {
    pub fn requests(&self) -> Vec<CacheUse> {
        self.requests.iter().cloned().collect()
    }

    /// The prompt's size as the provider reported it.
    pub fn last_tokens(&self) -> Option<f64> {
        self.requests.back().map(CacheUse::tokens)
    }

    /// Payloads are compared in full only after a miss.
    pub async fn record(
        log: &Mutex<Self>,
        driver: &Driver,
        link: &dyn Link,
        request: usize,
        reply: Replied,
        model: Option<&Model>,
    ) {
        if reply.usage.prompt_tokens() == 0.0 {
            return;
        }
        let sent = SentRequest {
            model: reply.model(),
            began_ms: reply.timestamp,
            trace: driver.last_trace().unwrap_or_default(),
        };
        let succession = log.lock().advance(&sent, &reply.usage);
        let has_missed = succession.miss.is_some();
        let continues = model.is_some_and(Model::continues_threads);
        let question = Question::ComparePayloads { in_full: has_missed, needed: has_missed || continues };
        let change: Option<Change> = link.answer(question).await;

        let lost_continuation = continues && change.is_some();
        let mut explanation = None;
        if has_missed || lost_continuation {
            explanation = succession.explain(&sent, change, &driver.own_sections());
        }

        let mut log = log.lock();
        let number = log.requests.back().map_or(1, |last| last.number + 1);
        if log.requests.len() == MOST_REQUESTS {
            log.requests.pop_front();
        }
        log.requests.push_back(CacheUse {
            number,
            request,
            read: reply.usage.cache_read,
            written: reply.usage.cache_write,
            uncached: reply.usage.input,
            miss: succession.miss,
            lost_continuation,
            explanation,
        });
    }

    fn advance(&mut self, sent: &SentRequest, usage: &Usage) -> Succession {
        Succession {
            previous: self.last.replace(sent.clone()),
            miss: self.expectation.observe(usage),
            rewritten_by: self.rewritten_by.take(),
        }
    }
}

impl Succession {
    /// `None` for the first request.
    fn explain(
        &self,
        sent: &SentRequest,
        change: Option<Change>,
        own_sections: &[&str],
    ) -> Option<Explanation> {
        let previous = self.previous.as_ref()?;
        let idle_ms = sent.began_ms - previous.began_ms;
        let explanation = if previous.model != sent.model {
            Explanation::plain(format!("the model changed from {} to {}", previous.model, sent.model))
        } else if let Some(event) = self.rewritten_by {
            Explanation::plain(event)
        } else if let Some(change) = change {
            change.explain([&previous.trace, &sent.trace], own_sections)
        } else if idle_ms > CACHE_LIFE_MS {
            Explanation::plain(format!("the cache expired after {} idle minutes", idle_ms / 60_000))
        } else {
            Explanation::plain(
                "unknown: pi-brief saw no change, so a later extension, the thinking level or the provider",
            )
        };
        Some(explanation)
    }
}
