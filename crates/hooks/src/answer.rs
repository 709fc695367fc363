//! What a hook prints. Codex discards an answer with a key that it does not know.

use base::judgement::Refusal;
use serde::Serialize;

use crate::agent::Agent;
use crate::input::Hook;

#[derive(Debug, Default)]
pub struct Answer {
    /// For the model.
    pub context: Option<String>,
    pub decision: Option<Decision>,
    /// For the user.
    pub notices: Vec<String>,
}

#[derive(Debug)]
pub enum Decision {
    Deny(Refusal),
    /// The agent asks the user, and gives this reason.
    Ask(String),
    /// The run does not end, and the model reads the context.
    GoOn,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
    #[serde(rename = "continue", skip_serializing_if = "Option::is_none")]
    goes_on: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<Specific<'a>>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific<'a> {
    hook_event_name: Hook,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<&'a str>,
}

impl Answer {
    /// Empty if there is nothing to say. It never allows a call, which would bypass the agent's own permissions.
    pub fn to_json(&self, agent: Agent, hook: Hook) -> String {
        let mut output = Output::default();
        if !self.notices.is_empty() {
            output.system_message = Some(self.notices.join("\n"));
        }
        let mut specific = Specific {
            hook_event_name: hook,
            additional_context: self.context.as_deref(),
            ..Specific::default()
        };
        match &self.decision {
            Some(Decision::Deny(refusal)) => {
                specific.permission_decision = Some("deny");
                specific.permission_decision_reason = Some(&refusal.reason);
                if refusal.ends_run && agent == Agent::Claude {
                    output.goes_on = Some(false);
                }
            }
            Some(Decision::Ask(reason)) => {
                specific.permission_decision = Some("ask");
                specific.permission_decision_reason = Some(reason);
            }
            // Claude Code goes on for the context alone, and would send a reason twice.
            Some(Decision::GoOn) if agent == Agent::Codex => {
                output.decision = Some("block");
                output.reason = specific.additional_context.take();
            }
            Some(Decision::GoOn) | None => {}
        }
        if specific.additional_context.is_some() || specific.permission_decision.is_some() {
            output.hook_specific_output = Some(specific);
        }
        serde_json::to_string(&output).ok().filter(|json| json != "{}").unwrap_or_default()
    }
}
