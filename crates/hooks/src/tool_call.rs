//! From a tool call of Claude Code or Codex to what it does, under the names that Pi's tools have.

use std::path::Path;

use base::action::{Action, Content, Edit};
use base::files::{Workspace, resolve};
use base::text::{excerpt, one_line};
use serde_json::Value;

/// They change nothing in the project.
const HARMLESS: &[&str] = &[
    "AskUserQuestion",
    "EnterPlanMode",
    "LSP",
    "Skill",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskUpdate",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
    "request_user_input",
    "update_plan",
    "view_image",
];
const MOST_NAMED_BYTES: usize = 80;

pub struct ToolCall<'a> {
    pub name: &'a str,
    pub input: &'a Value,
    /// Where it runs.
    pub folder: &'a Path,
}

impl ToolCall<'_> {
    pub fn describe(&self, action: &mut Action, workspace: &Workspace) {
        let text = |key: &str| self.input[key].as_str().unwrap_or("");
        let path = |key: &str| resolve(self.folder, text(key)).to_string_lossy().into_owned();
        let tool = match self.name {
            "Bash" => {
                action.is_read_only = action.runs_in(self.folder, text("command"), workspace);
                if action
                    .commands
                    .iter()
                    .any(|command| ["apply_patch", "applypatch"].contains(&command.name()))
                {
                    let folder = action.folders.last().map_or(self.folder, |it| it).to_owned();
                    action.patches(&folder, text("command"), workspace);
                }
                "bash"
            }
            "PowerShell" => {
                action.runs_in(self.folder, text("command"), workspace);
                "powershell"
            }
            "Monitor" => {
                action.runs_in(self.folder, text("command"), workspace);
                self.name
            }
            "apply_patch" => {
                action.patches(self.folder, text("command"), workspace);
                self.name
            }
            "Read" => {
                action.reads(&path("file_path"), workspace);
                "read"
            }
            "Grep" => {
                if Path::new(&path("path")).is_file() {
                    action.reads(&path("path"), workspace);
                }
                "grep"
            }
            "Glob" => "find",
            "Write" => {
                action.writes(&path("file_path"), &Content::Whole(text("content").into()), workspace);
                "write"
            }
            "Edit" | "MultiEdit" => {
                let edits =
                    self.input["edits"].as_array().map_or(std::slice::from_ref(self.input), |list| list);
                action.writes(
                    &path("file_path"),
                    &Content::Edits(edits.iter().map(edit).collect()),
                    workspace,
                );
                "edit"
            }
            "NotebookEdit" => {
                action.writes(
                    &path("notebook_path"),
                    &Content::Appended(text("new_source").into()),
                    workspace,
                );
                "edit"
            }
            other => other,
        };
        action.is_read_only |= ["read", "grep", "find"].contains(&tool) || HARMLESS.contains(&tool);
        tool.clone_into(&mut action.tool);
    }
}

fn edit(fields: &Value) -> Edit {
    let text = |key: &str| fields[key].as_str().unwrap_or("").to_owned();
    Edit { old_text: text("old_string"), new_text: text("new_string") }
}

/// What a script of Codex's names. One that makes a single call is judged by that call alone.
pub fn of_script(id: &str, code: &str, workspace: &Workspace) -> Action {
    let mut action = Action { id: id.to_owned(), mentions: Some(Box::default()), ..Action::new("exec") };
    let before_call = code.split("tools.").next().unwrap_or(code);
    let may_loop = ["for (", "for(", "for await", "while", "=>", "function"]
        .iter()
        .any(|sign| before_call.contains(sign));
    if may_loop || code.matches("tools.").count() != 1 {
        action.scripts(code, workspace);
    }
    action
}

/// Tells one call of a script from the others.
pub fn in_words(action: &Action, workspace: &Workspace) -> String {
    let words = match (&action.command_line, action.paths_written().next()) {
        (Some(line), _) => line.clone(),
        (None, Some(file)) => format!("{} {}", action.tool, workspace.project.shorten(file).display()),
        (None, None) => action.tool.clone(),
    };
    format!("`{}`", one_line(excerpt(&words, MOST_NAMED_BYTES)))
}
