//! One Pi session: hands the features' texts to delivery at each hook.

mod protocol;
mod slash;
mod state;

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

pub use protocol::{Call, Manifest, Opening};

use crate::commands;
use crate::host::Host;
use state::State;

pub struct Session {
    host: Arc<dyn Host>,
    /// Ends all background work. Touching Pi after the session has ended would kill it.
    cancel: CancellationToken,
    state: Mutex<State>,
}

impl Session {
    /// Does no I/O, since it runs on Pi's event loop.
    pub fn new(opening: Opening, host: Arc<dyn Host>) -> Self {
        let cancel = CancellationToken::new();
        Self { state: Mutex::new(State::new(opening, Arc::clone(&host), cancel.clone())), host, cancel }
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
            Call::Start { situation, entries, is_reload } => state.start(situation, &entries, is_reload),
            Call::Move { entries } => state.open_branch(&entries),
            Call::Run { situation, shell, registries, prompt } => {
                return json!(state.begin_run(situation, shell, &registries, &prompt).await);
            }
            Call::Request { situation, registries, prompt, outline } => {
                return json!(state.plan_request(situation, &registries, &prompt, &outline).await);
            }
            Call::Payload { shape } => return json!(state.delivery.payload_edit(shape.as_ref())),
            Call::Command { situation, name, text } => {
                let context = state.command_context(situation);
                // A command may wait for the user while a run goes on.
                drop(state);
                slash::run(&name, &text, &context, &*self.host).await;
            }
            Call::Complete { name, text } => return json!(commands::complete(&name, &text)),
            Call::Shutdown { continues } => state.shut_down(continues).await,
        }
        Value::Null
    }
}
