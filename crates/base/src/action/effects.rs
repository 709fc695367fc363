use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use crate::files::{Workspace, real_path, resolve};

#[derive(Debug, Clone, Default)]
pub struct Action {
    /// Names the call in [`crate::event::Event::CallEnded`].
    pub id: String,
    /// The name that users know the tool by. Features only compare and show it.
    pub tool: String,
    /// Further names that stand for what it does, such as `write` for a patch that adds a file.
    pub also_called: Vec<&'static str>,
    /// Absolute paths. A file that is reached by a link is here under both names.
    pub files_read: Vec<PathBuf>,
    pub files_written: Vec<Write>,
    /// As it was typed.
    pub command_line: Option<String>,
    /// Each command of that line, and each that one of those runs in turn.
    pub commands: Vec<Invocation>,
    /// Those that its commands change to.
    pub folders: Vec<PathBuf>,
    /// It is known to change nothing.
    pub is_read_only: bool,
    /// The id of the script that makes this call, if the model does not make it itself.
    pub script_id: Option<String>,
    /// What the text of a script names. Its calls are judged as they come.
    pub mentions: Option<Box<Action>>,
    /// It was made in the past, so the disk says nothing about it.
    pub is_recorded: bool,
}

#[derive(Debug, Clone)]
pub struct Write {
    pub path: PathBuf,
    pub content: Content,
    /// How many of the line's commands had begun by then.
    pub after_commands: usize,
}

#[derive(Debug, Clone)]
pub enum Content {
    /// Also for a file that is removed.
    Unknown,
    /// What a program prints, such as a log.
    Output,
    Whole(Arc<str>),
    Appended(Arc<str>),
    Edits(Arc<[Edit]>),
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    pub old_text: String,
    pub new_text: String,
}

/// One command, without its quotes.
#[derive(Debug, Clone, PartialEq)]
pub struct Invocation {
    /// As it was typed, perhaps with a folder.
    pub program: String,
    pub arguments: Vec<String>,
    /// The line succeeds only if this command runs and succeeds.
    pub shows_status: bool,
    /// How many of the next commands it runs in turn.
    pub inner_commands: usize,
}

impl Invocation {
    pub fn name(&self) -> &str {
        Self::name_of(&self.program)
    }

    /// Without its folder or version: `/usr/bin/python3` is `python`, and `prisma@6` is `prisma`.
    pub fn name_of(program: &str) -> &str {
        let file = program.rsplit(['/', '\\']).next().unwrap_or(program).trim_end_matches(".exe");
        let name = file.split('@').next().unwrap_or(file);
        let without_version = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        if ["python", "pip"].contains(&without_version) { without_version } else { name }
    }

    pub fn text(&self) -> String {
        let mut text = self.program.clone();
        for argument in &self.arguments {
            text.extend([" ", argument]);
        }
        text
    }
}

impl Action {
    pub fn new(tool: impl Into<String>) -> Self {
        Self { tool: tool.into(), ..Self::default() }
    }

    /// Of a file tool, which takes its path from the start folder.
    pub fn reads(&mut self, typed: &str, workspace: &Workspace) {
        for path in self.typed_paths(typed, workspace) {
            self.add_read(path, workspace);
        }
    }

    pub fn writes(&mut self, typed: &str, content: &Content, workspace: &Workspace) {
        for path in self.typed_paths(typed, workspace) {
            self.add_write(path, content, workspace);
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.paths_written().chain(self.files_read.iter().map(PathBuf::as_path))
    }

    /// The command that makes a write, or whose output goes there.
    pub fn writer_of(&self, write: &Write) -> Option<&Invocation> {
        self.commands.get(write.after_commands.checked_sub(1)?)
    }

    pub fn paths_written(&self) -> impl Iterator<Item = &Path> {
        self.files_written.iter().map(|write| write.path.as_path())
    }

    pub(super) fn add_read(&mut self, path: PathBuf, workspace: &Workspace) {
        self.files_read.extend(self.names(path, workspace));
    }

    pub(super) fn add_write(&mut self, path: PathBuf, content: &Content, workspace: &Workspace) {
        for path in self.names(path, workspace) {
            self.files_written.push(Write {
                path,
                content: content.clone(),
                after_commands: self.commands.len(),
            });
        }
    }

    /// Models put `@` before a path as users do, and type a plain space for an unusual one or the reverse.
    fn typed_paths(&self, typed: &str, workspace: &Workspace) -> Vec<PathBuf> {
        let as_typed = resolve(&workspace.cwd, typed);
        let plain = typed.strip_prefix('@').unwrap_or(typed).replace(char::is_whitespace, " ");
        let first_step = Path::new(typed).iter().next().unwrap_or_default();
        let is_scope = typed.starts_with('@') && workspace.cwd.join(first_step).exists();
        if plain == typed || is_scope || as_typed.exists() {
            return vec![as_typed];
        }
        vec![resolve(&workspace.cwd, &plain), as_typed]
    }

    /// The path as it reads from the project, and where it really leads.
    pub(super) fn names(&self, path: PathBuf, workspace: &Workspace) -> Vec<PathBuf> {
        if self.is_recorded {
            return vec![path];
        }
        let real = real_path(&path);
        let spelled = match path.strip_prefix(&workspace.cwd) {
            Ok(inside) => workspace.project.start().join(inside),
            Err(_) => path,
        };
        if spelled == real { vec![real] } else { vec![spelled, real] }
    }
}
