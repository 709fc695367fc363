//! Reads a rule's front matter with the meaning that its own tool gives it.

mod condition;
mod foreign;
mod own;
mod parsed;

use base::error::Problem;
use base::files::Source;

use super::formats::{Format, OWN};
pub use parsed::Parsed;

/// Ends the message of a fault.
pub const SKIPPED: &str = "; the rule is skipped";

/// A fault never leaves a rule that applies more widely than its author meant.
pub fn parse<'a>(
    source: &'a Source,
    format: &Format,
    warnings: &mut Vec<Problem>,
) -> Result<Parsed<'a>, Problem> {
    let parsed =
        if format.is(&OWN) { own::parse(source, warnings) } else { foreign::parse(source, format, warnings) };
    parsed.map_err(|fault| source.at(fault.line).problem(format_args!("{}{SKIPPED}", fault.cause)))
}
