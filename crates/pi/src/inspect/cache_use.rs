//! Each request of the branch, as the session's entries bill it and as we saw it leave.

use serde::{Deserialize, Serialize};

use super::cache_log::{CacheLog, Comparison};
use super::cause::Explanation;
use super::inspector::Inspector;
use crate::bill::{Cause, Charge, Miss, Totals, Walk, charges};
use crate::link::Question;

const NO_CHANGE: &str =
    "unknown: pi-brief saw no change, so a later extension made one, or the provider lost the cache";

/// All of a session's entries, on every branch.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct BilledEntries {
    /// JSON lines as in its file. Messages after the first reply lack their content.
    lines: String,
    leaf_id: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CacheUse {
    /// Counted along the branch.
    pub number: usize,
    /// Its number in `/brief`, if it was made since the session was opened.
    pub request: Option<usize>,
    pub read: f64,
    pub written: f64,
    pub uncached: f64,
    pub miss: Option<Miss>,
    pub lost_continuation: bool,
    #[serde(flatten)]
    pub explanation: Option<Explanation>,
}

#[derive(Default)]
pub struct Account {
    pub requests: Vec<CacheUse>,
    pub of_branch: Totals,
    pub of_session: Totals,
}

impl Account {
    pub async fn of(inspector: &Inspector) -> Self {
        let entries: BilledEntries = inspector.link.answer(Question::BilledEntries).await.unwrap_or_default();
        let mut walk = Walk::new(inspector.driver.engine.declarations());
        for line in entries.lines.lines() {
            // Another extension may have stored anything.
            if let Ok(entry) = serde_json::from_str(line) {
                walk.follow(&entry, line.len());
            }
        }
        let charges = charges(&walk);
        let mut account = Self::default();
        charges.iter().for_each(|charge| account.of_session.add(charge));
        walk.extras.iter().for_each(|extra| account.of_session.add_extra(extra));

        let log = inspector.cache.lock();
        let branch = entries.leaf_id.map(|leaf_id| walk.branch_to(&leaf_id)).unwrap_or_default();
        for (index, number) in branch.into_iter().zip(1..) {
            account.of_branch.add(&charges[index]);
            account.requests.push(CacheUse::new(number, &charges[index], &log));
        }
        account
    }
}

impl CacheUse {
    fn new(number: usize, charge: &Charge, log: &CacheLog) -> Self {
        let seen = log.observation(charge.began_ms);
        let lost_continuation = seen.is_some_and(|seen| seen.lost_continuation);
        let comparison = seen.map_or(&Comparison::NotMade, |seen| &seen.comparison);
        let explanation = match (&charge.miss, comparison) {
            (Some(miss), _) => Some(explain(miss, comparison)),
            (None, Comparison::Differs(change)) if lost_continuation => Some(change.clone()),
            (None, _) => None,
        };
        Self {
            number,
            request: seen.map(|seen| seen.request),
            read: charge.usage.cache_read,
            written: charge.usage.cache_write,
            uncached: charge.usage.input,
            miss: charge.miss.clone(),
            lost_continuation,
            explanation,
        }
    }

    pub fn tokens(&self) -> f64 {
        self.read + self.written + self.uncached
    }
}

/// What the payloads show is better than what the entries suggest.
fn explain(miss: &Miss, comparison: &Comparison) -> Explanation {
    match (miss.cause, comparison) {
        (Cause::ModelSwitch | Cause::Compaction, _) => Explanation::plain(&miss.explanation),
        (_, Comparison::Differs(change)) => change.clone(),
        (Cause::PromptChangeOrLoss | Cause::HistoryChange | Cause::Unknown, Comparison::Extends) => {
            Explanation::plain(NO_CHANGE)
        }
        _ => Explanation::plain(&miss.explanation),
    }
}
