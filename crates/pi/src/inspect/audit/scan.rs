//! Reads session files into their charges.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;

use base::feature::Declaration;

use crate::bill::{Charge, Entry, Extra, Walk, abridge, charges};
use crate::session_files::{RawLine, Stretch, read_lines};

/// One stretch of a file.
pub struct Parsed {
    /// Each with the length of its line.
    entries: Vec<(Entry, usize)>,
    damaged_lines: usize,
}

pub fn parse(stretch: &Stretch, progress: &AtomicU64) -> Parsed {
    let mut entries = Vec::new();
    let mut short = Vec::new();
    let damaged_lines = read_lines(stretch, progress, |raw| {
        let bytes = raw.least_bytes();
        let abridged = if let RawLine::Whole(line) = raw { abridge(line, &mut short) } else { None };
        // Checking all of it as text at once is quicker than checking each string.
        let entry = match abridged.and_then(|line| str::from_utf8(line).ok()).map(serde_json::from_str) {
            Some(Ok(entry)) => entry,
            _ => raw.parse()?,
        };
        entries.push((entry, bytes));
        Ok(ControlFlow::Continue(()))
    });
    // What could be read of the file still counts.
    Parsed { entries, damaged_lines: damaged_lines.unwrap_or(1) }
}

/// One whole file.
pub struct Scan {
    pub path: PathBuf,
    /// Where the session ran. `None` if the file has no session's header.
    pub folder: Option<String>,
    pub damaged_lines: usize,
    pub charges: Vec<Charge>,
    pub extras: Vec<Extra>,
}

/// Takes the stretches of all files in order.
pub struct Scanner<'a> {
    features: &'a [Declaration],
    walk: Walk<'a>,
    damaged_lines: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(features: &'a [Declaration]) -> Self {
        Self { features, walk: Walk::new(features), damaged_lines: 0 }
    }

    /// Gives the file that this stretch ends, if any.
    pub fn take(&mut self, stretch: &Stretch, parsed: Parsed) -> Option<Scan> {
        self.damaged_lines += parsed.damaged_lines;
        for (entry, bytes) in &parsed.entries {
            self.walk.follow(entry, *bytes);
        }
        if !stretch.is_last() {
            return None;
        }
        let Self { walk, damaged_lines, .. } = std::mem::replace(self, Self::new(self.features));
        let path = stretch.path.clone();
        Some(Scan { path, damaged_lines, charges: charges(&walk), folder: walk.folder, extras: walk.extras })
    }
}
