//! Plays a log of Claude Code or Codex as neutral steps, for `rules replay`.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use base::action::{Action, Content};
use base::files::{Workspace, resolve};
use base::recorded::{Audience, Listener, Step, Wanted};
use serde_json::{Value, json};

use super::claude;
use super::codex::{self, Item, Payload, value};
use crate::agent::Agent;
use crate::input::text_of;
use crate::tool_call::ToolCall;

/// A file that has named no folder by then is no log.
const MOST_LEADING_LINES: usize = 200;

pub fn log_folders() -> Vec<PathBuf> {
    [Agent::Claude.home().join("projects")].into_iter().chain(codex::folders()).collect()
}

pub struct Playback<'a> {
    file: &'a Path,
    audience: &'a dyn Audience,
    workspace: &'a Workspace,
    leading_lines: usize,
    session: Option<Session<'a>>,
}

struct Session<'a> {
    agent: Agent,
    listener: Box<dyn Listener + 'a>,
    /// With the session's start folder.
    workspace: Workspace,
    /// Of Codex: the calls that the model made itself, and that have no result yet.
    open_calls: HashSet<String>,
    ended_calls: HashSet<String>,
}

impl<'a> Playback<'a> {
    pub fn new(file: &'a Path, audience: &'a dyn Audience, workspace: &'a Workspace) -> Self {
        Self { file, audience, workspace, leading_lines: 0, session: None }
    }

    /// Breaks off once the file turns out to be of no interest.
    pub fn line(&mut self, line: &[u8]) -> ControlFlow<()> {
        if self.session.is_none() {
            self.begin(line)?;
        }
        match &mut self.session {
            Some(session) if session.agent == Agent::Claude => session.claude_row(line),
            Some(session) => session.codex_row(line),
            None => {}
        }
        ControlFlow::Continue(())
    }

    pub fn finish(self) {
        if let Some(session) = self.session {
            session.listener.finish();
        }
    }

    fn begin(&mut self, line: &[u8]) -> ControlFlow<()> {
        self.leading_lines += 1;
        let header = serde_json::from_slice::<codex::Row>(line).ok().filter(|row| row.kind == "session_meta");
        let agent = if header.is_some() { Agent::Codex } else { Agent::Claude };
        let Some(cwd) = header.map_or_else(|| claude::Row::parse(line)?.cwd, |row| row.payload.cwd) else {
            let may_follow = self.leading_lines < MOST_LEADING_LINES;
            return if may_follow { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        };
        let Some(listener) = self.audience.listener(self.file, &cwd) else { return ControlFlow::Break(()) };
        let mut workspace = self.workspace.clone();
        workspace.cwd = cwd;
        self.session = Some(Session {
            agent,
            listener,
            workspace,
            open_calls: HashSet::new(),
            ended_calls: HashSet::new(),
        });
        ControlFlow::Continue(())
    }
}

impl Session<'_> {
    fn claude_row(&mut self, line: &[u8]) {
        let Some(row) = claude::Row::parse(line) else { return };
        if row.is_compaction() {
            self.listener.hear(row.uuid, Step::Compacted);
        }
        for block in row.blocks() {
            match (row.kind, block.kind) {
                ("user", "text") if !row.is_meta && !row.is_compact_summary => {
                    self.listener.hear(row.uuid, Step::Prompt(&block.text));
                }
                ("assistant", "text") => self.listener.hear(row.uuid, Step::Reply(&block.text)),
                (_, "tool_use") => self.call(block.id, block.name, &value(block.input), row.cwd.as_deref()),
                (_, "tool_result") => {
                    let output = value(block.content.filter(|_| self.listener.wants(Wanted::Outputs)));
                    self.result(block.id, block.is_error != Some(true), &text_of(&output));
                }
                _ => {}
            }
        }
        if row.message.stop_reason == Some("end_turn") {
            self.listener.hear(row.uuid, Step::RunEnded);
        }
    }

    fn codex_row(&mut self, line: &[u8]) {
        let Ok(codex::Row { kind, payload }) = serde_json::from_slice(line) else { return };
        let id = payload.id.or(payload.turn_id).unwrap_or("");
        match payload.kind {
            _ if kind == "compacted" => self.listener.hear(id, Step::Compacted),
            "task_complete" => self.listener.hear(id, Step::RunEnded),
            "item_completed" => self.codex_item(&payload.item),
            // Earlier versions logged no items.
            "user_message" => self.listener.hear(id, Step::Prompt(&text_of(&value(payload.message)))),
            "message" if payload.role == Some("assistant") => {
                self.listener.hear(id, Step::Reply(&text_of(&value(payload.content))));
            }
            "function_call" | "custom_tool_call" => self.codex_call(&payload),
            "function_call_output" | "custom_tool_call_output" => {
                let id = payload.call_id.unwrap_or("");
                if self.open_calls.remove(id) {
                    let output = text_of(&value(payload.output));
                    self.ended_calls.insert(id.to_owned());
                    self.result(id, !reports_failure(&output), &output);
                }
            }
            _ => {}
        }
    }

    fn codex_call(&mut self, payload: &Payload) {
        let (Some(id), Some(name)) = (payload.call_id, payload.name) else { return };
        let arguments: Value = serde_json::from_str(&text_of(&value(payload.arguments))).unwrap_or_default();
        match name {
            // Its calls are logged as items.
            "exec" => return,
            "apply_patch" => self.call(id, name, &json!({ "command": value(payload.input) }), None),
            "exec_command" | "shell" | "shell_command" => {
                let command = arguments.get("cmd").unwrap_or(&arguments["command"]);
                self.shell(id, command, arguments["workdir"].as_str());
            }
            _ => self.call(id, name, &arguments, None),
        }
        self.open_calls.insert(id.to_owned());
    }

    fn codex_item(&mut self, item: &Item) {
        let is_known = self.open_calls.remove(item.id) || self.ended_calls.contains(item.id);
        match item.kind {
            "UserMessage" => {
                return self.listener.hear(item.id, Step::Prompt(&text_of(&value(item.content))));
            }
            "CommandExecution" | "FileChange" if is_known => {}
            "CommandExecution" => self.shell(item.id, &value(item.command), item.cwd.as_deref()),
            "FileChange" => self.file_changes(item.id, &value(item.changes)),
            _ => return,
        }
        self.result(item.id, !item.has_failed(), &text_of(&value(item.aggregated_output)));
    }

    /// `command` is a line, or a program with its arguments.
    fn shell(&mut self, id: &str, command: &Value, folder: Option<&str>) {
        let words: Vec<_> = command.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let line = match words[..] {
            [] => text_of(command),
            [_, "-c" | "-lc", line] => line.to_owned(),
            _ => words.join(" "),
        };
        let folder = folder.map(|folder| resolve(&self.workspace.cwd, folder));
        self.call(id, "Bash", &json!({ "command": line }), folder.as_deref());
    }

    fn file_changes(&mut self, id: &str, changes: &Value) {
        let mut action = recorded(id, "apply_patch");
        for (path, change) in changes.as_object().into_iter().flatten() {
            let content = match change["type"].as_str() {
                Some("add") => Content::Whole(text_of(&change["content"]).into()),
                Some("update") => {
                    Content::of_hunks(&text_of(&change["unified_diff"]).lines().collect::<Vec<_>>())
                }
                _ => Content::Unknown,
            };
            action.patches_file(
                Path::new(path),
                change["move_path"].as_str().map(Path::new),
                &content,
                &self.workspace,
            );
        }
        self.listener.hear(id, Step::Call(action));
    }

    fn call(&mut self, id: &str, name: &str, input: &Value, folder: Option<&Path>) {
        let mut action = recorded(id, name);
        ToolCall { name, input, folder: folder.unwrap_or(&self.workspace.cwd) }
            .describe(&mut action, &self.workspace);
        self.listener.hear(id, Step::Call(action));
    }

    fn result(&mut self, id: &str, has_succeeded: bool, output: &str) {
        self.listener.hear(&format!("{id} result"), Step::Result { call_id: id, has_succeeded, output });
    }
}

fn recorded(id: &str, tool: &str) -> Action {
    Action { id: id.to_owned(), is_recorded: true, ..Action::new(tool) }
}

/// By the lines that Codex puts above a result.
fn reports_failure(output: &str) -> bool {
    let fails = |line: &str| {
        let code =
            line.strip_prefix("Exit code: ").or_else(|| line.strip_prefix("Process exited with code "));
        code.is_some_and(|code| code != "0") || line.starts_with("Command blocked by")
    };
    output.lines().take_while(|line| *line != "Output:").take(4).any(fails)
}
