//! The suggester in a TUI session. All of its work runs in the background, and any input ends it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::activation::Activation;
use super::config::{Config, LogLevel};
use super::history::{self, History};
use super::layout::Layout;
use super::meter::{Failure, Totals};
use super::predict::Prediction;
use super::seed::{self, Seed};
use super::setup::Setup;
use super::steering::{Steer, normalise};
use super::turn::Turn;
use super::view::Current;
use super::{answer, free, harmless, import};
use crate::link::{Effect, Link, View};
use base::Context;
use base::files::Reader;

/// After this many passed-over suggestions in a row, each further one doubles the turns between calls.
const PATIENCE: usize = 3;
const LONGEST_PAUSE_TURNS: usize = 8;

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Event {
    /// The session or another point of its tree was opened, or the settings changed.
    Opened,
    Settled,
    /// The user began to type, or a run began.
    Interrupted,
    /// The user sent a prompt. `was_seen` says whether the suggestion had been on the screen.
    Sent {
        text: String,
        was_seen: bool,
    },
}

pub struct Suggester {
    pub(super) link: Arc<dyn Link>,
    /// `None` where it never suggests: outside the TUI, and beside the original.
    pub(super) session_id: Option<String>,
    inner: Mutex<Inner>,
    pub(super) attempts: AtomicU32,
    cache_missed: AtomicBool,
    pub(super) seeding: seed::Queue,
}

#[derive(Default)]
struct Inner {
    /// Ends the work on the current suggestion.
    work: CancellationToken,
    /// Ends the seeder's run, which goes on while the user types.
    seeding: Option<CancellationToken>,
    current: Current,
    runs: usize,
    turns_without_call: usize,
    /// Slash commands are not in the transcript as they were typed.
    typed_commands: HashSet<String>,
}

impl Setup {
    /// Asks a model, under `config` instead of the active configuration.
    pub async fn predict(
        &self,
        config: &Config,
        turn: &Turn,
        steers: &[Steer],
    ) -> Result<Option<String>, Failure> {
        let seed =
            Seed::load(&mut Reader::new(&self.context.workspace), &Layout::new(&self.context.workspace));
        let suggester = &self.suggester;
        let (meter, cache_missed) = (self.meter(), &suggester.cache_missed);
        let reply =
            Prediction { meter, config, seed: seed.as_ref(), steers, turn, log: &self.log, cache_missed }
                .run()
                .await?;
        Ok(reply.and_then(|reply| self.sanitise(&reply, turn)))
    }

    fn sanitise(&self, reply: &str, turn: &Turn) -> Option<String> {
        let inner = self.suggester.inner.lock();
        let has_typed =
            |text: &str| inner.typed_commands.contains(text) || turn.prompts.iter().any(|it| it == text);
        let text = answer::clean(reply, &self.config.suggestion, has_typed)?;
        // A model may not do as it was told.
        let approves_hazard = harmless::is_approval(&text) && harmless::mentions_hazard(&turn.reply);
        (!approves_hazard).then_some(text)
    }

    pub fn warn(&self, warning: Option<String>) {
        self.suggester.inner.lock().current.warning = warning;
    }

    pub async fn show(&self) {
        self.show_with(if self.activation.suggests() { self.totals().await } else { Totals::default() });
    }

    fn show_with(&self, totals: Totals) {
        let view = match self.activation.suggests() {
            true => View::new(self, &self.suggester.inner.lock().current, totals),
            false => View::default(),
        };
        self.suggester.link.tell(Effect::Suggest(view));
    }
}

impl Suggester {
    pub fn new(link: Arc<dyn Link>, session_id: Option<String>) -> Self {
        Self {
            link,
            session_id,
            inner: Mutex::default(),
            attempts: AtomicU32::default(),
            cache_missed: AtomicBool::default(),
            seeding: seed::Queue::default(),
        }
    }

    /// Returns at once, except that opening first tells the adapter whether to draw at all.
    pub async fn handle(self: &Arc<Self>, context: &Context, event: Event) {
        let (work, shown) = {
            let mut inner = self.inner.lock();
            std::mem::replace(&mut inner.work, context.background.token().child_token()).cancel();
            inner.current.is_busy = false;
            (inner.work.clone(), inner.current.text.take())
        };
        let setup = Arc::new(Setup::new(self, context));
        match &event {
            Event::Opened if setup.activation == Activation::Unset => {
                let hint = "/suggester on offers your next prompt as ghost text; /suggester on free does so without model calls";
                setup.context.notices.hint(&context.workspace, "suggester", hint);
            }
            Event::Sent { text, was_seen } if setup.activation.suggests() => {
                self.observe(&setup, text, shown.filter(|_| *was_seen))
            }
            _ => {}
        }
        if setup.activation != Activation::On {
            self.seeding.clear();
            self.inner.lock().seeding.take().inspect(|seeding| seeding.cancel());
        }
        match event {
            // Start-up waits for this, so the usage comes with the suggestion.
            Event::Opened => setup.show_with(Totals::default()),
            _ => setup.show().await,
        }
        if !setup.activation.suggests() || matches!(event, Event::Interrupted | Event::Sent { .. }) {
            return;
        }
        let reseed = &setup.config.reseed;
        let checks_seed = match event {
            Event::Opened => reseed.check_on_session_start,
            _ => {
                let mut inner = self.inner.lock();
                inner.runs += 1;
                reseed.check_after_every_turn
                    && reseed.turn_check_interval > 0
                    && inner.runs.is_multiple_of(reseed.turn_check_interval)
            }
        };
        if checks_seed && reseed.enabled && setup.activation == Activation::On {
            self.seeding.request(Arc::clone(&setup), None);
        }
        tokio::spawn(work.run_until_cancelled_owned(async move {
            import::run(&setup, setup.suggester.session_id.as_deref().unwrap_or_default()).await;
            let text = setup.suggester.suggest(&setup).await;
            {
                let mut inner = setup.suggester.inner.lock();
                (inner.current.text, inner.current.is_busy) = (text, false);
            }
            setup.show().await;
        }));
    }

    pub(super) fn seeding_stop(&self, context: &Context) -> CancellationToken {
        self.inner.lock().seeding.insert(context.background.token().child_token()).clone()
    }

    fn observe(&self, setup: &Setup, text: &str, seen: Option<String>) {
        if text.starts_with('/') {
            self.inner.lock().typed_commands.insert(text.trim().to_owned());
        }
        if let Some(suggested) = seen.filter(|_| !text.trim().is_empty()) {
            let steer = Steer::new(&suggested, text, setup.config.steering.accepted_threshold.0);
            setup.log.info(
                "steering.recorded",
                json!({ "classification": steer.classification, "similarity": steer.similarity }),
            );
            History::record(&setup.context.branch, history::Event::Steered(steer));
        }
    }

    async fn suggest(&self, setup: &Setup) -> Option<String> {
        let (turn, history) = (setup.turn().await?, History::read(&setup.context.branch));
        if let Some((_, saved)) = history.last.as_ref().filter(|(turn_id, _)| *turn_id == turn.id) {
            // A session file may come from anyone.
            return setup.sanitise(saved.as_ref()?, &turn);
        }
        setup.log.info("suggestion.turn.received", json!({ "turnId": turn.id, "status": turn.stop_reason }));
        if let Some(text) = free::suggestion(&turn, &setup.config.suggestion) {
            return Some(text.to_owned());
        }
        // After an error that is not transient, such as a bad key, a call would fail too.
        if setup.activation != Activation::On
            || turn.stop_reason == "error"
            || self.is_pausing(history.ignored())
        {
            return None;
        }
        self.inner.lock().current.is_busy = true;
        setup.show().await;
        let predicted = setup.predict(&setup.config, &turn, &history.steers).await;
        setup.warn(predicted.as_ref().err().map(ToString::to_string));
        let text = predicted
            .inspect_err(|failure| {
                setup.log.write(LogLevel::Warn, "suggestion.failed", json!({ "reason": failure.to_string() }))
            })
            .ok()?;
        let just_rejected = history
            .steers
            .last()
            .filter(|steer| !steer.is_accepted())
            .map(|steer| normalise(&steer.suggested_prompt));
        let is_repeat = text.as_deref().map(normalise).is_some_and(|text| Some(text) == just_rejected);
        if is_repeat || text.is_none() {
            setup.log.info(
                if is_repeat { "suggestion.suppressed.repeated_rejected" } else { "suggestion.none" },
                json!({ "turnId": turn.id }),
            );
        }
        let text = text.filter(|_| !is_repeat);
        History::record(
            &setup.context.branch,
            history::Event::Suggested { turn_id: turn.id, text: text.clone() },
        );
        text
    }

    fn is_pausing(&self, ignored: usize) -> bool {
        let pause =
            ignored.checked_sub(PATIENCE).map_or(0, |excess| LONGEST_PAUSE_TURNS.min(1 << excess.min(8)));
        let mut inner = self.inner.lock();
        let is_pausing = inner.turns_without_call < pause;
        inner.turns_without_call = if is_pausing { inner.turns_without_call + 1 } else { 0 };
        is_pausing
    }
}
