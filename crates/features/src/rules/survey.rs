//! Every rule of the repository, found by walking it. A session never does that.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use base::error::{Location, Problem};
use base::files::tree::{Folder, Listing};
use base::files::{Reader, is_repository};
use base::ports::Ui;

use super::formats::{CONTEXT, IMPORTED};
use super::load::{Loaded, NotRead};
use super::options::Options;
use super::places::{self, FileKind};
use super::rule::{Home, Rule};
use super::rulebook::Rulebook;
use super::set::RuleSet;

/// Outside a repository the start folder may be a whole home or disk.
const MOST_FOLDERS_OUTSIDE: u64 = 5_000;
const QUICK: Duration = Duration::from_millis(100);

pub struct Survey {
    pub book: Rulebook,
    /// The layers' first.
    pub sets: Vec<Arc<RuleSet>>,
    pub not_read: Vec<NotRead>,
    /// The files that `rules.import` would add.
    pub importable: Vec<PathBuf>,
    /// The names of the rules whose paths match a file.
    pub matching: HashSet<String>,
    pub is_complete: bool,
}

impl Survey {
    pub fn take(reader: &mut Reader, options: Options, ui: &dyn Ui) -> Self {
        let workspace = reader.workspace;
        let project = &workspace.project;
        let book = Rulebook::load(reader, options);
        let mut survey = Self {
            sets: vec![Arc::clone(&book.layers)],
            not_read: book.loaded.not_read.clone(),
            book,
            importable: Vec::new(),
            matching: HashSet::new(),
            is_complete: true,
        };
        if !survey.book.options.imports_from_home {
            survey.add_importable(reader, &Home::User);
        }
        let began = Instant::now();
        let mut pending = vec![Folder::root(project)];
        let mut done = 0;
        let is_bounded = !is_repository(&project.root);
        while let Some(folder) = pending.pop() {
            let listing = folder.list(project);
            survey.visit(reader, &folder.path, &listing);
            pending.extend(listing.folders);
            done += 1;
            if began.elapsed() > QUICK {
                ui.set_progress(done, done + pending.len() as u64 + 1);
            }
            if is_bounded && done == MOST_FOLDERS_OUTSIDE {
                survey.is_complete = false;
                let message =
                    format!("this is no repository, so only {done} folders were searched for rules");
                reader.report(Location::file(&project.root).problem(message).warning());
                break;
            }
        }
        ui.set_progress(done, done);
        survey.sets[1..].sort_by(|a, b| a.nested_folder().cmp(&b.nested_folder()));
        survey.importable.sort();
        survey
    }

    /// `.claude/CLAUDE.md` is also the `CLAUDE.md` of a nested folder, and is given once.
    pub fn rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        let mut paths = HashSet::new();
        self.sets.iter().flat_map(|set| set.rules()).filter(move |rule| paths.insert(&rule.path))
    }

    pub fn importable_warnings(&self) -> impl Iterator<Item = Problem> {
        let message = "not read: it is for another agent. `pi-brief rules import` would add it, and \
                       setting rules.import to false ends this warning";
        self.importable
            .iter()
            .map(move |path| Location::file(path).problem(message).coded("importable").warning())
    }

    fn visit(&mut self, reader: &mut Reader, folder: &Path, listing: &Listing) {
        let workspace = reader.workspace;
        let is_layer = workspace.project.layers.iter().any(|layer| layer == folder);
        let is_sign = |name: &OsStr| {
            let has_rules = |name| IMPORTED.iter().chain([&&CONTEXT]).any(|format| format.may_be_in(name));
            Some(name) == workspace.project_dir.file_name() || name.to_str().is_some_and(has_rules)
        };
        if listing.names().filter(|name| may_be_sign(name)).any(is_sign) {
            if !is_layer {
                let mut loaded = Loaded::nested(reader, folder, &self.book.options);
                let rules = loaded.take_rules();
                self.not_read.extend(loaded.not_read);
                if !rules.is_empty() {
                    self.sets.push(Arc::new(RuleSet::new(rules)));
                }
            }
            if !self.book.options.import {
                self.add_importable(reader, &Home::Nested(folder.to_owned()));
            }
        }
        for set in &self.sets {
            if set.nested_folder().is_some_and(|home| !folder.starts_with(home)) {
                continue;
            }
            for file in &listing.files {
                for rule in set.path_candidates(file) {
                    if !self.matching.contains(&rule.name) && rule.matches_path(file, &workspace.project) {
                        self.matching.insert(rule.name.clone());
                    }
                }
            }
        }
    }

    fn add_importable(&mut self, reader: &Reader, home: &Home) {
        // Their problems are nobody's concern yet.
        let files = places::imported(&mut Reader::new(reader.workspace), home);
        self.importable
            .extend(files.into_iter().filter(|file| file.kind != FileKind::Other).map(|file| file.path));
    }
}

/// Spares nearly every name the comparison with each format.
fn may_be_sign(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    [".", "AGENTS.", "CLAUDE."].iter().any(|start| name.starts_with(start.as_bytes()))
}
