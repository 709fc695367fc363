//! `/brief`: the last request's trace, checked against its payload.

use std::fmt;

use serde::Serialize;

use super::Context;
use crate::delivery::{Placed, Presence, Skipped};
use crate::report::Table;

#[derive(Default, Serialize)]
pub struct Sent {
    texts: Vec<(Placed, Presence)>,
    skipped: Vec<Skipped>,
}

pub async fn run(context: &Context) -> Sent {
    let Some(trace) = context.session.as_ref().and_then(|session| session.trace.lock().clone()) else {
        return Sent::default();
    };
    let presences = Presence::of(trace.placed.iter().collect(), &*context.host).await;
    Sent { texts: trace.placed.iter().cloned().zip(presences).collect(), skipped: trace.skipped.clone() }
}

impl fmt::Display for Sent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.texts.is_empty() && self.skipped.is_empty() {
            return f.write_str("Nothing has been sent since this session was opened.");
        }
        let sent = self.texts.iter().map(|(text, status)| {
            [text.name.clone(), status.to_string(), text.place.to_string(), text.origin.source.clone()]
        });
        write!(f, "{}", Table::new(["TEXT", "STATUS", "PLACE", "SOURCE"], sent))?;
        self.skipped.iter().try_for_each(|it| write!(f, "\n{} was left out: {}", it.name, it.origin.reason))
    }
}
