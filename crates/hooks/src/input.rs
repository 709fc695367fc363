//! What an agent writes to a hook's standard input.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agent::Agent;

/// Claude Code cuts each handler's text, so an event that may carry much has this many. Together they hold
/// the rules' default budget.
const CLAUDE_HANDLERS: usize = 4;
const TASK_NOTIFICATION: &str = "<task-notification>";

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Hook {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    PostToolBatch,
    PostModelSwitch,
    Stop,
    SubagentStart,
    SubagentStop,
    SessionEnd,
    #[default]
    #[serde(other)]
    Other,
}

impl Hook {
    pub fn all_of(agent: Agent) -> Vec<Self> {
        use Hook::*;
        let mut hooks = vec![
            SessionStart,
            UserPromptSubmit,
            PreToolUse,
            PostToolUse,
            Stop,
            SubagentStart,
            SubagentStop,
            SessionEnd,
        ];
        if agent == Agent::Claude {
            hooks.extend([PostToolUseFailure, PostToolBatch, PostModelSwitch]);
        }
        hooks
    }

    pub fn handlers(self, agent: Agent) -> usize {
        let may_carry_much = matches!(
            self,
            Self::SessionStart | Self::UserPromptSubmit | Self::PostToolBatch | Self::SubagentStart
        );
        if agent == Agent::Claude && may_carry_much { CLAUDE_HANDLERS } else { 1 }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Input {
    #[serde(rename = "hook_event_name")]
    pub hook: Hook,
    pub session_id: String,
    /// Of a subagent.
    pub agent_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    pub agent_transcript_path: Option<PathBuf>,
    /// Where the call runs, which need not be the start folder.
    pub cwd: PathBuf,
    pub source: Option<String>,
    pub seconds_since_last_response: Option<f64>,
    #[serde(alias = "to_model", deserialize_with = "base::files::lenient::or_default")]
    pub model: Option<String>,
    /// A prompt that steers has that of the prompt before it.
    prompt_id: Option<String>,
    turn_id: Option<String>,
    pub prompt: String,
    pub last_assistant_message: Option<String>,
    pub tool_name: String,
    pub tool_input: Value,
    tool_use_id: String,
    parent_tool_use_id: Option<String>,
    pub tool_response: Value,
    pub tool_calls: Vec<EndedCall>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct EndedCall {
    pub tool_use_id: String,
    pub tool_response: Value,
}

pub struct TaskEnd<'a> {
    pub call_id: &'a str,
    pub has_succeeded: bool,
}

impl Input {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(&without_half_pairs(json))
    }

    pub fn turn(&self) -> Option<&str> {
        self.prompt_id.as_deref().or(self.turn_id.as_deref())
    }

    /// Codex ends a patch that the shell was given under an id of its own, and never ends the shell's call.
    pub fn call_id(&self) -> &str {
        self.parent_tool_use_id.as_deref().unwrap_or(&self.tool_use_id)
    }

    /// The call has only started a command, whose end comes as a [`TaskEnd`].
    pub fn is_in_background(&self) -> bool {
        self.tool_response.get("backgroundTaskId").is_some_and(|id| !id.is_null())
    }

    /// Claude Code tells of these in a prompt that the user did not write. `None` for one that they did.
    pub fn ended_tasks(&self) -> Option<Vec<TaskEnd<'_>>> {
        let notifications = self.prompt.trim_start().strip_prefix(TASK_NOTIFICATION)?;
        let ends = notifications.split(TASK_NOTIFICATION).filter_map(|text| {
            let has_succeeded = element(text, "status")? == "completed";
            Some(TaskEnd { call_id: element(text, "tool-use-id")?, has_succeeded })
        });
        Some(ends.collect())
    }

    pub fn is_compaction(&self) -> bool {
        self.hook == Hook::SessionStart && self.source.as_deref() == Some("compact")
    }

    /// The log of the conversation that this event belongs to.
    pub fn log(&self, agent: Agent) -> Option<PathBuf> {
        let path = self.agent_transcript_path.clone().or_else(|| self.transcript_path.clone())?;
        match &self.agent_id {
            Some(id) if agent == Agent::Claude && self.agent_transcript_path.is_none() => {
                Some(path.with_extension("").join(format!("subagents/agent-{id}.jsonl")))
            }
            _ => Some(path),
        }
    }
}

fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.split_once(&format!("<{name}>"))?.1.split('<').next()
}

/// The words of a result, which is a string or a list of blocks.
pub fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => {
            blocks.iter().filter_map(|it| it["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        Value::Object(_) => text_of(&content["content"]),
        _ => String::new(),
    }
}

/// JavaScript writes half of a surrogate pair as it is. The parser would refuse that, and so let the call through.
fn without_half_pairs(json: &str) -> Cow<'_, str> {
    const ESCAPE: usize = r"\ud800".len();
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix(r"\u")?, 16).ok();
    let mut mended = Cow::Borrowed(json);
    let mut next = 0;
    for (at, _) in json.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit_at(at) {
            Some(0xD800..0xDC00) if matches!(unit_at(at + ESCAPE), Some(0xDC00..0xE000)) => {
                next = at + 2 * ESCAPE
            }
            Some(0xD800..0xE000) => mended.to_mut().replace_range(at..at + ESCAPE, r"\ufffd"),
            _ => {}
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_pair_is_replaced_and_nothing_else() {
        let input =
            Input::parse(r#"{"prompt":"\ud83d \ude00 \ud83d\ude00 \\ud83d \ud83d\ud83d\ude00"}"#).unwrap();
        assert_eq!(input.prompt, "\u{FFFD} \u{FFFD} 😀 \\ud83d \u{FFFD}😀");
    }
}
