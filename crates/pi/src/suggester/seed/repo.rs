//! The files that the seeder may see. Its tools work on this list alone, so no path can lead elsewhere.

use std::path::{Path, PathBuf};

use base::files::{may_be_secret, read_text, real_path};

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
        let is_allowed = |entry: &ignore::DirEntry| match (entry.file_type(), entry.file_name().to_str()) {
            _ if entry.depth() == 0 => true,
            (Some(kind), Some(name)) if kind.is_dir() => !SKIPPED_FOLDERS.contains(&name),
            (Some(kind), Some(name)) => kind.is_file() && !may_be_secret(name),
            _ => false,
        };
        let walk =
            ignore::WalkBuilder::new(root).hidden(false).require_git(false).filter_entry(is_allowed).build();
        let relative = |entry: ignore::DirEntry| {
            Some(entry.path().strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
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
        self.files
            .binary_search_by(|file| file.as_str().cmp(wanted))
            .ok()
            .map(|index| self.files[index].as_str())
    }

    pub fn below<'a>(&'a self, typed: &'a str) -> impl Iterator<Item = &'a str> {
        let folder = self.relative(typed);
        self.files.iter().map(String::as_str).filter(move |file| Path::new(file).starts_with(folder))
    }

    pub fn text(&self, typed: &str) -> Result<String, String> {
        let path = self.root.join(self.file(typed).ok_or("there is no such file, or it may not be read")?);
        // It may have become a link since the scan.
        let is_inside = real_path(&path).starts_with(real_path(&self.root)) && !path.is_symlink();
        let text =
            is_inside.then(|| read_text(&path)).transpose().map_err(|problem| problem.message)?.flatten();
        text.filter(|text| !text.contains("PRIVATE KEY-----")).ok_or_else(|| "it may not be read".into())
    }
}
