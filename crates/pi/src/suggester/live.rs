//! The suggester in a TUI session. All of its work runs in the background, and any input ends it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base::Context;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::activation::{Activation, NAME};
use super::config::Reseed;
use super::history::{History, HistoryEntry};
use super::import;
use super::seeder::SeederQueue;
use super::setup::Setup;
use super::spending::Totals;
use super::state::SharedState;
use super::steering::Steer;
use super::suggest::{Backoff, suggest};
use crate::link::Link;

const HINT: &str = "`/suggester on` offers your next prompt; `on free` calls no model";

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
    pub(super) shared: Arc<SharedState>,
    pub(super) seeder: Arc<SeederQueue>,
    /// Ends the work on the current suggestion.
    work: Mutex<CancellationToken>,
    backoff: Backoff,
    runs: AtomicUsize,
}

impl Suggester {
    pub fn new(link: Arc<dyn Link>, session_id: Option<String>) -> Self {
        Self {
            shared: Arc::new(SharedState::new(link, session_id)),
            seeder: Arc::default(),
            work: Mutex::default(),
            backoff: Backoff::default(),
            runs: AtomicUsize::default(),
        }
    }

    /// Returns at once, except that opening first tells the adapter whether to draw at all.
    pub async fn handle(self: &Arc<Self>, context: &Context, event: Event) {
        let work = self.restart_work(context);
        let withdrawn = self.withdraw_suggestion();
        let setup = Arc::new(Setup::load(&self.shared, context));
        if setup.activation != Activation::On {
            self.seeder.stop();
        }
        match event {
            Event::Opened => {
                if setup.activation == Activation::Unset {
                    context.notices.hint(&context.workspace, NAME, HINT);
                }
                // Start-up waits for this, so the usage comes with the suggestion.
                setup.draw_with(Totals::default());
                if setup.config.reseed.check_on_session_start {
                    self.check_seed(&setup);
                }
                self.start_suggesting(setup, work);
            }
            Event::Settled => {
                setup.draw().await;
                if setup.activation.suggests() && self.count_run(&setup.config.reseed) {
                    self.check_seed(&setup);
                }
                self.start_suggesting(setup, work);
            }
            Event::Interrupted => setup.draw().await,
            Event::Sent { text, was_seen } => {
                if setup.activation.suggests() {
                    let seen = if was_seen { withdrawn } else { None };
                    observe_prompt(&setup, &text, seen.as_deref());
                }
                setup.draw().await;
            }
        }
    }

    fn restart_work(&self, context: &Context) -> CancellationToken {
        let mut work = self.work.lock();
        work.cancel();
        *work = context.background.token().child_token();
        work.clone()
    }

    fn withdraw_suggestion(&self) -> Option<String> {
        let mut shown = self.shared.shown.lock();
        shown.is_busy = false;
        shown.text.take()
    }

    /// Says whether the seed is due for a check.
    fn count_run(&self, reseed: &Reseed) -> bool {
        let runs = self.runs.fetch_add(1, Ordering::Relaxed) + 1;
        // No count is a multiple of the interval 0, which means never.
        reseed.check_after_every_turn && runs.is_multiple_of(reseed.turn_check_interval)
    }

    fn check_seed(&self, setup: &Arc<Setup>) {
        if setup.config.reseed.enabled && setup.activation == Activation::On {
            self.seeder.request(Arc::clone(setup), None);
        }
    }

    fn start_suggesting(self: &Arc<Self>, setup: Arc<Setup>, work: CancellationToken) {
        if !setup.activation.suggests() {
            return;
        }
        let suggester = Arc::clone(self);
        tokio::spawn(work.run_until_cancelled_owned(async move {
            import::run(&setup).await;
            let text = suggest(&setup, &suggester.backoff).await;
            {
                let mut shown = setup.shared.shown.lock();
                shown.text = text;
                shown.is_busy = false;
            }
            setup.draw().await;
        }));
    }
}

fn observe_prompt(setup: &Setup, text: &str, seen: Option<&str>) {
    if text.starts_with('/') {
        setup.shared.typed_commands.lock().insert(text.trim().to_owned());
    }
    if let Some(suggested) = seen
        && !text.trim().is_empty()
    {
        let steer = Steer::new(suggested, text, setup.config.steering.accepted_threshold.0);
        let meta = json!({ "classification": steer.classification, "similarity": steer.similarity });
        setup.log.info("steering.recorded", meta);
        History::record(&setup.context.branch, HistoryEntry::Steered(steer));
    }
}
