//! A command's result: one typed value that the TUI, RPC and the CLI all show.

use std::fmt::{self, Display};

use serde::Serialize;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::layout::aligned;
use crate::ports::Level;
use crate::text::{one_line, printable};

#[derive(Debug)]
pub struct Report {
    /// Safe to write to a terminal.
    pub text: String,
    pub json: Value,
    pub level: Level,
}

impl Report {
    pub fn of(result: &(impl Display + Serialize)) -> Self {
        Self::new(result, serde_json::json!(result))
    }

    /// For a result that is only a sentence and the facts in it.
    pub fn new(text: impl Display, json: Value) -> Self {
        Self { text: printable(text.to_string().trim_end()), json, level: Level::Info }
    }

    pub fn at(self, level: Level) -> Self {
        Self { level, ..self }
    }
}

/// Aligned columns under a ruled heading.
pub struct Table<const COLUMNS: usize> {
    heading: [String; COLUMNS],
    rows: Vec<[String; COLUMNS]>,
}

/// The last column is free text, and a rule as long as its longest cell would wrap.
const LONGEST_LAST_RULE: usize = 26;

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn new(heading: [&str; COLUMNS], rows: impl IntoIterator<Item = [String; COLUMNS]>) -> Self {
        let rows = rows.into_iter().map(|row| row.map(|cell| one_line(cell.trim_end()))).collect();
        Self { heading: heading.map(str::to_owned), rows }
    }
}

impl<const COLUMNS: usize> Display for Table<COLUMNS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths: [usize; COLUMNS] = std::array::from_fn(|column| {
            self.rows.iter().map(|row| row[column].width()).fold(self.heading[column].width(), usize::max)
        });
        widths[COLUMNS - 1] = widths[COLUMNS - 1].min(LONGEST_LAST_RULE);
        let rule = widths.map(|width| "-".repeat(width));
        for row in [&self.heading, &rule].into_iter().chain(&self.rows) {
            writeln!(f, "{}", aligned(row.iter().map(String::as_str), &widths))?;
        }
        Ok(())
    }
}
