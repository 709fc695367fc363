//! One Pi session: hands the features' texts to delivery at each hook.

mod branch;
mod protocol;
mod state;
mod status;

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

pub use branch::Branch;
pub use protocol::{Call, Flags, Manifest, Opening};

use crate::commands;
use crate::delivery::Trace;
use crate::gate;
use crate::host::{Effect, Host, Level, Mode};
use crate::notices::Notices;
use crate::profiles::LastRun;
use crate::routing::Router;
use crate::suggester::Suggester;
use state::State;
use status::Status;

/// What hooks and commands share. A command may wait for the user while a run goes on.
pub struct InSession {
    pub id: String,
    pub mode: Mode,
    pub flags: Flags,
    pub branch: Branch,
    pub(crate) notices: Arc<Notices>,
    pub(crate) trace: parking_lot::Mutex<Option<Arc<Trace>>>,
    pub(crate) profile_run: parking_lot::Mutex<Option<LastRun>>,
    pub(crate) router: Router,
    pub(crate) suggester: Suggester,
    status: parking_lot::Mutex<Status>,
    /// Features whose original is loaded too, and keeps its job.
    yielded: parking_lot::Mutex<Vec<&'static str>>,
}

impl InSession {
    fn new(id: String, mode: Mode, flags: Flags, host: &Arc<dyn Host>) -> Self {
        let (trace, profile_run, router, suggester, status, yielded) = Default::default();
        let (branch, notices) = (Branch::new(Arc::clone(host)), Arc::new(Notices::new(Arc::clone(host))));
        Self { id, mode, flags, branch, notices, trace, profile_run, router, suggester, status, yielded }
    }

    pub(crate) fn set_status(&self, key: &'static str, text: Option<String>, notable: bool) {
        self.status.lock().set(self.notices.host(), self.mode, key, text, notable);
    }

    pub(crate) fn is_yielded(&self, feature: &str) -> bool {
        self.yielded.lock().contains(&feature)
    }

    fn yield_to(&self, original: &str, feature: &'static str, sign: &str) {
        if !self.is_yielded(feature) {
            self.yielded.lock().push(feature);
            let text = format!(
                "another extension, probably {original}, {sign}, so it keeps that job. Remove it to use pi-brief's {feature}"
            );
            self.notices.once(Level::Warning, original, text);
        }
    }
}

pub struct Session {
    /// Ends all background work. Touching Pi after the session has ended would kill it.
    cancel: CancellationToken,
    shared: Arc<InSession>,
    state: Mutex<State>,
}

impl Session {
    /// Does no I/O, since it runs on Pi's event loop.
    pub fn new(opening: Opening, host: Arc<dyn Host>) -> Self {
        let cancel = CancellationToken::new();
        let state = State::new(opening, host, cancel.clone());
        Self { shared: Arc::clone(&state.session), state: Mutex::new(state), cancel }
    }

    /// Gives `null` if the session ends first.
    pub async fn handle(&self, call: Call) -> Value {
        if matches!(call, Call::Shutdown { .. }) {
            self.cancel.cancel();
            return self.dispatch(call).await;
        }
        self.cancel.run_until_cancelled(self.dispatch(call)).await.unwrap_or_default()
    }

    async fn dispatch(&self, call: Call) -> Value {
        // Neither may wait for the lock, which a request that waits for its verdict holds.
        match &call {
            Call::Abort {} => self.shared.router.abort(),
            Call::Tool { call } if call.may_be_held() => self.await_verdict().await,
            _ => {}
        }
        let mut state = self.state.lock().await;
        match call {
            Call::Abort {} => {}
            Call::Suggest { situation, event } => {
                let context = state.command_context(situation);
                drop(state);
                self.shared.suggester.handle(&context, event).await;
            }
            Call::Tool { call } => return json!(state.judge(&call)),
            Call::Settled { aborted } => state.end_run(aborted),
            Call::Start { situation, entries, reason } => state.start(situation, entries, reason).await,
            Call::Move { entries } => state.open_branch(entries),
            Call::Refresh { situation } => state.refresh(situation).await,
            Call::Replied {} => state.check_delivery().await,
            Call::Run { situation, shell, registries, prompt, skills } => {
                self.shared.router.set_skills(skills);
                return json!(state.begin_run(situation, shell, &registries, &prompt).await);
            }
            Call::Request { situation, registries, prompt, outline, prompts } => {
                return json!(state.plan_request(situation, &registries, &prompt, &outline, &prompts).await);
            }
            Call::Payload { shape } => return json!(state.delivery.payload_edit(shape.as_ref())),
            Call::Command { situation, name, text } => {
                let context = state.command_context(situation);
                drop(state);
                commands::run_slash(&name, &text, &context).await;
            }
            Call::Complete { situation, name, text } => {
                return json!(commands::complete(&name, &text, &state.command_context(situation)));
            }
            Call::Shutdown { continues } => state.shut_down(continues).await,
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
