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
use crate::host::{Host, Mode};
use crate::notices::Notices;
use crate::profiles::LastRun;
use state::State;

/// What hooks and commands share. A command may wait for the user while a run goes on.
pub struct InSession {
    pub mode: Mode,
    pub flags: Flags,
    pub branch: Branch,
    pub(crate) notices: Arc<Notices>,
    pub(crate) trace: parking_lot::Mutex<Option<Arc<Trace>>>,
    pub(crate) profile_run: parking_lot::Mutex<Option<LastRun>>,
}

pub struct Session {
    /// Ends all background work. Touching Pi after the session has ended would kill it.
    cancel: CancellationToken,
    state: Mutex<State>,
}

impl Session {
    /// Does no I/O, since it runs on Pi's event loop.
    pub fn new(opening: Opening, host: Arc<dyn Host>) -> Self {
        let cancel = CancellationToken::new();
        Self { state: Mutex::new(State::new(opening, host, cancel.clone())), cancel }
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
        let mut state = self.state.lock().await;
        match call {
            Call::Start { situation, entries, reason } => state.start(situation, entries, reason).await,
            Call::Move { entries } => state.open_branch(entries),
            Call::Refresh { situation } => state.refresh(situation).await,
            Call::Replied {} => state.check_delivery().await,
            Call::Run { situation, shell, registries, prompt } => {
                return json!(state.begin_run(situation, shell, &registries, &prompt).await);
            }
            Call::Request { situation, registries, prompt, outline } => {
                return json!(state.plan_request(situation, &registries, &prompt, &outline).await);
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
}
