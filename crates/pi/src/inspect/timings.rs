//! `/brief timings`.

use std::fmt;

use base::brief::Timing;
use base::report::Table;
use serde::Serialize;

use super::chart::total;

#[derive(Serialize)]
#[serde(tag = "view", rename = "timings", rename_all = "camelCase")]
pub struct TimingsReport {
    total_ms: f64,
    timings: Vec<Timing>,
}

impl TimingsReport {
    pub fn new(timings: Vec<Timing>) -> Self {
        // A command's time is part of its feature's.
        let of_features = timings.iter().filter(|timing| !timing.is_command);
        Self { total_ms: total(of_features.map(|timing| timing.added_ms)), timings }
    }
}

impl fmt::Display for TimingsReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.timings.is_empty() {
            return f.write_str("No request has been sent since this session was opened.");
        }
        let table = Table::new(["ADDED", "RAN FOR", "FEATURE OR COMMAND"], self.timings.iter().map(row));
        let total = self.total_ms;
        write!(f, "pi-brief added {total:.2} ms to the last request. Commands run side by side.\n\n{table}")
    }
}

fn row(timing: &Timing) -> [String; 3] {
    let ran = timing.ran_ms.map(|ms| format!("{ms:.1} ms")).unwrap_or_default();
    let indent = if timing.is_command { "  " } else { "" };
    [format!("{:.2} ms", timing.added_ms), ran, format!("{indent}{}", timing.name)]
}
