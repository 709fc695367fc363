//! Where each API keeps the parts of a request, and the two edits that we make to its end: unsaved
//! text, and the place of Anthropic's cache marker.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use base::model::Model;

/// Each field holds paths into a payload, of which the first that exists counts.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Layout {
    conversation: &'static [&'static str],
    /// Without one, the system prompt is the conversation's first message.
    system: &'static [&'static str],
    tools: &'static [&'static str],
}

pub const LAYOUT: Layout = Layout {
    conversation: &["messages", "input", "contents", "context.messages"],
    system: &["system", "instructions", "config.systemInstruction", "system_instruction"],
    tools: &[
        "tools",
        "toolConfig.tools",
        "config.tools.0.functionDeclarations",
        "context.messages.0.toolsAdded",
    ],
};

const CACHE_MARKER: &str = "cache_control";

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
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct PayloadEnd {
    /// The path of the conversation.
    list: String,
    /// Only Bedrock has it.
    model_id: Option<String>,
    first_role: Option<String>,
    /// The index of the first of `messages`.
    offset: usize,
    /// The last message that is no system message, and those after it, with every string cut short.
    messages: Vec<Value>,
}

/// A `path` counts from the conversation, and is empty for the conversation itself.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum PayloadEdit {
    /// Adds a string to a string, or a list to a list.
    Append {
        path: String,
        value: Value,
    },
    /// Replaces a string by a list of one text block.
    Wrap {
        path: String,
    },
    Move {
        from: String,
        to: String,
    },
}

impl PayloadEnd {
    /// The last message that has content, and the path of that content.
    fn last_content(&self, skips_system: bool) -> Option<(String, &Value)> {
        for (index, message) in self.messages.iter().enumerate().rev() {
            if skips_system && message["role"] == "system" {
                continue;
            }
            for field in ["content", "parts", "output", "result"] {
                let content = &message[field];
                if content.is_string() || content.as_array().is_some_and(|blocks| !blocks.is_empty()) {
                    return Some((format!("{}.{field}", self.offset + index), content));
                }
            }
        }
        None
    }

    /// Adds text after Pi's cache marker. `None` when the layout is unknown.
    pub fn append(&self, text: &str, model: &Model, avoids_system: bool) -> Option<PayloadEdit> {
        let input_text = json!([{ "type": "input_text", "text": text }]);
        if self.accepts_developer(model) && !avoids_system {
            let content = if self.list == "input" { input_text } else { text.into() };
            let value = json!([{ "role": "developer", "content": content }]);
            return Some(PayloadEdit::Append { path: String::new(), value });
        }
        let (mut path, content) = self.last_content(avoids_system)?;
        let value = match content.as_array() {
            None => format!("\n\n{text}").into(),
            Some(blocks) if self.model_id.is_some() => {
                // Only Claude takes text beside a tool result.
                let result = blocks.iter().rposition(|block| block.get("toolResult").is_some());
                if let Some(index) = result.filter(|_| !self.is_claude(model)) {
                    path += &format!(".{index}.toolResult.content");
                }
                json!([{ "text": text }])
            }
            Some(_) if self.list == "contents" => json!([{ "text": text }]),
            Some(blocks) if is_responses_content(blocks) => input_text,
            Some(_) => json!([{ "type": "text", "text": text }]),
        };
        Some(PayloadEdit::Append { path, value })
    }

    /// Anthropic wants a system message right before the reply. After Esc there is none, so Pi moves the
    /// message behind the next prompt, and a cache entry that ends with it would never match again.
    pub fn mark_before_system_messages(&self) -> Vec<PayloadEdit> {
        let Some((user, later)) = self.messages.split_first().filter(|(first, _)| first["role"] == "user")
        else {
            return Vec::new();
        };
        let marked = later.iter().enumerate().find_map(|(index, message)| {
            let blocks = message["content"].as_array()?;
            let block = blocks.iter().position(|block| block.get(CACHE_MARKER).is_some())?;
            Some(format!("{}.content.{block}.{CACHE_MARKER}", self.offset + 1 + index))
        });
        let Some(from) = marked else { return Vec::new() };

        let mut edits = Vec::new();
        let path = format!("{}.content", self.offset);
        let last_block = user["content"].as_array().map_or(0, |blocks| blocks.len().saturating_sub(1));
        let to = format!("{path}.{last_block}.{CACHE_MARKER}");
        if user["content"].is_string() {
            edits.push(PayloadEdit::Wrap { path });
        }
        edits.push(PayloadEdit::Move { from, to });
        edits
    }

    fn accepts_developer(&self, model: &Model) -> bool {
        if self.first_role.as_deref() == Some("developer") {
            return true;
        }
        match model.api.as_str() {
            "openai-completions" => model.supports_developer_role.unwrap_or(model.provider == "openai"),
            api => api.ends_with("-responses") && model.supports_developer_role != Some(false),
        }
    }

    /// A virtual model is not the one in the payload.
    fn is_claude(&self, model: &Model) -> bool {
        match &self.model_id {
            Some(id) if *id != model.id => id.to_lowercase().contains("claude"),
            _ => model.is_named_claude(),
        }
    }
}

fn is_responses_content(blocks: &[Value]) -> bool {
    blocks.iter().any(|block| block["type"].as_str().is_some_and(|kind| kind.starts_with("input_")))
}
