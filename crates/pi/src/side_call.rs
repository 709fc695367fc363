//! Model calls that pi-brief makes beside the conversation. Dropping one cancels it.

use std::sync::atomic::{AtomicU32, Ordering};

use serde::Deserialize;
use serde_json::Value;

use base::model::Model;
use base::ports::CallError;
use base::text::excerpt;

use crate::link::{Ask, Effect, Link, Question, SideCall};
use crate::usage::Usage;

const LONGEST_ERROR_BYTES: usize = 300;

/// The fields of Pi's `AssistantMessage` and `ClassifierResult` that matter here.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reply {
    content: Vec<Value>,
    pub answers: Value,
    pub usage: Usage,
    error_message: Option<String>,
    stop_reason: String,
    /// Pi would retry this error.
    is_transient: bool,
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
        message: excerpt(&message, LONGEST_ERROR_BYTES).to_owned(),
        is_transient: reply.is_transient,
    })
}
