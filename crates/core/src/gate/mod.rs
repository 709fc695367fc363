//! The gate: nothing is changed before the model has a text that is due.

mod read_only;

use std::time::Duration;

use serde::Deserialize;

/// How long a changing call waits for a verdict.
pub const PATIENCE: Duration = Duration::from_secs(3);

const REASON: &str = "This call did not run: the operator has instructions for this work that you had not seen. They follow in a \
                      <pi_context> block. Read them, then make the call again if it still fits.";

/// As much of a tool call as features need.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    pub name: String,
    pub path: Option<String>,
    pub command: Option<String>,
    /// The tool declares that it changes nothing.
    pub is_read_only: bool,
    /// Made by a script that another call runs. A retry would repeat the script's earlier commands.
    pub is_nested: bool,
}

impl ToolCall {
    pub fn may_be_held(&self) -> bool {
        let only_reads = match self.name.as_str() {
            "read" | "grep" | "find" | "ls" => true,
            "bash" => self.command.as_deref().is_some_and(read_only::is_read_only),
            _ => self.is_read_only,
        };
        !only_reads && !self.is_nested
    }
}

#[derive(Default)]
pub struct Gate {
    /// Later calls of the same reply may depend on the one that was blocked.
    reply_is_blocked: bool,
    /// The tools of the blocked calls that the model has not come back to.
    unanswered: Vec<String>,
}

impl Gate {
    pub fn next_reply(&mut self) {
        self.reply_is_blocked = false;
    }

    /// The reason for blocking a changing call, if it has to be.
    pub fn judge(&mut self, call: &ToolCall, is_text_due: bool) -> Option<&'static str> {
        self.reply_is_blocked |= is_text_due;
        if self.reply_is_blocked {
            self.unanswered.push(call.name.clone());
        } else {
            self.unanswered.clear();
        }
        self.reply_is_blocked.then_some(REASON)
    }

    /// What to tell the user when a run ends with a blocked call that was not made again.
    pub fn end_run(&mut self) -> Option<String> {
        let mut tools = std::mem::take(&mut self.unanswered);
        tools.dedup();
        let tools = Some(tools.join(", ")).filter(|tools| !tools.is_empty())?;
        Some(format!(
            "pi-brief: a call to {tools} was held until the model had its instructions. The model did not repeat it, so it never ran."
        ))
    }
}
