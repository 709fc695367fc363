//! What held calls would have done, until the model does it after all.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base::action::{Action, Content, Invocation};
use base::files::{Project, real_path};
use base::text::{excerpt, one_line};
use serde::{Deserialize, Serialize};

const MOST_NAMED: usize = 5;
const MOST_COMMAND_BYTES: usize = 60;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct HeldWork {
    undone: Vec<Work>,
    /// Writing one of these again is no stand-in for another.
    known_files: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Work {
    File(PathBuf),
    Command { line: String, gists: BTreeSet<String> },
    Tool(String),
}

impl HeldWork {
    /// Text that was written is always work. A command that a rule spoke about may be dropped on purpose.
    pub fn add(&mut self, action: &Action, has_own_rule: bool) {
        let has_text = |content: &Content| !matches!(content, Content::Unknown | Content::Output);
        let writes = action.files_written.iter().filter(|write| has_text(&write.content));
        let mut work: Vec<_> = writes.map(|write| Work::File(real_path(&write.path))).collect();
        self.known_files.extend(action.paths_written().map(real_path));
        if work.is_empty() && !has_own_rule {
            work.push(match &action.command_line {
                Some(line) => Work::Command { line: line.clone(), gists: gists(action) },
                None => Work::Tool(action.tool.clone()),
            });
        }
        for work in work {
            if !self.undone.contains(&work) {
                self.undone.push(work);
            }
        }
    }

    /// Forgets what this action does, also if it does so in another way.
    pub fn settle(&mut self, action: &Action) {
        if self.undone.is_empty() {
            return;
        }
        let files: BTreeSet<_> = action.paths_written().map(real_path).collect();
        let run = gists(action);
        self.undone.retain(|work| match work {
            Work::File(path) => !files.contains(path),
            Work::Command { line, gists } => {
                action.command_line.as_ref() != Some(line) && gists.is_disjoint(&run)
            }
            Work::Tool(name) => *name != action.tool,
        });
        for file in files {
            let is_replaced = |work: &Work| matches!(work, Work::File(held) if stands_in_for(&file, held));
            if !self.known_files.contains(&file)
                && let Some(index) = self.undone.iter().position(is_replaced)
            {
                self.undone.remove(index);
            }
            self.known_files.insert(file);
        }
    }

    pub fn warning(&self, project: &Project) -> Option<String> {
        let mut names: Vec<_> =
            self.undone.iter().take(MOST_NAMED).map(|work| work.describe(project)).collect();
        if self.undone.len() > MOST_NAMED {
            names.push(format!("{} more", self.undone.len() - MOST_NAMED));
        }
        (!names.is_empty()).then(|| {
            format!(
                "pi-brief: this was held and not repeated, so it never ran: {}. If you still want it, ask the model again.",
                names.join(", ")
            )
        })
    }
}

impl Work {
    fn describe(&self, project: &Project) -> String {
        match self {
            Self::File(path) => format!("the write of {}", project.shorten(path).display()),
            Self::Command { line, .. } => format!("`{}`", one_line(excerpt(line, MOST_COMMAND_BYTES))),
            Self::Tool(name) => format!("a call to {name}"),
        }
    }
}

/// A rule may have asked for another name, or another folder.
fn stands_in_for(file: &Path, held: &Path) -> bool {
    let is_renamed = file.parent() == held.parent() && file.extension() == held.extension();
    is_renamed || file.file_name() == held.file_name()
}

/// Each command as its program and first plain word, such as `git commit`, which other options leave the same.
fn gists(action: &Action) -> BTreeSet<String> {
    let gist = |command: &Invocation| {
        let word = command.arguments.iter().find(|argument| !argument.starts_with('-'));
        format!("{} {}", command.name(), word.map_or("", String::as_str))
    };
    action.commands.iter().filter(|command| command.name() != "cd").map(gist).collect()
}
