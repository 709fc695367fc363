//! Adds up the sessions, and draws the result.

use std::collections::BTreeMap;
use std::fmt;

use base::report::Table;
use base::text::serde_name;
use base::wording::counted;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::branch::{Cause, Request};
use super::scan::Scan;
use crate::inspect::chart::{bar, short};

const HIT_RATE_WIDTH: usize = 40;
const SHARE_WIDTH: f64 = 26.0;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditReport {
    pub sessions: usize,
    /// Files that are unreadable, or not Pi sessions.
    skipped_files: usize,
    damaged_lines: usize,
    requests: usize,
    prompt_tokens: f64,
    read_tokens: f64,
    hit_rate: f64,
    spent_dollars: f64,
    lost_dollars: f64,
    /// Costliest first.
    causes: Vec<Loss>,
}

#[derive(Serialize)]
struct Loss {
    cause: Cause,
    misses: usize,
    tokens: f64,
    dollars: f64,
}

#[derive(Default)]
pub struct Tally {
    report: AuditReport,
    losses: BTreeMap<Cause, Loss>,
    /// The identities of the requests counted so far.
    seen: FxHashSet<u64>,
}

impl Tally {
    pub fn add(&mut self, mut scan: Scan) {
        if !scan.is_session && scan.requests.is_empty() {
            self.report.skipped_files += 1;
            return;
        }
        self.report.sessions += 1;
        self.report.damaged_lines += scan.damaged_lines;
        // Only another file can repeat a request.
        scan.requests.retain(|request| !self.seen.contains(&request.identity));
        for request in scan.requests {
            self.add_request(request);
        }
    }

    fn add_request(&mut self, request: Request) {
        self.seen.insert(request.identity);
        self.report.requests += 1;
        self.report.prompt_tokens += request.prompt_tokens;
        self.report.read_tokens += request.read_tokens;
        self.report.spent_dollars += request.dollars;
        let Some(miss) = request.miss else { return };
        let cause = request.likely_cause;
        let loss = self.losses.entry(cause).or_insert(Loss { cause, misses: 0, tokens: 0.0, dollars: 0.0 });
        loss.misses += 1;
        loss.tokens += miss.tokens;
        loss.dollars += miss.dollars;
        self.report.lost_dollars += miss.dollars;
    }

    pub fn finish(self) -> AuditReport {
        let mut report = self.report;
        report.hit_rate = report.read_tokens / report.prompt_tokens.max(1.0);
        report.causes = self.losses.into_values().collect();
        report.causes.sort_by(|a, b| b.dollars.total_cmp(&a.dollars).then(b.tokens.total_cmp(&a.tokens)));
        report
    }
}

impl AuditReport {
    /// Sessions without prices are weighed by tokens.
    fn weight(&self, loss: &Loss) -> f64 {
        if self.lost_dollars > 0.0 { loss.dollars } else { loss.tokens }
    }

    fn row(&self, loss: &Loss, costliest: &Loss) -> [String; 5] {
        let share = self.weight(loss) / self.weight(costliest);
        [
            serde_name(loss.cause).replace('-', " "),
            loss.misses.to_string(),
            short(loss.tokens),
            format!("${:.2}", loss.dollars),
            "█".repeat((share * SHARE_WIDTH).ceil() as usize),
        ]
    }
}

impl fmt::Display for AuditReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &Self { sessions, requests, prompt_tokens, read_tokens, damaged_lines, skipped_files, .. } = self;
        let sessions = counted(sessions, "session");
        let requests = counted(requests, "request");
        writeln!(f, "{sessions}, {requests}, {} prompt tokens", short(prompt_tokens))?;
        let chart = bar(&[('█', read_tokens), ('░', prompt_tokens - read_tokens)], HIT_RATE_WIDTH);
        writeln!(f, "hit rate {:.1}% {chart}", self.hit_rate * 100.0)?;
        writeln!(f, "lost to misses: ${:.2} of ${:.2} spent", self.lost_dollars, self.spent_dollars)?;
        if let Some(costliest) = self.causes.first() {
            let rows = self.causes.iter().map(|loss| self.row(loss, costliest));
            write!(f, "\n{}", Table::new(["CAUSE", "MISSES", "TOKENS", "LOST", "SHARE"], rows))?;
        }
        if damaged_lines + skipped_files > 0 {
            let lines = counted(damaged_lines, "damaged line");
            write!(f, "\nskipped: {lines}, {}", counted(skipped_files, "other file"))?;
        }
        Ok(())
    }
}
