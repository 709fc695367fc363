//! What held calls would have done, until the model does it after all.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base::action::{Action, Content, Invocation, Write};
use base::files::{Project, real_path};
use base::text::{excerpt, one_line};
use serde::{Deserialize, Serialize};

const MOST_NAMED: usize = 5;
const MOST_WORDS: usize = 200;
const MOST_COMMAND_BYTES: usize = 60;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct HeldWork(Vec<Work>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Work {
    /// `replaced` has the lines that an edit replaces, and is empty for any other write.
    File {
        path: PathBuf,
        replaced: BTreeSet<String>,
        /// The first words of its text, by which it is known under another name.
        #[serde(default)]
        words: BTreeSet<String>,
    },
    Command {
        line: String,
        gists: BTreeSet<String>,
    },
    /// `files` are those that its input names, if it is a script.
    Tool {
        name: String,
        files: BTreeSet<PathBuf>,
    },
}

impl HeldWork {
    /// Text that was written is always work. A command that a rule spoke about may be dropped on purpose.
    pub fn add(&mut self, action: &Action, has_own_rule: bool) {
        let file = |write: &Write| Work::File {
            path: real_path(&write.path),
            replaced: replaced_lines(write),
            words: words(write).take(MOST_WORDS).map(str::to_owned).collect(),
        };
        let mut work: Vec<_> =
            action.files_written.iter().filter(|write| has_text(write)).map(file).collect();
        let named: BTreeSet<_> =
            action.mentions.iter().flat_map(|it| it.paths_written()).map(real_path).collect();
        if work.is_empty() && (!has_own_rule || !named.is_empty()) {
            work.push(match &action.command_line {
                Some(line) => Work::Command { line: line.clone(), gists: gists(action) },
                None => Work::Tool { name: action.tool.clone(), files: named },
            });
        }
        for work in work {
            if !self.0.contains(&work) {
                self.0.push(work);
            }
        }
    }

    /// Forgets what this action is about to do, also if it does so in another way.
    pub fn settle(&mut self, action: &Action) {
        if self.0.is_empty() {
            return;
        }
        let run = gists(action);
        self.0.retain(|work| match work {
            Work::File { .. } => true,
            Work::Command { line, gists } => {
                action.command_line.as_ref() != Some(line) && gists.is_disjoint(&run)
            }
            Work::Tool { name, .. } => *name != action.tool,
        });
        for write in &action.files_written {
            self.settle_write(write);
        }
    }

    fn settle_write(&mut self, write: &Write) {
        let file = real_path(&write.path);
        let lines = replaced_lines(write);
        let count = self.0.len();
        self.0.retain(|work| match work {
            Work::File { path, replaced, .. } => {
                let is_another_place =
                    !replaced.is_empty() && !lines.is_empty() && !overlap(replaced, &lines);
                *path != file || is_another_place
            }
            Work::Tool { files, .. } => !files.contains(&file),
            Work::Command { .. } => true,
        });
        // A rule may have asked for a new file, under another name or in another folder.
        let is_replaced = |work: &Work| matches!(work, Work::File { path, words, .. } if stands_in_for(&file, path) && has_most_of(words, write));
        if self.0.len() == count
            && has_text(write)
            && !file.exists()
            && let Some(index) = self.0.iter().position(is_replaced)
        {
            self.0.remove(index);
        }
    }

    pub fn warning(&self, project: &Project) -> Option<String> {
        let mut names: Vec<_> = self.0.iter().map(|work| work.describe(project)).collect();
        names.dedup();
        if names.len() > MOST_NAMED {
            let hidden = names.split_off(MOST_NAMED).len();
            names.push(format!("{hidden} more"));
        }
        (!names.is_empty()).then(|| {
            format!(
                "pi-brief: the model did not repeat what was held, so this never ran: {}. If you still want it, ask again.",
                names.join(", ")
            )
        })
    }
}

impl Work {
    fn describe(&self, project: &Project) -> String {
        match self {
            Self::File { path, replaced, .. } => {
                let call = if replaced.is_empty() { "the write" } else { "an edit" };
                format!("{call} of {}", project.shorten(path).display())
            }
            Self::Command { line, .. } => format!("`{}`", one_line(excerpt(line, MOST_COMMAND_BYTES))),
            Self::Tool { name, .. } => format!("a call to {name}"),
        }
    }
}

fn has_text(write: &Write) -> bool {
    !matches!(write.content, Content::Unknown | Content::Output)
}

fn words(write: &Write) -> impl Iterator<Item = &str> {
    let texts: Vec<&str> = match &write.content {
        Content::Whole(text) | Content::Appended(text) => vec![text],
        Content::Edits(edits) => edits.iter().map(|edit| edit.new_text.as_str()).collect(),
        Content::Unknown | Content::Output => Vec::new(),
    };
    texts
        .into_iter()
        .flat_map(|text| text.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty())
}

fn has_most_of(held_words: &BTreeSet<String>, write: &Write) -> bool {
    let shared: BTreeSet<_> = words(write).filter(|word| held_words.contains(*word)).collect();
    2 * shared.len() >= held_words.len()
}

fn replaced_lines(write: &Write) -> BTreeSet<String> {
    let Content::Edits(edits) = &write.content else { return BTreeSet::new() };
    let lines = edits.iter().flat_map(|edit| edit.old_text.lines());
    lines.map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// A second try may quote more or less of a line.
fn overlap(a: &BTreeSet<String>, b: &BTreeSet<String>) -> bool {
    a.iter().any(|a| b.iter().any(|b| a.contains(b) || b.contains(a)))
}

fn stands_in_for(file: &Path, held: &Path) -> bool {
    let is_renamed = file.parent() == held.parent() && file.extension() == held.extension();
    is_renamed || file.file_name() == held.file_name()
}

/// Each command as its program and what it is told to do, such as `git commit` or `npm run lint`.
fn gists(action: &Action) -> BTreeSet<String> {
    let gist = |command: &Invocation| {
        let mut words = command.arguments.iter().filter(|argument| !argument.starts_with('-'));
        let verb = words.find(|word| !["run", "exec", "compose"].contains(&word.as_str()));
        format!("{} {}", command.name(), verb.map_or("", String::as_str))
    };
    action.commands.iter().filter(|command| !command.is_inert()).map(gist).collect()
}
