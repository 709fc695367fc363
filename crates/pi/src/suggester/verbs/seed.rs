//! `reseed` and `seed-trace`.

use std::fmt;
use std::sync::Arc;

use base::error::{Error, Result};
use base::text::serde_name;
use base::wording::plain_value;
use serde::Serialize;
use serde_json::Value;

use super::invocation::Invocation;
use crate::suggester::log::Log;
use crate::suggester::seed::ReseedReason;

const MOST_TRACE_EVENTS: usize = 80;

#[derive(Serialize)]
pub struct ReseedQueued;

/// Lines of the log, oldest first.
#[derive(Serialize)]
pub struct SeedTrace(Vec<Value>);

pub fn reseed(invocation: &Invocation) -> Result<ReseedQueued> {
    let setup = invocation.setup_for_model_calls()?;
    if !setup.config.reseed.enabled {
        return Err(Error::Unavailable(
            "summaries are switched off; `config set reseed.enabled true` allows them".into(),
        ));
    }
    invocation.suggester.seeder.request(Arc::new(setup), Some(ReseedReason::Manual));
    Ok(ReseedQueued)
}

/// Of the seeder's newest `limit` events, those of its last run.
pub fn trace(invocation: &Invocation, limit: usize) -> SeedTrace {
    let mut events = Log::new(&invocation.paths, &invocation.config()).events();
    events.retain(|event| event["message"].as_str().is_some_and(|message| message.starts_with("seeder.")));
    let last_run = events.last().map(|event| event["meta"]["runId"].clone()).unwrap_or_default();
    events.reverse();
    events.truncate(limit);
    events.retain(|event| event["meta"]["runId"] == last_run);
    events.truncate(MOST_TRACE_EVENTS);
    events.reverse();
    SeedTrace(events)
}

impl fmt::Display for ReseedQueued {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "A reseed is queued.")
    }
}

impl fmt::Display for SeedTrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return write!(f, "The seeder has not run here.");
        }
        for event in &self.0 {
            writeln!(
                f,
                "{} {} {}",
                serde_name(&event["at"]),
                serde_name(&event["message"]),
                plain_value(&event["meta"])
            )?;
        }
        Ok(())
    }
}
