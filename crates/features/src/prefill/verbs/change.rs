use std::fmt::Display;

use base::Context;
use base::report::Report;
use serde::Serialize;

use crate::choosing::caveat::with_caveat;
use crate::prefill::switches::obstacle;

/// The report of a verb that changes something.
pub fn changed(context: &Context, result: &(impl Display + Serialize)) -> Report {
    with_caveat(Report::of(result), obstacle(context))
}
