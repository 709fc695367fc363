//! The core's `Host`, as one JavaScript callback and a queue of effects.

use std::sync::Arc;

use napi::Status;
use napi::bindgen_prelude::Promise;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use parking_lot::Mutex;
use pi_brief_core::host::{Answer, Effect, Host, Question};

/// Weak, so that it never keeps Pi's process alive.
pub type Callback = ThreadsafeFunction<Option<String>, Promise<String>, Option<String>, Status, false, true>;

pub struct JsHost {
    callback: Arc<Callback>,
    /// Queued rather than sent, so that the adapter can apply them all before a hook returns.
    effects: Mutex<Vec<Effect>>,
}

impl JsHost {
    pub fn new(callback: Callback) -> Self {
        Self { callback: Arc::new(callback), effects: Mutex::default() }
    }

    pub fn take_effects(&self) -> Vec<Effect> {
        std::mem::take(&mut self.effects.lock())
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
