//! Model calls that pi-brief makes beside the conversation. Dropping one cancels it.

use std::sync::atomic::{AtomicU32, Ordering};

use serde::Deserialize;
use serde_json::Value;

use base::ports::CallError;

use crate::link::{Ask, Effect, Link, Question, SideCall};
use base::model::Model;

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
    /// The provider ended it at the token limit.
    pub fn is_cut(&self) -> bool {
        self.stop_reason == "length"
    }

    pub fn text(&self) -> String {
        self.content
            .iter()
            .filter(|block| block["type"] == "text")
            .filter_map(|block| block["text"].as_str())
            .collect()
    }
}

struct CancelOnDrop<'a> {
    link: &'a dyn Link,
    /// `None` once the call has ended.
    id: Option<u32>,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            self.link.tell(Effect::CancelCall { id });
        }
    }
}

pub async fn call(
    link: &dyn Link,
    purpose: &'static str,
    model: &Model,
    ask: Ask,
) -> Result<Reply, CallError> {
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    let id = SERIAL.fetch_add(1, Ordering::Relaxed);
    let mut guard = CancelOnDrop { link, id: Some(id) };
    let call = SideCall { id, purpose, provider: model.provider.clone(), model: model.id.clone(), ask };
    let reply = link.answer::<Reply>(Question::SideCall(call)).await;
    guard.id = None;

    let reply = reply.ok_or_else(CallError::impossible)?;
    if !["error", "aborted"].contains(&reply.stop_reason.as_str()) {
        return Ok(reply);
    }
    let message = reply.error_message.unwrap_or(reply.stop_reason);
    Err(CallError {
        message: base::text::excerpt(&message, 300).to_owned(),
        is_transient: reply.is_transient,
    })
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
    base::files::json::overlay(&mut message, fields);
    message
}
