//! What every verb works with. It reads the files anew each time, since verbs change them.

use std::sync::Arc;

use base::Context;
use base::error::{Error, Result};
use serde_json::json;

use crate::suggester::activation::{Activation, NAME, SuggesterSettings};
use crate::suggester::config::Config;
use crate::suggester::live::{Event, Suggester};
use crate::suggester::paths::Paths;
use crate::suggester::setup::Setup;
use crate::suggester::variants::Variants;

pub struct Invocation<'a> {
    pub suggester: &'a Arc<Suggester>,
    pub context: &'a Context,
    pub paths: Paths<'a>,
}

impl<'a> Invocation<'a> {
    pub fn new(suggester: &'a Arc<Suggester>, context: &'a Context) -> Self {
        Self { suggester, context, paths: Paths::new(&context.workspace) }
    }

    pub fn config(&self) -> Config {
        Config::load(&mut self.context.reader(), &self.paths)
    }

    pub fn variants(&self) -> Variants {
        Variants::load(&mut self.context.reader(), &self.paths)
    }

    pub fn settings(&self) -> SuggesterSettings {
        self.context.settings().get(NAME)
    }

    pub fn activation(&self, config: &Config) -> Activation {
        let settings = self.context.settings();
        Activation::chosen(self.context, &settings).in_effect(&settings, config)
    }

    pub fn setup_for_model_calls(&self) -> Result<Setup> {
        let setup = Setup::load(&self.suggester.shared, self.context);
        if setup.activation != Activation::On {
            return Err(Error::Unavailable(
                "model calls are made only in the TUI, after /suggester on".into(),
            ));
        }
        Ok(setup)
    }

    /// Starts the suggester anew if `work` changed how it behaves.
    pub async fn applying_changes<T>(&self, work: impl Future<Output = T>) -> T {
        if !self.context.in_session {
            return work.await;
        }
        let behaviour = || {
            let config = self.config();
            json!([self.activation(&config), config])
        };
        let before = behaviour();
        let result = work.await;
        if behaviour() != before {
            self.suggester.handle(self.context, Event::Opened).await;
        }
        result
    }
}
