//! The audit's result.

use std::fmt;
use std::path::{Path, PathBuf};

use base::report::Table;
use base::text::excerpt;
use base::wording::counted;
use jiff::Timestamp;
use serde::Serialize;

use crate::bill::{Advice, Loss, Miss, Split};
use crate::inspect::chart::{bar, short};

const HIT_RATE_WIDTH: usize = 40;
const SHARE_WIDTH: f64 = 18.0;
/// Of a session's id: enough for `pi --session` to find it.
const ID_BYTES: usize = 13;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditReport {
    pub since: Option<Timestamp>,
    pub sessions: usize,
    /// Files that are unreadable, or not Pi sessions.
    pub skipped_files: usize,
    pub damaged_lines: usize,
    pub requests: usize,
    pub prompt_tokens: f64,
    pub read_tokens: f64,
    pub hit_rate: f64,
    pub spent_dollars: f64,
    pub lost_dollars: f64,
    pub bill: Split,
    /// Costliest first.
    pub causes: Vec<Loss>,
    pub advice: Vec<Advice>,
    pub costliest_sessions: Vec<CostlySession>,
    pub costliest_misses: Vec<CostlyMiss>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CostlySession {
    pub began: Timestamp,
    pub file: PathBuf,
    pub folder: String,
    pub requests: usize,
    pub spent_dollars: f64,
    pub lost_dollars: f64,
}

#[derive(Serialize)]
pub struct CostlyMiss {
    pub at: Timestamp,
    pub file: PathBuf,
    #[serde(flatten)]
    pub miss: Miss,
    pub inferred: bool,
}

/// Cents would hide the differences within a small bill.
fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.1 { format!("${amount:.3}") } else { format!("${amount:.2}") }
}

fn share(part: f64, largest: f64) -> String {
    "█".repeat((part / largest * SHARE_WIDTH).ceil() as usize)
}

fn local(time: Timestamp) -> String {
    base::time_zone().to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
}

/// Pi names a file by its time and its session's id.
fn short_id(file: &Path) -> String {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    name.split_once("Z_").map_or(&*name, |(_, id)| excerpt(id, ID_BYTES)).to_owned()
}

impl AuditReport {
    fn write_summary(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sessions = counted(self.sessions, "session");
        let requests = counted(self.requests, "request");
        let since = self.since.map(|since| format!(" since {}", local(since))).unwrap_or_default();
        writeln!(f, "{sessions}, {requests}, {} prompt tokens{since}", short(self.prompt_tokens))?;
        let chart =
            bar(&[('█', self.read_tokens), ('░', self.prompt_tokens - self.read_tokens)], HIT_RATE_WIDTH);
        writeln!(f, "hit rate {:.1}% {chart}", self.hit_rate * 100.0)?;
        writeln!(f, "lost to misses: {} of {} spent", dollars(self.lost_dollars), dollars(self.spent_dollars))
    }

    fn write_bill(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.bill.parts();
        let largest = parts[0].1;
        let rows =
            parts.iter().map(|&(name, amount)| [name.to_owned(), dollars(amount), share(amount, largest)]);
        write!(f, "\n{}", Table::new(["SPENT ON", "COST", "SHARE"], rows))
    }

    fn write_causes(&self, f: &mut fmt::Formatter<'_>, costliest: &Loss) -> fmt::Result {
        // Sessions without prices are weighed by tokens.
        let weight = |loss: &Loss| if self.lost_dollars > 0.0 { loss.dollars } else { loss.tokens };
        let row = |loss: &Loss| {
            let label = loss.cause.label().to_owned();
            let share = share(weight(loss), weight(costliest));
            [label, loss.misses.to_string(), short(loss.tokens), dollars(loss.dollars), share]
        };
        write!(
            f,
            "\n{}",
            Table::new(["CAUSE", "MISSES", "TOKENS", "LOST", "SHARE"], self.causes.iter().map(row))
        )
    }

    fn write_costliest(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.costliest_sessions.len() > 1 {
            let row = |it: &CostlySession| {
                let folder = it.folder.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
                [
                    local(it.began),
                    short_id(&it.file),
                    dollars(it.spent_dollars),
                    dollars(it.lost_dollars),
                    folder,
                ]
            };
            let rows = self.costliest_sessions.iter().map(row);
            write!(
                f,
                "\nCostliest sessions\n{}",
                Table::new(["BEGAN", "SESSION", "SPENT", "LOST", "FOLDER"], rows)
            )?;
        }
        if !self.costliest_misses.is_empty() {
            let row = |it: &CostlyMiss| {
                [local(it.at), short_id(&it.file), dollars(it.miss.dollars), it.miss.explanation.clone()]
            };
            let rows = self.costliest_misses.iter().map(row);
            write!(f, "\nCostliest misses\n{}", Table::new(["AT", "SESSION", "LOST", "CAUSE"], rows))?;
        }
        Ok(())
    }
}

impl fmt::Display for AuditReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_summary(f)?;
        if self.spent_dollars > 0.0 {
            self.write_bill(f)?;
        }
        if let Some(costliest) = self.causes.first() {
            self.write_causes(f, costliest)?;
        }
        if !self.advice.is_empty() {
            writeln!(f, "\n{}", Advice::HEADING)?;
        }
        for advice in &self.advice {
            writeln!(f, "{advice}")?;
        }
        self.write_costliest(f)?;
        if self.damaged_lines + self.skipped_files > 0 {
            let lines = counted(self.damaged_lines, "damaged line");
            write!(f, "\nskipped: {lines}, {}", counted(self.skipped_files, "other file"))?;
        }
        Ok(())
    }
}
