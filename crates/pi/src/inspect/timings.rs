//! `/brief timings`.

use base::brief::Timing;
use serde_json::json;

use base::report::{Report, Table};

pub fn timings(timings: Vec<Timing>) -> Report {
    let row = |timing: &Timing| {
        let ran = timing.ran_ms.map_or(String::new(), |ms| format!("{ms:.1} ms"));
        [
            format!("{:.2} ms", timing.added_ms),
            ran,
            format!("{}{}", if timing.is_command { "  " } else { "" }, timing.name),
        ]
    };
    let total =
        timings.iter().filter(|timing| !timing.is_command).fold(0.0, |sum, timing| sum + timing.added_ms);
    let table = Table::new(["ADDED", "RAN FOR", "FEATURE OR COMMAND"], timings.iter().map(row));
    let text = match timings.is_empty() {
        true => "No request has been sent since this session was opened.".to_owned(),
        false => {
            format!("pi-brief added {total:.2} ms to the last request. Commands run side by side.\n\n{table}")
        }
    };
    Report::new(text, json!({ "view": "timings", "totalMs": total, "timings": timings }))
}
