//! Finds the rule files of one folder, and names them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use base::files::{Reader, slashed};

use super::formats::{CLAUDE, CONTEXT, Format, IMPORTED, OWN, OWN_FOLDER};
use super::rule::Home;

pub struct RuleFile {
    pub name: String,
    pub path: PathBuf,
    pub format: &'static Format,
    pub home: Home,
    pub kind: FileKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    WithFrontMatter,
    Plain,
    /// It lies among rules, but its tool does not read it.
    Other,
}

/// A layer's are named like the user's, and so take their place.
pub fn own(reader: &mut Reader, home: &Home) -> Vec<RuleFile> {
    let workspace = reader.workspace;
    let config_dir =
        home.folder().map_or_else(|| workspace.agent_dir.clone(), |folder| workspace.config_dir(folder));
    let prefix = if matches!(home, Home::Nested(_)) { folder_prefix(reader, home) } else { String::new() };
    in_folder(reader, &config_dir.join(OWN_FOLDER), &OWN, home, &prefix)
}

/// Those that were written for other agents.
pub fn imported(reader: &mut Reader, home: &Home) -> Vec<RuleFile> {
    of_formats(reader, IMPORTED, home)
}

pub fn of_formats(reader: &mut Reader, formats: &[&'static Format], home: &Home) -> Vec<RuleFile> {
    let Some(folder) = home.folder() else {
        let folder = std::env::home_dir().map(|home| home.join(CLAUDE.folders[0]));
        return folder
            .map(|folder| in_folder(reader, &folder, &CLAUDE, home, "home:claude/"))
            .unwrap_or_default();
    };
    let mut files = Vec::new();
    for format in formats {
        let prefix = format!("{}{}/", folder_prefix(reader, home), format.name);
        for name in format.files {
            files.extend(single(reader, &folder.join(name), format, home));
        }
        for name in format.folders {
            files.extend(in_folder(reader, &folder.join(name), format, home, &prefix));
        }
    }
    let mut names = HashSet::new();
    for file in &mut files {
        // Such as `a.md` beside `a.mdc`.
        if !names.insert(file.name.clone()) {
            file.name = slashed(reader.workspace.project.shorten(&file.path));
        }
    }
    files
}

/// The one that counts, and then those that it takes precedence over.
pub fn context(reader: &mut Reader, names: &[&str], folder: &Path, home: &Home) -> Vec<RuleFile> {
    let mut files: Vec<_> =
        names.iter().filter_map(|name| single(reader, &folder.join(name), &CONTEXT, home)).collect();
    // A disk that ignores case shows one file under both spellings.
    files.dedup_by(|a, b| a.name.eq_ignore_ascii_case(&b.name));
    files
}

fn single(reader: &mut Reader, path: &Path, format: &'static Format, home: &Home) -> Option<RuleFile> {
    reader.is_file(path).then(|| RuleFile {
        name: slashed(reader.workspace.project.shorten(path)),
        path: path.to_owned(),
        format,
        home: home.clone(),
        kind: FileKind::Plain,
    })
}

fn in_folder(
    reader: &mut Reader,
    folder: &Path,
    format: &'static Format,
    home: &Home,
    prefix: &str,
) -> Vec<RuleFile> {
    let mut files = Vec::new();
    for file in reader.files_below(folder) {
        let stem = format.stem(&file);
        let kind = if stem.is_some() { FileKind::WithFrontMatter } else { FileKind::Other };
        let name = format!("{prefix}{}", stem.unwrap_or(&file));
        files.push(RuleFile { name, path: folder.join(&file), format, home: home.clone(), kind });
    }
    files
}

/// Empty in the project's root.
fn folder_prefix(reader: &Reader, home: &Home) -> String {
    let inside = slashed(reader.workspace.project.shorten(home.folder().unwrap_or(Path::new(""))));
    if inside.is_empty() { String::new() } else { format!("{inside}:") }
}
