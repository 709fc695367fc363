//! One Pi session: hands the features' texts to delivery at each hook.

mod branch;
mod dry_run;
mod neighbours;
mod protocol;
mod shared;
mod state;
mod status;
mod stopwatch;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::FutureExt;
use serde_json::{Value, json};
use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio_util::sync::CancellationToken;

pub use branch::Branch;
pub use dry_run::{Conversation, dry_run, held_notes};
pub use protocol::{Call, Flags, Manifest, Opening};
pub use shared::{InSession, Surroundings};

use crate::host::{Effect, Host};
use crate::inspect::CacheLog;
use crate::suggester::Event;
use crate::{commands, gate};
use protocol::Reason;
use state::State;

pub struct Session {
    /// Ends all background work. Touching Pi after the session has ended would kill it.
    cancel: CancellationToken,
    shared: Arc<InSession>,
    state: Arc<Mutex<State>>,
}

impl Session {
    /// Does no I/O, since it runs on Pi's event loop.
    pub fn new(opening: Opening, host: Arc<dyn Host>) -> Self {
        let cancel = CancellationToken::new();
        let state = State::new(opening, host, cancel.clone());
        Self { shared: Arc::clone(&state.session), state: Arc::new(Mutex::new(state)), cancel }
    }

    /// Gives `null` after a panic, or if the session ends first.
    ///
    /// It may be polled on Pi's event loop. The calls between two requests take microseconds, far less than
    /// changing threads would; the others move to a worker by themselves.
    pub async fn handle(self: Arc<Self>, call: Call) -> Value {
        let mut cancel = self.cancel.clone();
        if matches!(call, Call::Shutdown { .. }) {
            std::mem::take(&mut cancel).cancel();
        }
        let ends_hold = matches!(call, Call::Run { .. });
        let work = cancel.run_until_cancelled(async {
            self.prepare(&call).await;
            let state = Arc::clone(&self.state).lock_owned().await;
            let needs_worker = needs_worker(&call, &state);
            let work = cancel.clone().run_until_cancelled_owned(Arc::clone(&self).dispatch(call, state));
            if needs_worker { tokio::spawn(work).await.ok()? } else { work.await }
        });
        let result = AssertUnwindSafe(work).catch_unwind().await;
        if ends_hold {
            self.shared.notices.release();
        }
        result.ok().flatten().flatten().unwrap_or_default()
    }

    /// What must not wait for the lock, which a request that waits for its verdict holds.
    async fn prepare(&self, call: &Call) {
        match call {
            Call::Abort {} => self.shared.router.abort(),
            Call::Tool { call } if call.may_be_held() => self.await_verdict().await,
            _ => {}
        }
    }

    async fn dispatch(self: Arc<Self>, call: Call, mut state: OwnedMutexGuard<State>) -> Value {
        match call {
            Call::Abort {} => {}
            Call::Suggest { situation, event } => {
                let context = state.command_context(situation);
                drop(state);
                self.shared.suggester.handle(&context, event).await;
            }
            Call::Tool { call } => return json!(state.judge(&call)),
            Call::Settled { aborted } => state.end_run(aborted),
            Call::Start { situation, entries, reason } => {
                static HAS_STARTED: AtomicBool = AtomicBool::new(false);
                let likely =
                    if HAS_STARTED.swap(true, Ordering::Relaxed) { Reason::Reload } else { Reason::Startup };
                state.start(situation, entries, reason.unwrap_or(likely)).await;
                tokio::spawn(async move { state.start_commands() });
            }
            Call::Opened {} => {
                let loaded = state.loaded();
                let session = Arc::clone(&self);
                tokio::spawn(self.cancel.clone().run_until_cancelled_owned(async move {
                    loaded.await;
                    session.state.lock().await.finish_start().await;
                }));
            }
            Call::Typing { situation } => state.start_slow_commands(situation),
            Call::Move { entries } => {
                self.shared.cache.lock().rewritten_by = Some("a move to another point of the tree");
                state.move_to(entries).await;
            }
            Call::Compacted {} => self.shared.cache.lock().rewritten_by = Some("compaction"),
            Call::Usage { reply } => CacheLog::record(&self.shared, reply, state.model()).await,
            Call::Refresh { situation } => state.refresh(situation).await,
            Call::Replied { is_accepted } => state.check_delivery(is_accepted).await,
            Call::Run { situation, shell, registries, prompt, skills } => {
                self.shared.router.set_skills(skills);
                return json!(state.begin_run(situation, shell, &registries, &prompt).await);
            }
            Call::Request { situation, registries, prompt, outline, prompts } => {
                let outline = std::mem::take(&mut state.outline).followed_by(outline);
                let plan = state.plan_request(situation, &registries, &prompt, &outline, &prompts).await;
                state.outline = outline;
                return json!(plan);
            }
            Call::Payload { end } => return json!(state.delivery.payload_edits(end.as_ref())),
            Call::Command { situation, name, text, registries, skills } => {
                state.finish_start().await;
                *self.shared.surroundings.lock() =
                    Surroundings { registries, skills, active_tools: situation.active_tools.clone() };
                let context = state.command_context(situation);
                drop(state);
                commands::run_slash(&name, &text, &context).await;
            }
            Call::Complete { situation, name, text } => {
                return json!(commands::complete(&name, &text, &state.command_context(situation)));
            }
            Call::Shutdown { reason } => state.shut_down(reason).await,
        }
        Value::Null
    }

    async fn await_verdict(&self) {
        let (router, host) = (&self.shared.router, self.shared.notices.host());
        if router.is_waiting() {
            host.tell(Effect::SetWorking { text: Some("Checking which workflow applies…".into()) });
            router.wait(gate::PATIENCE).await;
            host.tell(Effect::SetWorking { text: None });
        }
    }
}

/// Whether the call loads users' files or starts their commands while Pi is in use.
fn needs_worker(call: &Call, state: &State) -> bool {
    match call {
        Call::Move { .. } | Call::Refresh { .. } | Call::Run { .. } | Call::Typing { .. } => true,
        // Pi waits for these as it opens a session, and would spend ten times as long on one more frame.
        Call::Start { .. } | Call::Opened {} | Call::Suggest { event: Event::Opened, .. } => false,
        Call::Suggest { .. } | Call::Command { .. } | Call::Complete { .. } => true,
        Call::Request { prompts, .. } => state.request_needs_worker(prompts),
        Call::Replied { .. } | Call::Usage { .. } | Call::Compacted {} | Call::Tool { .. } => false,
        Call::Abort {} | Call::Settled { .. } | Call::Payload { .. } | Call::Shutdown { .. } => false,
    }
}
