//! Reads one session file into its charges.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;

use base::feature::Declaration;

use crate::bill::{Charge, Entry, Extra, Walk, abridge, charges};
use crate::session_files::{RawLine, read_lines};

pub struct Scan {
    pub path: PathBuf,
    /// Where the session ran. `None` if the file has no session's header.
    pub folder: Option<String>,
    pub damaged_lines: usize,
    pub charges: Vec<Charge>,
    pub extras: Vec<Extra>,
}

pub fn scan(path: &Path, features: &[Declaration], progress: &AtomicU64) -> Scan {
    let mut walk = Walk::new(features);
    let mut short = Vec::new();
    let damaged_lines = read_lines(path, progress, |raw| {
        let bytes = raw.least_bytes();
        let abridged = if let RawLine::Whole(line) = raw { abridge(line, &mut short) } else { None };
        let entry: Entry = match abridged.map(serde_json::from_slice) {
            Some(Ok(entry)) => entry,
            _ => raw.parse()?,
        };
        walk.follow(&entry, bytes);
        Ok(ControlFlow::Continue(()))
    });
    Scan {
        path: path.to_owned(),
        // What could be read of the file still counts.
        damaged_lines: damaged_lines.unwrap_or(1),
        charges: charges(&walk),
        folder: walk.folder,
        extras: walk.extras,
    }
}
