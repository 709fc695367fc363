//! The Node binding: JSON in, JSON out. `extension/native.ts` declares its types.

mod host;

use std::sync::Arc;

use napi::bindgen_prelude::*;
use napi_derive::napi;
use pi_brief_core::{session, ui};
use serde::de::DeserializeOwned;

use host::{Callback, JsHost};

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Error::from_reason(error.to_string()))
}

fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::from_reason(error.to_string()))
}

#[napi(catch_unwind)]
pub fn manifest() -> Result<String> {
    host::report_panics();
    to_json(&session::Manifest::default())
}

#[napi]
pub struct Filter(ui::Filter);

#[napi]
impl Filter {
    #[napi(constructor, catch_unwind)]
    pub fn new(choices: String) -> Result<Self> {
        Ok(Self(ui::Filter::new(&from_json::<Vec<_>>(&choices)?)))
    }

    #[napi(catch_unwind)]
    pub fn rank(&mut self, query: String) -> Uint32Array {
        self.0.rank(&query).into()
    }
}

#[napi]
pub struct Session {
    session: Arc<session::Session>,
    host: Arc<JsHost>,
}

#[napi]
impl Session {
    /// `answer` gets each question, and `null` whenever effects are waiting.
    #[napi(constructor, catch_unwind)]
    pub fn new(opening: String, answer: Callback) -> Result<Self> {
        let host = Arc::new(JsHost::new(answer));
        Ok(Self { session: Arc::new(session::Session::new(from_json(&opening)?, host.clone())), host })
    }

    /// Runs on a worker thread, parsing included.
    #[napi]
    pub async fn call(&self, call: String) -> Result<String> {
        let (session, call) = (Arc::clone(&self.session), from_json(&call)?);
        // A task of its own, so that a panic gives `null` and the hook's one notice.
        to_json(&napi::tokio::spawn(async move { session.handle(call).await }).await.unwrap_or_default())
    }

    #[napi(catch_unwind)]
    pub fn take_effects(&self) -> Result<String> {
        to_json(&self.host.take_effects())
    }
}
