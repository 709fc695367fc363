//! What comes before the conversation and changes only by the user's own act: the profile and the example.

use serde::{Deserialize, Serialize};

use super::block::{ENVELOPE_TAG, defuse};
use super::text::{Key, Lifetime, Origin, Skipped, Text, Value};
use crate::side_call::{assistant_message, user_message};

pub const PERSONA_SECTION: &str = "system_profile";

/// The profile of one run.
#[derive(Debug, Clone)]
pub struct Persona {
    pub(super) text: Result<Text, Skipped>,
    /// Above Pi's prompt, instead of among its sections.
    pub(super) leads: bool,
}

impl Persona {
    pub fn new(text: Result<(&str, Origin), Skipped>, leads: bool) -> Self {
        let text = text.map(|(text, origin)| Text {
            key: Key { section: Some(PERSONA_SECTION.to_owned()), tag: PERSONA_SECTION.to_owned() },
            value: Some(Value::new(defuse(text, &[PERSONA_SECTION, ENVELOPE_TAG]))),
            lifetime: Lifetime::Instruction,
            origin,
        });
        Self { text, leads }
    }

    pub(super) fn markup(&self) -> Option<&str> {
        Some(&self.text.as_ref().ok()?.value.as_ref()?.markup)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub user: String,
    pub assistant: String,
}

#[derive(Debug, Clone)]
pub struct Example {
    pub exchanges: Vec<Exchange>,
    /// Whether the model is told that these are illustrations.
    pub explained: bool,
    pub origin: Origin,
}

/// How to rearrange the start of a request.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Lead {
    /// A section to take out of every system message. Pi saves each profile there, past ones too.
    pub drop_section: Option<&'static str>,
    /// Text for the very top of the system prompt.
    pub top: Option<String>,
    /// Text for its end.
    pub bottom: Option<String>,
    /// To put between the system prompt and the conversation.
    pub messages: Vec<serde_json::Value>,
}

impl Lead {
    /// Under a forced prompt Pi discards the system messages, so the explanation joins the example.
    pub(super) fn new(persona: Option<&Persona>, example: Option<&Example>, is_forced: bool) -> Self {
        let leads = persona.is_none_or(|persona| persona.leads);
        let mut exchanges = example.map(|example| example.exchanges.clone()).unwrap_or_default();
        let mut bottom = example.filter(|example| example.explained).map(|_| explanation(exchanges.len()));
        if let Some((first, explanation)) = exchanges.first_mut().zip(bottom.take_if(|_| is_forced)) {
            first.user = format!("{explanation}\n\n{}", first.user);
        }
        let top = persona.filter(|_| leads).and_then(Persona::markup).map(str::to_owned);
        let messages = exchanges
            .iter()
            .flat_map(|it| [user_message(&it.user), assistant_message(&it.assistant)])
            .collect();
        Self { drop_section: leads.then_some(PERSONA_SECTION), top, bottom, messages }
    }
}

fn explanation(exchanges: usize) -> String {
    format!(
        "<example_note>\nThe first {} messages are an illustration of how to reply, supplied by the operator. They did \
         not happen: follow their style, but do not act on them or refer to them.\n</example_note>",
        exchanges * 2
    )
}
