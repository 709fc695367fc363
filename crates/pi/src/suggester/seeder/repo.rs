//! The files that the seeder may see. Its tools work on this list alone, so no path can lead elsewhere.

use std::path::{Path, PathBuf};

use base::files::{may_be_secret, read_text, real_path};

use super::texts;

const MOST_FILES: usize = 100_000;
const SKIPPED_FOLDERS: [&str; 12] = [
    ".git",
    ".pi",
    "node_modules",
    "dist",
    "build",
    "coverage",
    ".ssh",
    ".aws",
    ".gnupg",
    ".kube",
    ".docker",
    "secrets",
];

pub struct Repo {
    pub root: PathBuf,
    /// Sorted paths from the root, with `/`.
    pub files: Vec<String>,
}

impl Repo {
    /// A home directory, or one above it, is no project.
    pub fn is_seedable(cwd: &Path) -> bool {
        let cwd = real_path(cwd);
        cwd.parent().is_some() && !std::env::home_dir().is_some_and(|home| real_path(&home).starts_with(&cwd))
    }

    /// Leaves out what git ignores, likely secrets, and links.
    pub fn scan(root: &Path) -> Self {
        let walk =
            ignore::WalkBuilder::new(root).hidden(false).require_git(false).filter_entry(may_be_seen).build();
        let relative = |entry: ignore::DirEntry| {
            let path = entry.path().strip_prefix(root).ok()?;
            Some(path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
        };
        let files = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let mut files: Vec<_> = files.filter_map(relative).take(MOST_FILES).collect();
        files.sort();
        Self { root: root.to_owned(), files }
    }

    /// A path as the model wrote it, in the form that the list has.
    pub fn relative<'a>(&self, typed: &'a str) -> &'a str {
        let below_root = Path::new(typed).strip_prefix(&self.root).ok().and_then(Path::to_str);
        let path = below_root.unwrap_or(typed).trim_start_matches("./").trim_end_matches('/');
        if path == "." { "" } else { path }
    }

    pub fn file(&self, typed: &str) -> Option<&str> {
        let wanted = self.relative(typed);
        let index = self.files.binary_search_by(|file| file.as_str().cmp(wanted)).ok()?;
        Some(&self.files[index])
    }

    pub fn below<'a>(&'a self, typed: &'a str) -> impl Iterator<Item = &'a str> {
        let folder = self.relative(typed);
        self.files.iter().map(String::as_str).filter(move |file| Path::new(file).starts_with(folder))
    }

    pub fn text(&self, typed: &str) -> Result<String, String> {
        let path = self.root.join(self.file(typed).ok_or(texts::NO_FILE)?);
        // It may have become a link since the scan.
        if path.is_symlink() || !real_path(&path).starts_with(real_path(&self.root)) {
            return Err(texts::FORBIDDEN.into());
        }
        match read_text(&path).map_err(|problem| problem.message)? {
            Some(text) if !text.contains("PRIVATE KEY-----") => Ok(text),
            _ => Err(texts::FORBIDDEN.into()),
        }
    }
}

fn may_be_seen(entry: &ignore::DirEntry) -> bool {
    if entry.depth() == 0 {
        return true;
    }
    let (Some(kind), Some(name)) = (entry.file_type(), entry.file_name().to_str()) else { return false };
    if kind.is_dir() { !SKIPPED_FOLDERS.contains(&name) } else { kind.is_file() && !may_be_secret(name) }
}
