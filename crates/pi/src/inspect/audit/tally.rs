//! Adds up the sessions.

use jiff::Timestamp;
use rustc_hash::FxHashSet;

use super::report::{AuditReport, CostlyMiss, CostlySession};
use super::scan::Scan;
use crate::bill::Totals;

const MOST_LISTED: usize = 5;

#[derive(Default)]
pub struct Tally {
    since: Option<Timestamp>,
    totals: Totals,
    sessions: usize,
    skipped_files: usize,
    damaged_lines: usize,
    costliest_sessions: Vec<CostlySession>,
    costliest_misses: Vec<CostlyMiss>,
    /// The identities of what has been counted. A fork's file repeats its parent's entries.
    seen: FxHashSet<u64>,
}

impl Tally {
    pub fn new(since: Option<Timestamp>) -> Self {
        Self { since, ..Self::default() }
    }

    pub fn add(&mut self, mut scan: Scan) {
        if scan.folder.is_none() && scan.charges.is_empty() {
            self.skipped_files += 1;
            return;
        }
        let since_ms = self.since.map_or(i64::MIN, Timestamp::as_millisecond);
        // Only another file can repeat an entry.
        scan.charges.retain(|charge| charge.began_ms >= since_ms && !self.seen.contains(&charge.identity));
        scan.extras.retain(|extra| extra.at_ms >= since_ms && !self.seen.contains(&extra.identity));
        let times = scan
            .charges
            .iter()
            .map(|charge| charge.began_ms)
            .chain(scan.extras.iter().map(|extra| extra.at_ms));
        let began_ms = times.min();
        if began_ms.is_some() || self.since.is_none() {
            self.sessions += 1;
            self.damaged_lines += scan.damaged_lines;
        }
        let Some(began_ms) = began_ms else { return };

        let mut session = CostlySession {
            began: time(began_ms),
            file: scan.path,
            folder: scan.folder.unwrap_or_default(),
            requests: scan.charges.len(),
            spent_dollars: 0.0,
            lost_dollars: 0.0,
        };
        for extra in &scan.extras {
            self.seen.insert(extra.identity);
            self.totals.add_extra(extra);
            session.spent_dollars += extra.dollars;
        }
        for charge in scan.charges {
            self.seen.insert(charge.identity);
            self.totals.add(&charge);
            session.spent_dollars += charge.usage.cost.total;
            let Some(miss) = charge.miss else { continue };
            session.lost_dollars += miss.dollars;
            let inferred = miss.cause.is_inferred();
            let costly = CostlyMiss { at: time(charge.began_ms), file: session.file.clone(), miss, inferred };
            rank(&mut self.costliest_misses, costly, |it| (it.miss.dollars, it.miss.tokens));
        }
        rank(&mut self.costliest_sessions, session, |it| (it.spent_dollars, it.requests as f64));
    }

    pub fn finish(self) -> AuditReport {
        let totals = self.totals;
        AuditReport {
            since: self.since,
            sessions: self.sessions,
            skipped_files: self.skipped_files,
            damaged_lines: self.damaged_lines,
            requests: totals.requests,
            prompt_tokens: totals.prompt_tokens,
            read_tokens: totals.read_tokens,
            hit_rate: totals.hit_rate(),
            spent_dollars: totals.spent_dollars,
            lost_dollars: totals.split.misses,
            causes: totals.losses(),
            advice: totals.advice(),
            bill: totals.split,
            costliest_sessions: self.costliest_sessions,
            costliest_misses: self.costliest_misses,
        }
    }
}

fn time(ms: i64) -> Timestamp {
    Timestamp::from_millisecond(ms).unwrap_or_default()
}

/// Keeps the heaviest few, in order. The second weight decides among sessions without prices.
fn rank<T>(list: &mut Vec<T>, item: T, weight: impl Fn(&T) -> (f64, f64)) {
    list.insert(list.partition_point(|other| weight(other) >= weight(&item)), item);
    list.truncate(MOST_LISTED);
}
