//! The files that `grep -l`, `rg --files` or `git ls-files` names. An option that is not known here leaves none out.

use std::fs;
use std::path::Path;

use ignore::types::TypesBuilder;
use regex::bytes::{Regex, RegexBuilder};

use super::narrowing::{Narrowing, Pathspecs};
use super::{Candidate, Listing, Selection};
use crate::action::arguments::{Arguments, is_among};
use crate::action::file_use::SEARCH_VALUED;
use crate::action::words::Word;
use crate::files::{Project, real_path, tracked_files};

/// A larger file counts as a match, unread.
const MOST_BYTES_SEARCHED: u64 = 8 << 20;
/// In a basic regular expression, these are special only after a backslash.
const SWAPPED_IN_BASIC: &str = "(){}|+?";

#[derive(Clone)]
pub struct Search {
    text: Option<TextFilter>,
    narrowing: Narrowing,
    /// Ripgrep's names for kinds of file.
    types: Vec<String>,
    skips_ignored: bool,
    /// Of git's commands.
    tracking: Option<Tracking>,
}

#[derive(Clone, Copy, PartialEq)]
enum Tracking {
    Tracked,
    Untracked,
}

/// What a `grep` looks for.
#[derive(Clone)]
pub struct TextFilter {
    pattern: String,
    ignores_case: bool,
    is_inverted: bool,
}

impl Search {
    /// `None` if the command prints anything but names, or if the disk does not tell which.
    pub(super) fn listing(program: &str, words: &[Word], folder: &Path) -> Option<Listing> {
        if program == "git ls-files" {
            return Self::of_index(words, folder);
        }
        let arguments = Arguments::parse(words, SEARCH_VALUED);
        let lists_all = arguments.has("--files");
        if !lists_all && !arguments.has("-l --files-with-matches --name-only") {
            return None;
        }
        let has_pattern_operand = !lists_all && !arguments.has("-e -f --regexp --file");
        let operands = arguments.operands.get(usize::from(has_pattern_operand)..)?;
        // A file is named if any line lacks the text.
        let text = TextFilter::of(program, &arguments).filter(|text| !lists_all && !text.is_inverted);
        if program == "git grep" {
            let Pathspecs { narrowing, roots } = Pathspecs::new(operands, folder);
            let skips_ignored = arguments.has("--untracked");
            let tracking = (!skips_ignored).then_some(Tracking::Tracked);
            let search = Self { text, narrowing, types: Vec::new(), skips_ignored, tracking };
            return Some(Listing::new(folder, roots, Selection::Search(search)));
        }

        let is_grep = is_among(program, "grep egrep fgrep");
        if is_grep && operands.is_empty() && !arguments.has("-r -R --recursive") {
            return None;
        }
        let patterns = arguments.path_patterns("-g --glob --iglob --include", "--exclude --exclude-dir");
        let search = Self {
            text,
            narrowing: Narrowing { patterns, base: folder.to_owned() },
            types: arguments.values("-t --type").map(|word| word.text.clone()).collect(),
            skips_ignored: !is_grep && !arguments.has("-u --no-ignore"),
            tracking: None,
        };
        let roots = operands.iter().map(|word| (*word).clone()).collect();
        Some(Listing::new(folder, roots, Selection::Search(search)))
    }

    fn of_index(words: &[Word], folder: &Path) -> Option<Listing> {
        let arguments = Arguments::parse(words, "");
        let is_plain = |name| is_among(name, "-z -c -o --cached --others --exclude-standard");
        if !arguments.names().all(is_plain) {
            return None;
        }
        let tracking = match (arguments.has("-c --cached"), arguments.has("-o --others")) {
            (true, true) => None,
            (false, true) => Some(Tracking::Untracked),
            (_, false) => Some(Tracking::Tracked),
        };
        let skips_ignored = tracking != Some(Tracking::Tracked) && arguments.has("--exclude-standard");
        let Pathspecs { narrowing, roots } = Pathspecs::new(&arguments.operands, folder);
        let search = Self { text: None, narrowing, types: Vec::new(), skips_ignored, tracking };
        Some(Listing::new(folder, roots, Selection::Search(search)))
    }

    pub(super) fn keep_found(&self, candidates: &mut Vec<Candidate>, project: &Project) {
        candidates.retain(|it| !it.entry.is_folder);
        if self.skips_ignored {
            candidates.retain(|it| !it.is_ignored);
        }
        if let Some(tracking) = self.tracking {
            let tracked = tracked_files(&real_path(&self.narrowing.base));
            candidates.retain(|it| tracked.contains(&it.entry.path) == (tracking == Tracking::Tracked));
        }
        self.narrowing.keep_matching(candidates, project);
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

fn may_hold(file: &Path, regex: &Regex) -> bool {
    let Some(data) = file.metadata().ok().filter(fs::Metadata::is_file) else { return false };
    data.len() > MOST_BYTES_SEARCHED || fs::read(file).is_ok_and(|bytes| regex.is_match(&bytes))
}

impl TextFilter {
    /// `None` if the words do not tell.
    pub fn of(program: &str, arguments: &Arguments) -> Option<Self> {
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
        let build = |pattern: &str| {
            RegexBuilder::new(pattern).case_insensitive(self.ignores_case).multi_line(true).build()
        };
        // To grep, a brace that begins no count is plain text.
        build(&self.pattern).or_else(|_| build(&self.pattern.replace('{', r"\{"))).ok()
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
