//! From one of Pi's tool calls to what it does.

use base::action::{Action, Content};
use base::files::{Workspace, resolve};
use serde::Deserialize;

/// The path of a search is mostly a folder, not a file that the model is working on.
const SEARCHES: [&str; 3] = ["grep", "find", "ls"];

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    name: String,
    path: Option<String>,
    command: Option<String>,
    /// A codemode script.
    code: Option<String>,
    /// The tool declares that it changes nothing.
    is_read_only: bool,
    /// The model's own call, if that makes this one.
    script_id: Option<String>,
}

impl ToolCall {
    pub fn into_action(self, workspace: &Workspace) -> Action {
        let name = self.name.as_str();
        let is_search = SEARCHES.contains(&name);
        let mut action = Action::new(name);
        action.script_id = self.script_id;
        action.is_read_only = name == "read" || is_search || self.is_read_only;
        if let Some(line) = &self.command {
            let changes_nothing = action.runs(line, workspace);
            // Another tool's `command` may be in another language, or run somewhere else.
            action.is_read_only |= changes_nothing && name == "bash";
        }
        if let Some(code) = self.code.filter(|_| name == "codemode") {
            action.scripts(&code, workspace);
        }
        match &self.path {
            Some(typed) if !action.is_read_only => action.writes(typed, &Content::Unknown, workspace),
            Some(typed) if !is_search || (name == "grep" && resolve(&workspace.cwd, typed).is_file()) => {
                action.reads(typed, workspace);
            }
            _ => {}
        }
        action
    }
}

/// The shell or shells that the model's own commands run in, given the active tools.
pub fn shell_name(bash: &std::path::Path, tools: &[String]) -> String {
    let is_active = |name: &str| tools.iter().any(|tool| tool == name);
    let bash = bash.display();
    match (is_active("powershell"), is_active("bash")) {
        (true, true) => format!("{bash} (bash tool), PowerShell (powershell tool)"),
        (true, false) => "PowerShell".to_owned(),
        (false, _) => bash.to_string(),
    }
}
