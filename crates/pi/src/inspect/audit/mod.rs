//! `pi-brief audit`: what was paid in any Pi session files, why, and what would have saved most.

mod report;
mod scan;
mod since;
mod tally;

use std::path::PathBuf;

use base::Context;
use base::error::{Location, Result};
use base::feature::Declaration;

use crate::session_files::{Stretch, find, read_all};

use report::AuditReport;
use scan::{Scanner, parse};
pub use since::Since;
use tally::Tally;

pub fn audit(
    given: &[PathBuf],
    since: Option<Since>,
    features: &[Declaration],
    context: &Context,
) -> Result<AuditReport> {
    let since = since.map(|since| since.time(context.now())).transpose()?;
    let files = find(given, &context.workspace)?;
    let mut tally = Tally::new(since);
    let mut scanner = Scanner::new(features);
    let stretches: Vec<_> = files.iter().cloned().flat_map(Stretch::all_of).collect();
    read_all(&stretches, &*context.ui, parse, |stretch, parsed| {
        if let Some(scan) = scanner.take(stretch, parsed) {
            tally.add(scan);
        }
    });
    let report = tally.finish();
    if let ([path], [file]) = (given, &files[..])
        && file.file_name() == path.file_name()
        && report.skipped_files == 1
    {
        return Err(Location::file(path).problem("this is not a Pi session file").into());
    }
    Ok(report)
}
