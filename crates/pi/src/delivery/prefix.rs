//! What comes before the conversation, and changes only by the user's own act.

use base::brief::{Example, LEADING_SECTION, LeadingText};
use serde::Serialize;

use super::head::SystemPrompt;
use crate::pi_messages::{assistant_message, user_message};

/// How to rearrange the start of a request.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct RequestPrefix {
    /// A section to take out of every system message. Pi saves each leading text there, past ones too.
    drop_section: Option<&'static str>,
    /// Text for the very top of the system prompt.
    top: Option<String>,
    /// Text for its end.
    bottom: Option<String>,
    /// To put between the system prompt and the conversation.
    messages: Vec<serde_json::Value>,
}

impl RequestPrefix {
    pub(super) fn new(
        leading: Option<&LeadingText>,
        example: Option<Example>,
        prompt: &SystemPrompt,
    ) -> Self {
        let mut prefix = Self::default();
        if leading.is_none_or(|leading| leading.is_on_top) {
            prefix.drop_section = Some(LEADING_SECTION);
            prefix.top = leading.and_then(LeadingText::markup).map(str::to_owned);
        }
        let Some(Example { mut exchanges, explanation, .. }) = example else { return prefix };
        prefix.bottom = explanation;
        // Under a forced prompt Pi discards the system messages, so the explanation joins the example.
        if prompt.forced.is_some()
            && let Some(first) = exchanges.first_mut()
            && let Some(explanation) = prefix.bottom.take()
        {
            first.user = format!("{explanation}\n\n{}", first.user);
        }
        for exchange in exchanges {
            prefix.messages.extend([user_message(&exchange.user), assistant_message(&exchange.assistant)]);
        }
        prefix
    }
}
