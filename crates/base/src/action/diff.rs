//! The files that `git apply`, `git am` or `patch` changes with a unified diff.

use std::path::Path;

use super::arguments::Arguments;
use super::effects::{Content, Edit};
use super::words::{Word, decode_escapes};
use crate::files::Project;
use crate::patterns::PathPatterns;

const GIT_HEADER: &str = "diff --git ";
const NO_FILE: &str = "/dev/null";

/// A command that applies a diff.
pub struct Patching {
    /// The files that hold the diff. With none, it comes on standard input.
    pub sources: Vec<Word>,
    /// The file to change, whatever the diff names.
    target: Option<String>,
    /// The folders to drop from the start of each name. Without a number, `patch` drops them all.
    dropped_folders: Option<usize>,
    /// The folder to put before each name.
    folder: String,
    is_reversed: bool,
    program: Program,
    /// Of `--include` and `--exclude`.
    patterns: Vec<String>,
}

#[derive(Clone, Copy)]
enum Program {
    Patch,
    GitApply,
    GitAm,
}

pub struct Patched {
    pub name: String,
    pub content: Content,
}

/// One file's part of a diff.
#[derive(Default)]
struct FileDiff<'a> {
    /// Before and after, and more than once.
    names: Vec<String>,
    /// Git gives the names of a renamed file without their first folder.
    bare_names: Vec<String>,
    hunk_lines: Vec<&'a str>,
}

impl Patching {
    /// `None` if it changes no file in the work tree.
    pub fn of_git(verb: &str, words: &[Word]) -> Option<Self> {
        let arguments = Arguments::parse(words, "-p -C --directory --include --exclude --whitespace");
        let only_reports = arguments.has("--check --stat --numstat --summary") && !arguments.has("--apply");
        if only_reports || arguments.has("--cached --abort --skip --quit --continue") {
            return None;
        }
        let sources = arguments.operands.iter().filter(|word| word.text != "-");
        let patching = Self::new(&arguments);
        Some(Self {
            sources: sources.map(|word| (*word).clone()).collect(),
            dropped_folders: patching.dropped_folders.or(Some(1)),
            program: if verb == "am" { Program::GitAm } else { Program::GitApply },
            patterns: arguments.path_patterns("--include", "--exclude"),
            ..patching
        })
    }

    pub fn of_patch(words: &[Word]) -> Option<Self> {
        let arguments = Arguments::parse(words, "-p -i -d -o -r -F -z --strip --input --directory --output");
        let source = arguments.values("-i --input").next().or(arguments.operands.get(1).copied());
        let target = arguments.values("-o --output").next().or(arguments.operands.first().copied());
        (!arguments.has("--dry-run")).then(|| Self {
            sources: source.into_iter().cloned().collect(),
            target: target.map(|word| word.text.clone()),
            ..Self::new(&arguments)
        })
    }

    fn new(arguments: &Arguments) -> Self {
        Self {
            sources: Vec::new(),
            target: None,
            dropped_folders: arguments.values("-p --strip").next().and_then(|word| word.text.parse().ok()),
            folder: arguments
                .values("-d --directory")
                .next()
                .map(|word| word.text.clone())
                .unwrap_or_default(),
            is_reversed: arguments.has("-R --reverse"),
            program: Program::Patch,
            patterns: Vec::new(),
        }
    }

    /// Whether the names count from the repository's root, and not from the current folder.
    pub fn counts_from_root(&self, diff: &str) -> bool {
        match self.program {
            Program::Patch => false,
            Program::GitApply => diff.lines().any(|line| line.starts_with(GIT_HEADER)),
            Program::GitAm => true,
        }
    }

    pub fn changes(&self, diff: &str, project: &Project) -> Vec<Patched> {
        let patterns = PathPatterns::of_valid(&self.patterns);
        let is_wanted =
            |name: &&str| patterns.matches_file(&project.root.join(name), Some(&project.root), project);
        let mut files = file_diffs(diff);
        if files.is_empty() {
            files.push(FileDiff::default());
        }
        let mut changes = Vec::new();
        for file in files {
            let content = self.content(&file.hunk_lines);
            let mut names: Vec<_> = file.names.iter().map(|name| self.shortened(name)).collect();
            names.extend(file.bare_names.iter().map(String::as_str));
            if let Some(target) = &self.target {
                names = vec![target];
            }
            if !patterns.is_empty() {
                names.retain(is_wanted);
            }
            names.sort_unstable();
            names.dedup();
            for name in names {
                let name = Path::new(&self.folder).join(name).to_string_lossy().into_owned();
                changes.push(Patched { name, content: content.clone() });
            }
        }
        changes
    }

    fn content(&self, hunk_lines: &[&str]) -> Content {
        let reverse = |edit: &Edit| Edit { old_text: edit.new_text.clone(), new_text: edit.old_text.clone() };
        match Content::of_hunks(hunk_lines) {
            Content::Edits(edits) if self.is_reversed => Content::Edits(edits.iter().map(reverse).collect()),
            content => content,
        }
    }

    fn shortened<'a>(&self, name: &'a str) -> &'a str {
        let parts = self.dropped_folders.map_or(usize::MAX, |count| count.saturating_add(1));
        name.splitn(parts, '/').last().unwrap_or(name)
    }
}

/// The counts in a hunk's header are passed over, since models often get them wrong.
fn file_diffs(diff: &str) -> Vec<FileDiff<'_>> {
    let mut files: Vec<FileDiff> = Vec::new();
    let mut lines = diff.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            let names = [old, &new["+++ ".len()..]].into_iter().map(file_name);
            files.push(FileDiff {
                names: names.filter(|name| name != NO_FILE).collect(),
                ..FileDiff::default()
            });
        } else if let Some(both) = line.strip_prefix(GIT_HEADER) {
            // Only this line names a binary or empty file, or one whose mode changes.
            let names = both.rfind(" b/").map(|at| file_name(&both[at + 1..]));
            files.push(FileDiff { names: names.into_iter().collect(), ..FileDiff::default() });
        } else if let Some(file) = files.last_mut() {
            if let Some(name) = line.strip_prefix("rename from ") {
                file.bare_names.push(file_name(name));
            } else if line.starts_with("@@") || !file.hunk_lines.is_empty() {
                file.hunk_lines.push(line);
            }
        }
    }
    files
}

/// `diff` puts a time after a tab.
fn file_name(header: &str) -> String {
    let name = header.split('\t').next().unwrap_or(header).trim_end();
    match name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => decode_escapes(quoted).into_owned(),
        None => name.to_owned(),
    }
}
