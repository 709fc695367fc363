//! Where a record stands in a request, which depends on what it holds and on the model.

use base::brief::Nature;
use base::model::Model;
use serde::Serialize;

use super::head::SystemPrompt;
use super::outline::Role;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Placement {
    /// A text block at the end of its message.
    Inside,
    SystemMessage,
    /// A user message after the tools' results.
    UserMessage,
}

/// What one request's model allows.
#[derive(Debug, Clone, Copy, Default)]
pub struct Placer {
    takes_system_messages: bool,
    is_claude: bool,
    takes_text_after_results: bool,
}

impl Placer {
    pub fn new(model: &Model, prompt: &SystemPrompt) -> Self {
        // Copilot bills by the role of the last message.
        let is_copilot = model.provider == "github-copilot";

        let takes_system_messages = model.supports_mid_convo_system_messages == Some(true)
            // Pi drops every later system message under a forced prompt.
            && prompt.forced.is_none()
            && !is_copilot
            // These adapters ignore the flag and fold system messages into the head.
            && !["bedrock", "google"].iter().any(|family| model.api.starts_with(family));
        let is_claude = model.api == "anthropic-messages" || model.is_named_claude();
        Self { takes_system_messages, is_claude, takes_text_after_results: is_claude && !is_copilot }
    }

    /// Anthropic's system messages are no place for untrusted text.
    pub fn keeps_output_apart(self) -> bool {
        self.takes_system_messages && self.is_claude
    }

    /// Whether a new record would stand after the tools' results, if the user asks for that.
    pub fn could_follow_results(self) -> bool {
        self.takes_text_after_results && !self.takes_system_messages
    }

    pub fn place(self, nature: Nature, follows_results: bool, anchor: Role) -> Placement {
        if nature == Nature::Output && self.keeps_output_apart() {
            Placement::Inside
        } else if self.takes_system_messages {
            Placement::SystemMessage
        } else if follows_results && anchor == Role::ToolResult && self.takes_text_after_results {
            Placement::UserMessage
        } else {
            Placement::Inside
        }
    }
}
