//! The files that `grep -l`, `rg --files` or `git ls-files` names. An option that is not known here leaves none out.

use std::fs;
use std::path::Path;

use ignore::types::TypesBuilder;
use regex::bytes::{Regex, RegexBuilder};

use super::{Candidate, Listing, Selection, path_patterns};
use crate::action::arguments::{Arguments, is_among};
use crate::action::file_use::SEARCH_VALUED;
use crate::action::words::Word;
use crate::files::Project;

/// A larger file counts as a match, unread.
const MOST_BYTES_SEARCHED: u64 = 8 << 20;
/// In a basic regular expression, these are special only after a backslash.
const SWAPPED_IN_BASIC: &str = "(){}|+?";

#[derive(Clone)]
pub struct Search {
    text: Option<TextFilter>,
    /// As in a rule's `paths`.
    paths: Vec<String>,
    /// Ripgrep's names for kinds of file.
    types: Vec<String>,
    skips_ignored: bool,
}

/// What a `grep` looks for.
#[derive(Clone)]
pub struct TextFilter {
    pattern: String,
    ignores_case: bool,
    is_inverted: bool,
}

impl Search {
    /// `None` if the command prints anything but names.
    pub(super) fn listing(program: &str, words: &[Word], folder: &Path) -> Option<Listing> {
        let arguments = Arguments::parse(words, SEARCH_VALUED);
        let lists_all = program == "git ls-files" || arguments.has("--files");
        if !lists_all && !arguments.has("-l --files-with-matches --name-only") {
            return None;
        }
        let has_pattern_operand = !lists_all && !arguments.has("-e -f --regexp --file");
        let operands = arguments.operands.iter().skip(usize::from(has_pattern_operand));
        let mut roots: Vec<Word> = operands.map(|word| (*word).clone()).collect();

        let mut paths: Vec<_> =
            arguments.values("-g --glob --include").map(|word| word.text.clone()).collect();
        paths.extend(arguments.values("--exclude --exclude-dir").map(|word| format!("!{}", word.text)));
        if program.starts_with("git") {
            paths.extend(roots.drain(..).map(|word| from_pathspec(&word.text)));
        }
        // A file is named if any line lacks the text.
        let text = TextFilter::of(program, words).filter(|text| !lists_all && !text.is_inverted);
        let search = Self {
            text,
            paths,
            types: arguments.values("-t --type").map(|word| word.text.clone()).collect(),
            skips_ignored: !is_among(program, "grep egrep fgrep") && !arguments.has("-u --no-ignore"),
        };
        Some(Listing::new(folder, roots, Selection::Search(search)))
    }

    pub(super) fn keep_found(&self, candidates: &mut Vec<Candidate>, folder: &Path, project: &Project) {
        candidates.retain(|it| !it.entry.is_folder);
        if self.skips_ignored {
            candidates.retain(|it| !it.entry.is_foreign);
        }
        let paths = path_patterns(&self.paths);
        if !paths.is_empty() {
            let is_outside = |path: &Path| !path.starts_with(folder);
            candidates.retain(|it| {
                is_outside(&it.entry.path) || paths.matches_file(&it.entry.path, Some(folder), project)
            });
        }
        let mut types = TypesBuilder::new();
        types.add_defaults();
        for name in &self.types {
            types.select(name);
        }
        if let Ok(types) = types.build() {
            candidates.retain(|it| !types.matched(&it.entry.path, false).is_ignore());
        }
        if let Some(regex) = self.text.as_ref().and_then(TextFilter::regex) {
            candidates.retain(|it| may_hold(&it.entry.path, &regex));
        }
    }
}

/// In git's patterns, `*` also stands for folders.
pub(super) fn from_pathspec(typed: &str) -> String {
    let excluded = [":!", ":^", ":(exclude)"].iter().find_map(|start| typed.strip_prefix(start));
    let pattern = match excluded.unwrap_or(typed).trim_start_matches("./") {
        "" | "." => "*".to_owned(),
        path if path.starts_with('*') || path.contains("**") => path.to_owned(),
        path => format!("/{}", path.replacen("/*", "/**/*", 1)),
    };
    if excluded.is_some() { format!("!{pattern}") } else { pattern }
}

fn may_hold(file: &Path, regex: &Regex) -> bool {
    let Some(data) = file.metadata().ok().filter(fs::Metadata::is_file) else { return false };
    data.len() > MOST_BYTES_SEARCHED || fs::read(file).is_ok_and(|bytes| regex.is_match(&bytes))
}

impl TextFilter {
    /// `None` if the words do not tell.
    pub fn of(program: &str, words: &[Word]) -> Option<Self> {
        let arguments = Arguments::parse(words, SEARCH_VALUED);
        let mut typed: Vec<&Word> = arguments.values("-e --regexp").collect();
        if typed.is_empty() {
            typed.push(arguments.operands.first()?);
        }
        if arguments.has("-f --file") || typed.iter().any(|word| word.has_unknown_part) {
            return None;
        }
        let is_plain = program == "fgrep" || arguments.has("-F -Q --fixed-strings");
        let is_extended =
            is_among(program, "egrep rg ag") || arguments.has("-E -P --extended-regexp --perl-regexp");
        let convert = |word: &Word| match &word.text {
            text if is_plain => regex::escape(text),
            text if is_extended => text.clone(),
            text => from_basic(text),
        };
        let mut pattern = typed.into_iter().map(convert).collect::<Vec<_>>().join("|");
        if arguments.has("-w --word-regexp") {
            pattern = format!(r"\b{{start-half}}(?:{pattern})\b{{end-half}}");
        }
        Some(Self {
            pattern,
            ignores_case: program == "ag" || arguments.has("-i -S --ignore-case --smart-case"),
            is_inverted: arguments.has("-v --invert-match"),
        })
    }

    pub(super) fn keep_passing(&self, lines: &mut Vec<String>) {
        if let Some(regex) = self.regex() {
            lines.retain(|line| regex.is_match(line.as_bytes()) != self.is_inverted);
        }
    }

    fn regex(&self) -> Option<Regex> {
        RegexBuilder::new(&self.pattern).case_insensitive(self.ignores_case).multi_line(true).build().ok()
    }
}

fn from_basic(basic: &str) -> String {
    let mut extended = String::new();
    let mut characters = basic.chars();
    while let Some(mut character) = characters.next() {
        let mut is_escaped = character == '\\';
        if is_escaped {
            character = characters.next().unwrap_or(character);
        }
        is_escaped ^= SWAPPED_IN_BASIC.contains(character);
        extended.extend(is_escaped.then_some('\\'));
        extended.push(character);
    }
    extended
}
