use tokio::time::Instant;

use super::item::Refresh;

/// One request's turn at gathering values. The default is the session's start.
#[derive(Debug, Clone, Copy)]
pub struct Round {
    pub prompt: u64,
    request: u64,
    /// Every wait of the round counts from here, so waits overlap instead of adding up.
    pub began: Instant,
    pub begins_prompt: bool,
}

impl Default for Round {
    fn default() -> Self {
        Self { prompt: 0, request: 0, began: Instant::now(), begins_prompt: false }
    }
}

impl Round {
    pub fn next(self, begins_prompt: bool) -> Self {
        Self {
            prompt: self.prompt + u64::from(begins_prompt),
            request: self.request + 1,
            begins_prompt,
            began: Instant::now(),
        }
    }

    /// Whether a value from the `earlier` round has to be worked out again.
    pub fn outdates(self, earlier: Self, refresh: Refresh) -> bool {
        match refresh {
            Refresh::Request => self.request != earlier.request,
            Refresh::Prompt => self.prompt != earlier.prompt,
            Refresh::Session => false,
        }
    }
}
