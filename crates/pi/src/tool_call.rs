//! From one of Pi's tool calls to what it does.

use base::action::{Action, is_read_only};
use base::files::Workspace;
use serde::Deserialize;

/// The path of a search is a folder, not a file that the model is working on.
const SEARCHES: [&str; 3] = ["grep", "find", "ls"];

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    name: String,
    path: Option<String>,
    command: Option<String>,
    /// The tool declares that it changes nothing.
    is_read_only: bool,
    /// Made by a script that another call runs. A retry would repeat the script's earlier commands.
    is_nested: bool,
}

impl ToolCall {
    pub fn into_action(self, workspace: &Workspace) -> Action {
        let is_search = SEARCHES.contains(&self.name.as_str());
        let only_reads = match self.name.as_str() {
            "read" => true,
            "bash" => self.command.as_deref().is_some_and(is_read_only),
            _ => is_search || self.is_read_only,
        };
        let mut action = Action {
            tool: self.name,
            commands: self.command.into_iter().collect(),
            may_be_held: !only_reads && !self.is_nested,
            ..Action::default()
        };
        if !is_search && let Some(typed) = self.path {
            let files = if only_reads { &mut action.files_read } else { &mut action.files_written };
            files.push(base::files::resolve(&workspace.cwd, typed.trim_start_matches('@')));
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
