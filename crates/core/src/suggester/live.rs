//! The suggester in a TUI session. All of its work runs in the background, and any input ends it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::activation::{Activation, Settings};
use super::config::{AcceptKey, Config, DisplayMode, LogLevel, SESSION_DEFAULT};
use super::history::{self, History};
use super::layout::Layout;
use super::log::Log;
use super::meter::{Failure, Ledger, Meter, Totals};
use super::predict::Prediction;
use super::seed::{self, Seed};
use super::steering::{Steer, normalise};
use super::turn::{Limits, Turn};
use super::{FEATURE, free, import, prompt};
use crate::commands::{Context, approval};
use crate::host::{Effect, Level, Mode, Question};
use crate::session::InSession;
use crate::store::Reader;
use crate::text::{one_line, printable};

/// After this many passed-over suggestions in a row, each further one doubles the turns between calls.
const PATIENCE: usize = 3;
const LONGEST_PAUSE_TURNS: usize = 8;

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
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

/// Everything that the adapter draws.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct View {
    is_on: bool,
    is_ghost: bool,
    /// A call is on its way, so typing has something to cancel.
    is_busy: bool,
    text: Option<String>,
    accept_keys: Vec<AcceptKey>,
    /// Whether the ghost also completes a prefix that the user has typed.
    completes_prefix: bool,
    panel: Vec<String>,
}

#[derive(Default)]
pub struct Suggester {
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
    is_busy: bool,
    text: Option<String>,
    warning: Option<String>,
    runs: usize,
    turns_without_call: usize,
    /// Slash commands are not in the transcript as they were typed.
    typed_commands: HashSet<String>,
}

/// The files as they are now.
pub(super) struct Setup {
    pub context: Context,
    pub session: Arc<InSession>,
    pub settings: Settings,
    pub activation: Activation,
    pub config: Config,
    pub log: Log,
}

impl Setup {
    pub fn new(context: &Context) -> Option<Self> {
        let session = Arc::clone(context.session.as_ref()?);
        let settings = crate::settings::Settings::load(&mut Reader::new(&context.workspace)).suggester;
        let is_ours = session.mode == Mode::Tui && !session.is_yielded(FEATURE);
        let activation = if is_ours { Activation::of(context, &settings) } else { Activation::Off };
        let (layout, mut reader) = (Layout::new(&context.workspace), Reader::new(&context.workspace));
        let config =
            if activation.suggests() { Config::load(&mut reader, &layout) } else { Config::default() };
        let findings = reader.finish();
        let reminders = findings
            .unapproved()
            .filter(|_| !findings.denied)
            .map(|claim| approval::reminder(&context.workspace, claim, true));
        session.notices.problems(
            "suggester files",
            &findings.problems.iter().cloned().chain(reminders).collect::<Vec<_>>(),
        );
        if activation.suggests()
            && let Err(problem) = layout.prepare()
        {
            session.notices.once(Level::Warning, "suggester folder", problem);
        }
        Some(Self {
            log: Log::new(&layout, &config),
            context: context.clone(),
            session,
            settings,
            activation,
            config,
        })
    }

    pub fn meter(&self) -> Meter<'_> {
        Meter { context: &self.context, settings: &self.settings, attempts: &self.session.suggester.attempts }
    }

    pub async fn turn(&self) -> Option<Turn> {
        self.context.host.answer(Question::Turn(Limits::new(&self.config.suggestion))).await
    }

    pub async fn totals(&self) -> Totals {
        Ledger::read(&*self.context.host)
            .await
            .totals
            .plus(History::read(&self.session.branch).imported_usage)
    }

    /// Asks a model, under `config` instead of the active configuration.
    pub async fn predict(
        &self,
        config: &Config,
        turn: &Turn,
        steers: &[Steer],
    ) -> Result<Option<String>, Failure> {
        let seed =
            Seed::load(&mut Reader::new(&self.context.workspace), &Layout::new(&self.context.workspace));
        let suggester = &self.session.suggester;
        let (meter, cache_missed) = (self.meter(), &suggester.cache_missed);
        let reply =
            Prediction { meter, config, seed: seed.as_ref(), steers, turn, log: &self.log, cache_missed }
                .run()
                .await?;
        Ok(self.sanitise(&reply, turn))
    }

    fn sanitise(&self, reply: &str, turn: &Turn) -> Option<String> {
        let inner = self.session.suggester.inner.lock();
        prompt::sanitise(reply, &self.config, |text| {
            inner.typed_commands.contains(text) || turn.prompts.iter().any(|it| it == text)
        })
    }

    pub fn warn(&self, warning: Option<String>) {
        self.session.suggester.inner.lock().warning = warning;
    }

    pub async fn show(&self) {
        let (config, totals) = (
            &self.config.suggestion,
            if self.activation.suggests() { self.totals().await } else { Totals::default() },
        );
        let inner = self.session.suggester.inner.lock();
        let (is_on, is_ghost) = (self.activation.suggests(), config.display_mode == DisplayMode::Ghost);
        let mut panel = Vec::new();
        if let Some(text) = inner.text.as_ref().filter(|_| !is_ghost) {
            panel.extend([format!("✦ {}", printable(text)), "F2 accepts".to_owned()]);
        }
        panel.extend(
            inner
                .warning
                .iter()
                .filter(|_| config.show_panel_status)
                .map(|warning| one_line(&format!("suggester: {warning}"))),
        );
        if config.show_usage_in_panel && totals.combined().calls > 0 {
            let inference = &self.config.inference;
            let session_model =
                self.context.model.as_ref().filter(|_| inference.suggester_model == SESSION_DEFAULT);
            let model = session_model.map_or(inference.suggester_model.clone(), crate::host::Model::name);
            let (suggestions, seeds, thinking) = (
                totals.suggestion_usage.calls,
                totals.seeder_usage.calls,
                json!(inference.suggester_thinking),
            );
            let usage = format!(
                "suggester usage: {} ({suggestions} sugg, {seeds} seed), suggester: {model} • {}",
                totals.combined(),
                thinking.as_str().unwrap_or("")
            );
            panel.push(one_line(&usage));
        }
        let (accept_keys, completes_prefix) =
            (config.ghost_accept_keys.clone(), !config.prefill_only_when_editor_empty);
        let view = View {
            is_on,
            is_ghost,
            is_busy: inner.is_busy,
            text: inner.text.clone(),
            accept_keys,
            completes_prefix,
            panel,
        };
        self.context.host.tell(Effect::Suggest(if is_on { view } else { View::default() }));
    }
}

impl Suggester {
    /// Returns at once, except that opening first tells the adapter whether to draw at all.
    pub async fn handle(&self, context: &Context, event: Event) {
        let (work, shown) = {
            let mut inner = self.inner.lock();
            std::mem::replace(&mut inner.work, context.cancel.child_token()).cancel();
            inner.is_busy = false;
            (inner.work.clone(), inner.text.take())
        };
        let Some(setup) = Setup::new(context).map(Arc::new) else { return };
        match &event {
            Event::Opened if setup.activation == Activation::Unset => {
                let hint = "/suggester on offers your next prompt as ghost text; /suggester on free does so without model calls";
                setup.session.notices.hint(&context.workspace, "suggester", hint);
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
        setup.show().await;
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
            import::run(&setup.session, &Layout::new(&setup.context.workspace)).await;
            let text = setup.session.suggester.suggest(&setup).await;
            {
                let mut inner = setup.session.suggester.inner.lock();
                (inner.text, inner.is_busy) = (text, false);
            }
            setup.show().await;
        }));
    }

    pub(super) fn seeding_stop(&self, context: &Context) -> CancellationToken {
        self.inner.lock().seeding.insert(context.cancel.child_token()).clone()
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
            History::record(&setup.session.branch, history::Event::Steered(steer));
        }
    }

    async fn suggest(&self, setup: &Setup) -> Option<String> {
        let (turn, history) = (setup.turn().await?, History::read(&setup.session.branch));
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
        self.inner.lock().is_busy = true;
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
            &setup.session.branch,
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
