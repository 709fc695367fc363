//! `pi-brief audit`: what cache misses cost in any Pi session files, and why, as far as they show it.

mod branch;
mod line;
mod report;
mod scan;

use std::path::PathBuf;

use base::Context;
use base::error::{Location, Result};
use base::feature::Declaration;

use crate::session_files::{find, read_all};
use report::{AuditReport, Tally};
use scan::scan;

pub fn audit(given: Option<PathBuf>, features: &[Declaration], context: &Context) -> Result<AuditReport> {
    let files = find(given.as_slice(), &context.workspace)?;
    let mut tally = Tally::default();
    read_all(
        &files,
        &*context.ui,
        |file, progress| scan(file, features, progress).unwrap_or_default(),
        |scan| tally.add(scan),
    );
    let report = tally.finish();
    if let Some(path) = given.filter(|path| path.is_file() && report.sessions == 0) {
        return Err(Location::file(path).problem("this is not a Pi session file").into());
    }
    Ok(report)
}
