use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::item::Refresh;

/// One request's turn at gathering values. The default is the session's start.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Round {
    pub prompt: u64,
    request: u64,
    /// How many calls that may have written something have ended.
    pub writes: u64,
    /// Every wait of the round counts from here, so waits overlap instead of adding up.
    pub began: Timestamp,
    pub begins_prompt: bool,
}

impl Round {
    pub fn next_prompt(self, now: Timestamp) -> Self {
        Self { prompt: self.prompt + 1, begins_prompt: true, ..self.next_step(now) }
    }

    pub fn next_step(self, now: Timestamp) -> Self {
        Self { request: self.request + 1, began: now, begins_prompt: false, ..self }
    }

    /// Whether a value from the `earlier` round has to be worked out again.
    pub fn outdates(self, earlier: Self, refresh: Refresh) -> bool {
        match refresh {
            Refresh::Request => self.request != earlier.request,
            Refresh::Prompt => self.prompt != earlier.prompt,
            Refresh::Change => self.writes != earlier.writes,
            Refresh::Write => self.writes != earlier.writes || self.prompt != earlier.prompt,
            Refresh::Session => false,
        }
    }
}
