//! `@file` in a rule's text, and Kiro's `#[[file:…]]`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use base::files::{Reader, Source, front_matter, is_on_other_share, real_path, resolve};
use base::text::unix_line_ends;

/// As in Claude Code.
const MOST_DEPTH: usize = 5;

pub struct Imported {
    pub path: PathBuf,
    pub text: String,
}

/// `body`, without the lines that only import, and then each imported file.
pub fn expand(reader: &mut Reader, source: &Source, body: &str, folder: Option<&Path>) -> Vec<Imported> {
    if !body.contains('@') && !body.contains("#[[") {
        return vec![Imported { path: source.path.clone(), text: body.to_owned() }];
    }
    let mut expansion = Expansion { reader, rule: source, folder, seen: HashSet::new(), texts: Vec::new() };
    expansion.add(&source.path, body, 0);
    expansion.texts
}

struct Expansion<'a, 'w> {
    reader: &'a mut Reader<'w>,
    rule: &'a Source,
    /// Cursor and Kiro count a path from here, and Claude Code from the file that names it.
    folder: Option<&'a Path>,
    seen: HashSet<PathBuf>,
    texts: Vec<Imported>,
}

impl Expansion<'_, '_> {
    fn add(&mut self, path: &Path, text: &str, depth: usize) {
        let place = self.texts.len();
        self.texts.push(Imported { path: path.to_owned(), text: String::new() });
        let mut is_in_code = false;
        for line in text.split_inclusive('\n') {
            is_in_code ^= line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
            let mut is_only_import = false;
            if !is_in_code && depth < MOST_DEPTH {
                for typed in named_files(line) {
                    let is_alone = line.split_whitespace().count() == 1;
                    is_only_import = self.import(path, typed, is_alone, depth) && is_alone;
                }
            }
            if !is_only_import {
                self.texts[place].text.push_str(line);
            }
        }
    }

    /// Returns whether the file's text is among the texts now. `@` also begins decorators, packages and names.
    fn import(&mut self, from: &Path, typed: &str, is_alone: bool, depth: usize) -> bool {
        let real = real_path(from);
        let folders = [from.parent(), real.parent(), self.folder].into_iter().flatten();
        let mut paths =
            folders.map(|folder| resolve(folder, typed)).filter(|path| !is_on_other_share(path, &real));
        let Some(path) = paths.find(|path| self.reader.is_file(path)) else {
            if is_alone && (typed.ends_with(".md") || typed.ends_with(".mdc")) {
                let problem =
                    self.rule.whole().problem(format_args!("it imports {typed}, which does not exist"));
                self.reader.report(problem.coded("missing-import").warning());
            }
            return false;
        };
        self.seen.insert(real.clone());
        if !self.seen.insert(real_path(&path)) {
            return true;
        }
        let Some(source) = self.reader.import(self.rule, &path) else { return false };
        let text = unix_line_ends(&source.text);
        let is_markdown = path.extension().is_some_and(|extension| extension == "md" || extension == "mdc");
        if is_markdown {
            self.add(&path, front_matter::parse(&text).map_or(&text, |document| document.body), depth + 1);
        } else {
            self.texts.push(Imported { path, text });
        }
        true
    }
}

/// Those outside `code spans`.
fn named_files(line: &str) -> impl Iterator<Item = &str> {
    let words =
        line.split('`').step_by(2).filter(|prose| prose.contains(['@', '#'])).flat_map(str::split_whitespace);
    words.filter_map(|word| {
        let word = word.trim_start_matches(['(', '*']);
        let typed = word.strip_prefix('@').or_else(|| word.strip_prefix("#[[file:"))?;
        let typed = typed.split('#').next()?;
        Some(typed.trim_end_matches(|c: char| ".,;:!?)]*".contains(c))).filter(|typed| !typed.is_empty())
    })
}
