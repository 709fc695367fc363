//! What the facts remember.

use base::Context;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::contributions::Evaluations;
use super::round::Round;
use super::runs::Runs;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub(super) round: Round,
    pub(super) clock: Clock,
    pub(super) runs: Runs,
    pub(super) evaluations: Evaluations,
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

    pub(super) fn begin_step(&mut self, now: Timestamp) {
        self.round = self.round.next_step(now);
        self.clock.advance(now, false);
    }
}
