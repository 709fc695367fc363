//! From one of Pi's tool calls to what it does.

use base::action::{Action, Content, Edit};
use base::files::{Workspace, resolve};
use serde::Deserialize;

/// The path of a search is mostly a folder, not a file that the model is working on.
const SEARCHES: [&str; 3] = ["grep", "find", "ls"];

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    id: String,
    name: String,
    input: ToolInput,
    /// The tool declares that it changes nothing.
    is_read_only: bool,
    /// The model's own call, if that makes this one.
    script_id: Option<String>,
}

/// The arguments that say what a call does.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
pub struct ToolInput {
    pub path: Option<String>,
    pub command: Option<String>,
    /// A codemode script.
    pub code: Option<String>,
    pub content: Option<String>,
    pub edits: Option<Vec<Edit>>,
}

impl ToolCall {
    pub fn into_action(self, workspace: &Workspace) -> Action {
        let mut action = Action {
            id: self.id,
            script_id: self.script_id,
            is_read_only: self.is_read_only,
            ..Action::new(self.name)
        };
        self.input.describe(&mut action, workspace);
        action
    }
}

impl ToolInput {
    pub fn describe(self, action: &mut Action, workspace: &Workspace) {
        let name = action.tool.clone();
        let is_search = SEARCHES.contains(&name.as_str());
        action.is_read_only |= name == "read" || is_search;
        if let Some(line) = &self.command {
            let changes_nothing = action.runs(line, workspace);
            // Another tool's `command` may be in another language, or run somewhere else.
            action.is_read_only |= changes_nothing && name == "bash";
        }
        if let Some(code) = self.code.filter(|_| name == "codemode") {
            action.scripts(&code, workspace);
        }
        let Some(typed) = &self.path else { return };
        if !action.is_read_only {
            let whole = self.content.map(|text| Content::Whole(text.into()));
            let content = whole.or_else(|| Some(Content::Edits(self.edits?.into())));
            action.writes(typed, &content.unwrap_or(Content::Unknown), workspace);
        } else if !is_search || (name == "grep" && resolve(&workspace.cwd, typed).is_file()) {
            action.reads(typed, workspace);
        }
    }
}

/// What a `!` command does.
pub fn user_command(line: &str, workspace: &Workspace) -> Action {
    let mut action = Action::new("bash");
    action.is_read_only = action.runs(line, workspace);
    action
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
