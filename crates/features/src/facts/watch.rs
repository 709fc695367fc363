//! The files that an item's `watch` patterns mean, and how they look on the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use base::files::tree::Folder;
use base::files::{Project, expand_home};
use base::patterns::{PathPatterns, TrailingStars, lower_case};
use base::text::{expand_braces, sha256};
use walkdir::WalkDir;

/// A scan gives up after this many files and folders, as it would in a home directory.
pub const MOST_ENTRIES: usize = 50_000;

#[derive(Debug)]
pub struct Watch {
    patterns: PathPatterns,
    /// The one that holds a project item's `.pi`.
    folder: Option<PathBuf>,
}

/// The matching files at one moment.
#[derive(Default)]
pub struct Scan {
    files: BTreeMap<PathBuf, Stamp>,
    entries_seen: usize,
}

#[derive(Debug, PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
}

impl Watch {
    /// `None` without patterns.
    pub fn new(typed: &[String], folder: Option<PathBuf>) -> Result<Option<Self>, String> {
        let mut patterns = PathPatterns::default();
        for pattern in typed {
            patterns.add(pattern, TrailingStars::Kept).map_err(|cause| format!("\"watch\": {cause}"))?;
        }
        patterns.complete();
        Ok((!patterns.is_empty()).then_some(Self { patterns, folder }))
    }

    pub fn matches(&self, file: &Path, project: &Project) -> bool {
        self.patterns.matches_file(file, self.folder.as_deref(), project)
    }

    /// `None` if there are too many files. What git ignores counts only where a pattern spells out its path.
    pub fn scan(&self, project: &Project) -> Option<Scan> {
        let mut scan = Scan::default();
        let named = self.named_paths(project);
        let may_match_anywhere = self.may_match_anywhere();
        let mut folders = vec![Folder::root(project)];
        while let Some(folder) = folders.pop() {
            scan.count_entry()?;
            if may_match_anywhere || named.iter().any(|path| are_in_line(path, &folder.path)) {
                let listing = folder.list(project);
                folders.extend(listing.folders);
                for file in listing.files {
                    self.add(&mut scan, file, project)?;
                }
            }
        }
        for path in named.iter().filter(|path| !path.is_dir() || !Folder::belongs_to(project, path)) {
            for entry in WalkDir::new(path).into_iter().flatten() {
                self.add(&mut scan, entry.into_path(), project)?;
            }
        }
        Some(scan)
    }

    fn add(&self, scan: &mut Scan, path: PathBuf, project: &Project) -> Option<()> {
        if self.matches(&path, project)
            && let Ok(data) = path.metadata()
            && data.is_file()
        {
            scan.files.insert(path, Stamp { length: data.len(), modified: data.modified().ok() });
        }
        scan.count_entry()
    }

    /// The patterns that add files, without braces.
    fn alternatives(&self) -> impl Iterator<Item = String> {
        let including = self.patterns.typed.iter().filter(|typed| !typed.starts_with('!'));
        including.flat_map(|typed| expand_braces(typed))
    }

    /// Where each pattern leads before its first wildcard.
    fn named_paths(&self, project: &Project) -> BTreeSet<PathBuf> {
        let mut paths = BTreeSet::new();
        for pattern in self.alternatives() {
            let start = plain_start(&pattern);
            if start.as_os_str().is_empty() {
                continue;
            }
            paths.extend(PathPatterns::bases(self.folder.as_deref(), project).map(|base| base.join(&start)));
            if pattern.starts_with(['~', '/']) {
                paths.insert(Path::new("/").join(expand_home(&start.to_string_lossy())));
            }
        }
        paths
    }

    /// Otherwise only the folders on the way to a named path, and those below it, have to be listed.
    fn may_match_anywhere(&self) -> bool {
        let is_anchored = |pattern: String| {
            pattern.trim_end_matches('/').contains('/') && !plain_start(&pattern).as_os_str().is_empty()
        };
        self.alternatives().next().is_none() || !self.alternatives().all(is_anchored)
    }
}

fn plain_start(pattern: &str) -> PathBuf {
    let steps = pattern.split('/').filter(|step| !["", "."].contains(step));
    steps.take_while(|step| !step.contains(['*', '?', '[', '{', '\\'])).collect()
}

/// Whether one holds the other, in any letter case.
fn are_in_line(a: &Path, b: &Path) -> bool {
    a.iter().zip(b).all(|(a, b)| lower_case(&a.to_string_lossy()) == lower_case(&b.to_string_lossy()))
}

impl Scan {
    pub fn digest(&self) -> String {
        sha256(format!("{:?}", self.files))
    }

    /// A digest of the names of the files that were added, changed or removed since the `earlier` scan.
    pub fn changed_names(&self, earlier: &Self) -> String {
        let names: BTreeSet<_> = self.files.keys().chain(earlier.files.keys()).collect();
        let changed: Vec<_> =
            names.into_iter().filter(|name| self.files.get(*name) != earlier.files.get(*name)).collect();
        sha256(format!("{changed:?}"))
    }

    /// `None` once there are too many.
    fn count_entry(&mut self) -> Option<()> {
        self.entries_seen += 1;
        (self.entries_seen <= MOST_ENTRIES).then_some(())
    }
}

#[cfg(test)]
mod tests {
    use base::testing::Scratch;

    use super::*;

    #[test]
    fn a_scan_finds_ignored_files_only_where_a_pattern_spells_them_out() {
        let files = "a.rs Src/b.rs Src/gen/c.rs docs/d.md dist/e.rs node_modules/f.rs .env .git/HEAD";
        let scratch = Scratch::new(&[("work/.gitignore", "dist\ngen\n.env"), ("agent/notes/g.md", "")]);
        files.split(' ').for_each(|file| scratch.write(&format!("work/{file}"), ""));
        let project = scratch.context().workspace.project;
        let outside = project.root.with_file_name("agent").join("notes/*.md");
        for (typed, expected) in [
            ("*.rs", "b.rs a.rs"),
            ("src/**", "b.rs"),
            ("./{docs,dist}/*", "e.rs d.md"),
            ("/*.rs", "a.rs"),
            ("**/d.md", "d.md"),
            ("*.rs !src", "a.rs"),
            ("!*.rs", ".gitignore d.md"),
            ("Src/gen/*.rs .env .git/HEAD", ".env HEAD c.rs"),
            ("gone/**", ""),
            (&outside.to_string_lossy(), "g.md"),
        ] {
            let patterns: Vec<_> = typed.split(' ').map(str::to_owned).collect();
            let scan = Watch::new(&patterns, None).unwrap().unwrap().scan(&project).unwrap();
            let names: Vec<_> = scan.files.keys().filter_map(|file| file.file_name()?.to_str()).collect();
            assert_eq!(names.join(" "), expected, "{typed}");
        }
    }
}
