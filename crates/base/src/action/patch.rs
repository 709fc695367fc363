//! The files that a patch between `*** Begin Patch` and `*** End Patch` changes.

use std::path::Path;

use super::effects::{Action, Content, Edit};
use crate::files::{Workspace, resolve};

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Add,
    Update,
    Delete,
}

const HEADERS: [(&str, Verb); 3] =
    [("*** Add File:", Verb::Add), ("*** Update File:", Verb::Update), ("*** Delete File:", Verb::Delete)];

struct FileChange<'a> {
    verb: Verb,
    path: &'a str,
    moved_to: Option<&'a str>,
    lines: Vec<&'a str>,
}

impl Action {
    /// Returns whether the text holds a patch. Its paths count from `folder`.
    pub fn patches(&mut self, folder: &Path, text: &str, workspace: &Workspace) -> bool {
        let Some((_, patch)) = text.split_once("*** Begin Patch") else { return false };
        self.patches_in_part(folder, patch, workspace);
        true
    }

    /// The same for some lines of a patch. Returns whether they name a file.
    pub(super) fn patches_in_part(&mut self, folder: &Path, lines: &str, workspace: &Workspace) -> bool {
        let mut changes = file_changes(lines);
        changes.retain(|change| !change.path.is_empty());
        for change in &changes {
            let moved_to = change.moved_to.map(|path| resolve(folder, path));
            self.patches_file(
                &resolve(folder, change.path),
                moved_to.as_deref(),
                &change.content(),
                workspace,
            );
        }
        !changes.is_empty()
    }

    pub fn patches_file(
        &mut self,
        path: &Path,
        moved_to: Option<&Path>,
        content: &Content,
        workspace: &Workspace,
    ) {
        self.also_called.push(if matches!(content, Content::Whole(_)) { "write" } else { "edit" });
        if moved_to.is_some() {
            self.add_write(path.to_owned(), &Content::Unknown, workspace);
        }
        self.add_write(moved_to.unwrap_or(path).to_owned(), content, workspace);
    }
}

fn file_changes(patch: &str) -> Vec<FileChange<'_>> {
    let mut changes: Vec<FileChange> = Vec::new();
    for line in patch.lines() {
        // A header may be indented, except among changed lines, where a space begins an unchanged one.
        let is_in_hunk =
            changes.last().is_some_and(|change| change.verb == Verb::Update && !change.lines.is_empty());
        let bare = if is_in_hunk { line } else { line.trim_start() };
        if let Some((path, verb)) =
            HEADERS.iter().find_map(|(header, verb)| Some((bare.strip_prefix(header)?, *verb)))
        {
            changes.push(FileChange { verb, path: path.trim(), moved_to: None, lines: Vec::new() });
        } else if let Some(change) = changes.last_mut() {
            match bare.strip_prefix("*** Move to:") {
                Some(target) => change.moved_to = Some(target.trim()),
                None => change.lines.push(line),
            }
        }
    }
    changes
}

impl FileChange<'_> {
    fn content(&self) -> Content {
        match self.verb {
            Verb::Add => Content::Whole(with_marks(&self.lines, &['+']).into()),
            Verb::Update => Content::of_hunks(&self.lines),
            Verb::Delete => Content::Unknown,
        }
    }
}

impl Content {
    /// From lines as in a unified diff, without its file headers.
    pub fn of_hunks(lines: &[&str]) -> Self {
        let hunks = lines.split(|line| line.starts_with("@@")).filter(|hunk| !hunk.is_empty());
        let edit =
            |hunk| Edit { old_text: with_marks(hunk, &[' ', '-']), new_text: with_marks(hunk, &[' ', '+']) };
        Self::Edits(hunks.map(edit).collect())
    }
}

fn with_marks(lines: &[&str], marks: &[char]) -> String {
    lines.iter().filter_map(|line| line.strip_prefix(marks)).flat_map(|line| [line, "\n"]).collect()
}
