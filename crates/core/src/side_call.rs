//! Model calls that pi-brief makes beside the conversation. Dropping one cancels it.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::host::{Effect, Host, Question};
use crate::model::Model;

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Ask {
    /// For a chat model. `context` and `options` are Pi's own.
    Chat { context: Value, options: Value },
    /// Repeats the conversation's last request with its reply and one question, to reuse its cache.
    Continue { question: String },
    /// For one of Pi's decision models. `context` is Pi's own.
    Decide { context: Value },
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SideCall {
    pub id: u32,
    /// The `kind` under which Pi records the cost.
    pub purpose: &'static str,
    pub provider: String,
    pub model: String,
    pub ask: Ask,
}

/// The fields of Pi's `AssistantMessage` and `ClassifierResult` that matter here.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reply {
    pub content: Vec<Value>,
    pub answers: Value,
    pub usage: Usage,
    error_message: Option<String>,
    stop_reason: String,
    /// Pi would retry this error.
    is_transient: bool,
}

/// Pi's `Usage`.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    pub cost: Cost,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cost {
    pub input: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    pub total: f64,
}

impl Usage {
    pub fn prompt_tokens(&self) -> f64 {
        self.input + self.cache_read + self.cache_write
    }
}

impl Reply {
    pub fn text(&self) -> String {
        self.content
            .iter()
            .filter(|block| block["type"] == "text")
            .filter_map(|block| block["text"].as_str())
            .collect()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct CallError {
    pub message: String,
    pub is_transient: bool,
}

struct CancelOnDrop<'a>(&'a dyn Host, Option<u32>);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.1 {
            self.0.tell(Effect::CancelCall { id });
        }
    }
}

pub async fn call(
    host: &dyn Host,
    purpose: &'static str,
    model: &Model,
    ask: Ask,
    limit: Duration,
) -> Result<Reply, CallError> {
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    let id = SERIAL.fetch_add(1, Ordering::Relaxed);
    let mut guard = CancelOnDrop(host, Some(id));
    let call = SideCall { id, purpose, provider: model.provider.clone(), model: model.id.clone(), ask };
    let reply = tokio::time::timeout(limit, host.answer::<Reply>(Question::SideCall(call))).await;
    let reply = reply.map_err(|_| CallError {
        message: format!("it took over {} s", limit.as_secs()),
        is_transient: false,
    })?;
    guard.1 = None;
    match reply.ok_or(CallError { message: "the call could not be made".into(), is_transient: false })? {
        Reply { stop_reason, error_message, is_transient, .. }
            if ["error", "aborted"].contains(&stop_reason.as_str()) =>
        {
            Err(CallError {
                message: crate::text::excerpt(&error_message.unwrap_or(stop_reason), 300).to_owned(),
                is_transient,
            })
        }
        reply => Ok(reply),
    }
}

pub fn user_message(text: &str) -> Value {
    serde_json::json!({ "role": "user", "content": [{ "type": "text", "text": text }], "timestamp": 0 })
}

/// A plain text reply, as if from no model in particular.
pub fn assistant_message(text: &str) -> Value {
    let zero = serde_json::json!({ "input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": 0 });
    let mut message = user_message(text);
    let usage = serde_json::json!({ "input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 0, "cost": zero });
    let fields = serde_json::json!({ "role": "assistant", "api": "example", "provider": "example", "model": "example", "stopReason": "stop", "usage": usage });
    crate::store::json::overlay(&mut message, fields);
    message
}

/// The model that the user named for a job, or else the session's, unless that one is local.
pub async fn choose_model(
    host: &dyn Host,
    named: Option<&str>,
    session: Option<&Model>,
) -> Result<Model, String> {
    match (named, session) {
        (Some(name), _) => (host.answer(Question::FindModel { name: name.to_owned() }).await)
            .ok_or(format!("Pi has no model \"{name}\"")),
        (None, None) => Err("there is no model".into()),
        (None, Some(model)) if model.may_be_local() => {
            Err(format!("{} may be local, where a side call would evict the cache", model.name()))
        }
        (None, Some(model)) => Ok(model.clone()),
    }
}
