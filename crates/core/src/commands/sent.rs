//! `/brief`: the last request's trace, checked against its payload.

use std::fmt;

use serde::Serialize;

use super::Context;
use crate::delivery::{Placed, Skipped};
use crate::host::Question;
use crate::report::Table;

#[derive(Default, Serialize)]
pub struct Sent {
    texts: Vec<(Placed, Option<bool>)>,
    skipped: Vec<Skipped>,
}

pub async fn run(context: &Context) -> Sent {
    let Some((host, trace)) = context.session.as_ref().and_then(|it| Some((&it.host, it.trace.clone()?)))
    else {
        return Sent::default();
    };
    let texts = trace.placed.iter().map(|placed| placed.text.clone()).collect();
    let found: Option<Vec<bool>> = host.answer(Question::FindInPayload { texts }).await;
    let verdicts = (0..).map(|index| found.as_ref()?.get(index).copied());
    Sent { texts: trace.placed.into_iter().zip(verdicts).collect(), skipped: trace.skipped }
}

impl fmt::Display for Sent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.texts.is_empty() && self.skipped.is_empty() {
            return f.write_str("Nothing has been sent since this session was opened.");
        }
        let sent = self.texts.iter().map(|(text, found)| {
            let status =
                found.map_or("unverified", |found| if found { "delivered" } else { "not delivered" });
            [text.name.clone(), status.to_owned(), text.place.to_string(), text.origin.source.clone()]
        });
        write!(f, "{}", Table::new(["TEXT", "STATUS", "PLACE", "SOURCE"], sent))?;
        self.skipped.iter().try_for_each(|it| write!(f, "\n{} was left out: {}", it.name, it.origin.reason))
    }
}
