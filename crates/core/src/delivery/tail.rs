//! Places unsaved text at the end of a provider's payload, where it leaves Pi's cache marker alone.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::Model;

/// Other APIs have neither cache markers nor a developer role, so there the tail simply joins the
/// last message before Pi builds the payload. A virtual model may turn out to be any API.
pub fn goes_in_payload(model: &Model) -> bool {
    let api = model.api.as_str();
    api.ends_with("-responses")
        || matches!(
            api,
            "anthropic-messages" | "bedrock-converse-stream" | "openai-completions" | "pi-virtual"
        )
}

/// As much of a payload as it takes to extend it.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct PayloadShape {
    /// The payload's own keys.
    pub keys: Vec<String>,
    /// The key that holds the conversation.
    pub list: String,
    pub first_role: Option<String>,
    /// The last message that has content.
    pub last: Option<MessageShape>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct MessageShape {
    pub role: Option<String>,
    pub is_string: bool,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", content = "value", rename_all = "camelCase")]
pub enum PayloadEdit {
    /// Add to the conversation.
    Message(Value),
    /// Add to the content of the last message that has any: a string to a string, a list to a list.
    Content(Value),
}

pub fn payload_edit(text: &str, model: &Model, shape: &PayloadShape) -> Option<PayloadEdit> {
    let has = |key: &str| shape.keys.iter().any(|own| own == key);
    let accepts_developer = shape.first_role.as_deref() == Some("developer")
        || match model.api.as_str() {
            "openai-completions" => model.supports_developer_role.unwrap_or(model.provider == "openai"),
            api => api.ends_with("-responses") && model.supports_developer_role != Some(false),
        };
    let last = shape.last.as_ref()?;
    let input_text = json!([{ "type": "input_text", "text": text }]);
    Some(match shape.list.as_str() {
        "input" if accepts_developer => {
            PayloadEdit::Message(json!({ "role": "developer", "content": input_text }))
        }
        "messages" if accepts_developer => {
            PayloadEdit::Message(json!({ "role": "developer", "content": text }))
        }
        _ if last.is_string => PayloadEdit::Content(format!("\n\n{text}").into()),
        "input" if has("store") && last.role.as_deref() == Some("user") => PayloadEdit::Content(input_text),
        "contents" => PayloadEdit::Content(json!([{ "text": text }])),
        "messages" if has("modelId") => PayloadEdit::Content(json!([{ "text": text }])),
        "messages" => PayloadEdit::Content(json!([{ "type": "text", "text": text }])),
        _ => return None,
    })
}
