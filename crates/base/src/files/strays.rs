//! Files that look as if they were meant for pi-brief, in a place or under a name that it does not read.

use std::path::Path;

use walkdir::WalkDir;

use super::reader::MAX_ENTRIES;
use super::workspace::Workspace;
use crate::error::{Location, Problem};

/// `advice` is asked about each name down to `depth`, and answers for those that are misplaced.
pub fn search(folder: &Path, depth: usize, advice: impl Fn(&str) -> Option<String>) -> Vec<Problem> {
    let mut strays = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).max_depth(depth).into_iter().take(MAX_ENTRIES).flatten() {
        if let Some(advice) = entry.file_name().to_str().and_then(&advice) {
            let problem = Location::file(entry.path()).problem(format_args!("not read: {advice}"));
            strays.push(problem.coded("stray").warning());
        }
    }
    strays
}

/// Files whose names are almost `file`, and copies of it in the project's root.
pub fn misnamed(workspace: &Workspace, file: &str) -> Vec<Problem> {
    let is_meant = |name: &str| {
        let plain = name.to_lowercase().replace('_', "-");
        plain.strip_prefix(file).is_some_and(|end| ["", "c", "5", ".txt"].contains(&end))
    };
    let mut strays = Vec::new();
    for layer in workspace.layers("") {
        let advice =
            |name: &str| (name != file && is_meant(name)).then(|| format!("its name must be {file}"));
        strays.extend(search(&layer.path, 1, advice));
    }
    for folder in workspace.project.layers.iter().filter(|folder| **folder != workspace.agent_dir) {
        strays.extend(search(folder, 1, |name| is_meant(name).then(|| "it belongs in .pi/".into())));
    }
    strays
}

/// Texts in a folder of Markdown files that have another ending.
pub fn not_markdown(workspace: &Workspace, folder: &str) -> Vec<Problem> {
    let advice = |name: &str| {
        let is_text = [".txt", ".mdc", ".markdown"].iter().any(|end| name.ends_with(end));
        is_text.then(|| "its name must end in .md".to_owned())
    };
    workspace.layers(folder).iter().flat_map(|layer| search(&layer.path, usize::MAX, advice)).collect()
}
