//! Plays Pi's session files as neutral steps, in the order in which they were written. Other agents'
//! logs are handed on.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use base::action::{Action, Edit};
use base::error::Result;
use base::files::Workspace;
use base::ports::Ui;
use base::recorded::{Audience, Listener, Recordings, Step, Wanted};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::lines::{RawLine, Stretch, read_lines};
use super::many::{find, read_all};
use crate::tool_call::ToolInput;

pub struct SessionFiles;

/// Text stays raw until a listener wants it.
#[derive(Deserialize)]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(default)]
    id: &'a str,
    cwd: Option<PathBuf>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    role: &'a str,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    stop_reason: Option<&'a str>,
    tool_call_id: Option<String>,
    #[serde(default)]
    is_error: bool,
}

#[derive(Deserialize)]
struct Block<'a> {
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    text: Option<&'a RawValue>,
    #[serde(borrow)]
    arguments: Option<Arguments<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Arguments<'a> {
    #[serde(borrow)]
    path: Option<&'a RawValue>,
    command: Option<&'a RawValue>,
    code: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
    edits: Option<&'a RawValue>,
    /// Earlier versions of Pi made one edit in each call.
    old_text: Option<&'a RawValue>,
    new_text: Option<&'a RawValue>,
}

struct Playback<'a> {
    listener: Box<dyn Listener + 'a>,
    /// With the session's start folder.
    workspace: Workspace,
}

impl Recordings for SessionFiles {
    fn play(
        &self,
        paths: &[PathBuf],
        audience: &dyn Audience,
        workspace: &Workspace,
        ui: &dyn Ui,
    ) -> Result<()> {
        let play_file = |file: &Stretch, progress: &_| {
            let mut playback: Option<Playback> = None;
            let mut of_other_agent: Option<hooks::Playback> = None;
            // What could be read of a damaged file still counts.
            let _ = read_lines(file, progress, |raw| {
                let mut long_line = Vec::new();
                let bytes = match raw {
                    RawLine::Whole(bytes) => bytes,
                    RawLine::Stream(stream) => {
                        stream.read_to_end(&mut long_line).map_or(&[][..], |_| &long_line)
                    }
                };
                if let Some(other) = &mut of_other_agent {
                    return Ok(other.line(bytes));
                }
                let line: Line = serde_json::from_slice(bytes)?;
                match &mut playback {
                    Some(playback) => playback.line(line),
                    None if line.kind == "session" => {
                        playback = Playback::begin(&file.path, line, audience, workspace)
                    }
                    None => {
                        return Ok(of_other_agent
                            .insert(hooks::Playback::new(&file.path, audience, workspace))
                            .line(bytes));
                    }
                }
                Ok(if playback.is_some() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
            });
            if let Some(playback) = playback {
                playback.listener.finish();
            }
            if let Some(other) = of_other_agent {
                other.finish();
            }
        };
        let mut files = find(paths, workspace)?;
        let other_folders: Vec<_> =
            hooks::log_folders().into_iter().filter(|folder| folder.is_dir()).collect();
        if paths.is_empty() && !other_folders.is_empty() {
            files.extend(find(&other_folders, workspace)?);
        }
        let files: Vec<_> = files.into_iter().map(Stretch::whole).collect();
        read_all(&files, ui, play_file, |_, ()| {});
        Ok(())
    }
}

impl<'a> Playback<'a> {
    fn begin(file: &Path, header: Line, audience: &'a dyn Audience, workspace: &Workspace) -> Option<Self> {
        let mut workspace = workspace.clone();

        workspace.cwd = header.cwd.unwrap_or(workspace.cwd);
        Some(Self { listener: audience.listener(file, &workspace.cwd)?, workspace })
    }

    fn line(&mut self, line: Line) {
        if line.kind == "compaction" {
            self.listener.hear(line.id, Step::Compacted);
        }
        let Some(message) = line.message else { return };
        match message.role {
            "user" => self.listener.hear(line.id, Step::Prompt(&text_of(message.content))),
            "assistant" => self.reply(line.id, &message),
            "toolResult" => {
                let output = text_of(message.content.filter(|_| self.listener.wants(Wanted::Outputs)));
                let call_id = message.tool_call_id.as_deref().unwrap_or("");
                self.listener.hear(
                    line.id,
                    Step::Result { call_id, has_succeeded: !message.is_error, output: &output },
                );
            }
            _ => {}
        }
    }

    fn reply(&mut self, id: &str, message: &Message) {
        if self.listener.wants(Wanted::Replies) {
            self.listener.hear(id, Step::Reply(&text_of(message.content)));
        }
        if message.stop_reason == Some("stop") {
            self.listener.hear(id, Step::RunEnded);
        }
        for block in parse::<Vec<Block>>(message.content).unwrap_or_default() {
            let (Some(name), Some(arguments)) = (block.name, block.arguments) else { continue };
            let call_id = block.id.unwrap_or_default();
            let mut action = Action { id: call_id.clone(), is_recorded: true, ..Action::new(name) };
            self.input(&arguments).describe(&mut action, &self.workspace);
            self.listener.hear(&call_id, Step::Call(action));
        }
    }

    fn input(&self, arguments: &Arguments) -> ToolInput {
        let command =
            parse::<String>(arguments.command).filter(|line| self.listener.wants(Wanted::Line(line)));
        let mut input = ToolInput {
            path: parse(arguments.path),
            command,
            code: parse(arguments.code),
            ..ToolInput::default()
        };
        if self.listener.wants(Wanted::WrittenText) {
            let single = || {
                Some(vec![Edit {
                    old_text: parse(arguments.old_text)?,
                    new_text: parse(arguments.new_text)?,
                }])
            };
            input.content = parse(arguments.content);
            input.edits = parse(arguments.edits).or_else(single);
        }
        input
    }
}

fn parse<'a, T: Deserialize<'a>>(raw: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

/// Content is a string, or a list of blocks.
fn text_of(content: Option<&RawValue>) -> String {
    let Some(blocks) = parse::<Vec<Block>>(content) else { return parse(content).unwrap_or_default() };
    blocks.iter().filter_map(|block| parse::<String>(block.text)).collect::<Vec<_>>().join("\n")
}
