//! `/brief cache`: each request's use of the cache, and the cause of each miss.

use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::cause::{Change, Explanation};
use super::chart::{bar, short};
use super::miss::{CACHE_LIFE_MS, Expectation, Miss};
use crate::driver::Driver;
use crate::link::{Link, Question};
use crate::side_call::Usage;
use base::model::Model;
use base::report::Report;
use engine::trace::Trace;
use parking_lot::Mutex;

const MOST_REQUESTS: usize = 500;
const MOST_ROWS: usize = 40;
const BAR_WIDTH: f64 = 36.0;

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

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    number: usize,
    read: f64,
    written: f64,
    uncached: f64,
    miss: Option<Miss>,
    lost_continuation: bool,
    #[serde(flatten)]
    explanation: Option<Explanation>,
}

impl Request {
    fn tokens(&self) -> f64 {
        self.read + self.written + self.uncached
    }
}

#[derive(Default)]
pub struct CacheLog {
    requests: VecDeque<Request>,
    expectation: Expectation,
    /// The last request's model, time and trace.
    last: Option<(String, i64, Arc<Trace>)>,
    /// What has rewritten the conversation since.
    pub rewritten_by: Option<&'static str>,
}

impl CacheLog {
    /// The prompt's size as the provider reported it.
    pub fn last_tokens(&self) -> Option<f64> {
        self.requests.back().map(Request::tokens)
    }

    /// Payloads are compared in full only after a miss.
    pub async fn record(
        cache: &Mutex<Self>,
        driver: &Driver,
        link: &dyn Link,
        reply: Replied,
        model: Option<&Model>,
    ) {
        if reply.usage.prompt_tokens() == 0.0 {
            return;
        }
        let (name, trace) =
            (format!("{}/{}", reply.provider, reply.model), driver.last_trace().unwrap_or_default());
        let (miss, last, rewritten_by) = {
            let mut log = cache.lock();
            let last = log.last.replace((name.clone(), reply.timestamp, Arc::clone(&trace)));
            (log.expectation.observe(&reply.usage), last, log.rewritten_by.take())
        };
        let continues = model.is_some_and(Model::continues_threads);
        let question =
            Question::ComparePayloads { in_full: miss.is_some(), needed: miss.is_some() || continues };
        let change: Option<Change> = link.answer(question).await;
        let lost_continuation = continues && change.is_some();
        let explanation = last.filter(|_| miss.is_some() || lost_continuation).map(|(last_name, last_at, last_trace)| {
            let idle = reply.timestamp - last_at;
            match (rewritten_by, change) {
                _ if last_name != name => Explanation::plain(format!("the model changed from {last_name} to {name}")),
                (Some(event), _) => Explanation::plain(event),
                (_, Some(change)) => change.explain([&last_trace, &trace], &driver.own_sections()),
                _ if idle > CACHE_LIFE_MS => Explanation::plain(format!("the cache expired after {} idle minutes", idle / 60_000)),
                _ => Explanation::plain("unknown: pi-brief saw no change, so a later extension, the thinking level or the provider"),
            }
        });
        let mut log = cache.lock();
        let (number, Usage { input, cache_read, cache_write, .. }) =
            (log.requests.back().map_or(1, |last| last.number + 1), reply.usage);
        if log.requests.len() == MOST_REQUESTS {
            log.requests.pop_front();
        }
        log.requests.push_back(Request {
            number,
            read: cache_read,
            written: cache_write,
            uncached: input,
            miss,
            lost_continuation,
            explanation,
        });
    }
}

pub fn cache(log: &CacheLog) -> Report {
    let mut requests: Vec<Request> = log.requests.iter().cloned().collect();
    let (largest, all) = (
        requests.iter().map(Request::tokens).fold(1.0, f64::max),
        requests.iter().map(Request::tokens).sum::<f64>(),
    );
    let lost = requests.iter().filter_map(|request| request.miss).fold(0.0, |sum, miss| sum + miss.dollars);
    let hit_rate = requests.iter().fold(0.0, |sum, request| sum + request.read) / all.max(1.0);
    let mut text = format!(
        "{} request(s) since opening: {:.0}% read from the cache, ${lost:.3} lost\n\n{:<42}█ read ▒ write ░ neither",
        requests.len(),
        hit_rate * 100.0,
        "tokens as the provider reported them"
    );
    let recent = requests.len().saturating_sub(MOST_ROWS);
    for (_, request) in requests
        .iter()
        .enumerate()
        .filter(|(index, request)| *index >= recent || request.explanation.is_some())
    {
        let Request { number, read, written, uncached, miss, lost_continuation, explanation } = request;
        let chart = bar(
            &[('█', *read), ('▒', *written), ('░', *uncached)],
            (request.tokens() / largest * BAR_WIDTH).ceil() as usize,
        );
        let _ = write!(
            text,
            "\n{number:>4} {chart:<36} {:>6} {:>7} {:>9}",
            short(*read),
            short(*written),
            short(*uncached)
        );
        if let Some(Explanation { cause, diff, .. }) = explanation {
            let cost = miss.map(|miss| format!("missed {} tokens, ${:.3}", short(miss.tokens), miss.dollars));
            let effects: Vec<_> = cost
                .into_iter()
                .chain(lost_continuation.then(|| "lost the thread continuation".to_owned()))
                .collect();
            let _ = write!(text, "\n     {}:\n     {cause}", effects.join(", and "));
            text.extend(diff.iter().map(|[before, after]| format!("\n       - {before}\n       + {after}")));
        }
    }
    requests
        .iter_mut()
        .filter_map(|request| request.explanation.as_mut())
        .filter(|it| it.is_private)
        .for_each(|it| it.diff = None);
    Report::new(
        text,
        json!({ "view": "cache", "hitRate": hit_rate, "lostDollars": lost, "requests": requests }),
    )
}
