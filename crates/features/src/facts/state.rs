//! What the facts remember.

use base::Context;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::contributions::Evaluations;
use super::round::Round;
use super::runs::Runs;
use super::writers::Writer;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub(super) round: Round,
    pub(super) clock: Clock,
    pub(super) runs: Runs,
    pub(super) evaluations: Evaluations,
    /// Those that were blocked never end, and stay until the run does.
    pub(super) writers: Vec<Writer>,
}

impl State {
    pub(super) fn open(&mut self, now: Timestamp) {
        self.round.began = now;
        self.clock.advance(now, true);
    }

    pub(super) fn begin_prompt(&mut self, context: &Context) {
        let now = context.now();
        self.round = self.round.next_prompt(now);
        self.runs.begin_prompt(self.round, !context.dialogs().are_available());
        self.clock.advance(now, true);
    }

    /// One that failed may have written something first.
    pub(super) fn end_call(&mut self, id: &str) {
        let ended: Vec<_> = self.writers.extract_if(.., |writer| writer.id == id).collect();
        for writer in &ended {
            self.note_write(writer);
        }
    }

    pub(super) fn note_write(&mut self, writer: &Writer) {
        self.round.writes += 1;
        self.runs.note_write(&writer.hits);
    }

    pub(super) fn begin_step(&mut self, now: Timestamp) {
        self.round = self.round.next_step(now);
        self.clock.advance(now, false);
    }
}
