//! The core's `Host`, as one JavaScript callback and a queue of effects.

use std::collections::HashSet;
use std::sync::Arc;

use napi::Status;
use napi::bindgen_prelude::Promise;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use parking_lot::Mutex;
use pi_brief_core::host::{Answer, Effect, Host, Level, Question};
use pi_brief_core::report::printable;

/// Weak, so that it never keeps Pi's process alive.
pub type Callback = ThreadsafeFunction<Option<String>, Promise<String>, Option<String>, Status, false, true>;

static PANICS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Turns a panic, also one in background work, into a notice. The default hook would write over the TUI.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| PANICS.lock().push(panic.to_string().replace('\n', " "))));
}

pub struct JsHost {
    callback: Arc<Callback>,
    /// Queued rather than sent, so that the adapter can apply them all before a hook returns.
    effects: Mutex<Vec<Effect>>,
    reported: Mutex<HashSet<String>>,
}

impl JsHost {
    pub fn new(callback: Callback) -> Self {
        Self { callback: Arc::new(callback), effects: Mutex::default(), reported: Mutex::default() }
    }

    pub fn take_effects(&self) -> Vec<Effect> {
        let panics = std::mem::take(&mut *PANICS.lock())
            .into_iter()
            .filter(|panic| self.reported.lock().insert(panic.clone()));
        let text =
            |panic| printable(&format!("pi-brief: internal error, Pi carries on without this step: {panic}"));
        let notices = panics.map(|panic| Effect::Notify { level: Level::Error, text: text(panic) });
        std::mem::take(&mut *self.effects.lock()).into_iter().chain(notices).collect()
    }
}

impl Host for JsHost {
    fn tell(&self, effect: Effect) {
        self.effects.lock().push(effect);
        self.callback.call(None, ThreadsafeFunctionCallMode::NonBlocking);
    }

    fn ask(&self, question: Question) -> Answer {
        let callback = Arc::clone(&self.callback);
        Box::pin(async move {
            let answer =
                callback.call_async_catch(serde_json::to_string(&question).ok()).await.ok()?.await.ok()?;
            serde_json::from_str(&answer).ok()
        })
    }
}
