//! What the seeder is shown before its first step, ranked locally so that it seldom needs another.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::repo::Repo;
use super::texts;
use super::tools::bounded;
use crate::suggester::seed::Seed;

const EXCERPTS: usize = 8;
const EXCERPT_BYTES: usize = 2_400;
const OTHER_CANDIDATES: usize = 30;
const FOLDERS: usize = 40;
const TELLING_NAMES: [(&str, i32); 15] = [
    ("readme", 100),
    ("vision", 90),
    ("architecture", 90),
    ("agents", 85),
    ("claude", 80),
    ("design", 75),
    ("principle", 75),
    ("contributing", 70),
    ("roadmap", 70),
    ("guideline", 65),
    ("overview", 60),
    ("convention", 60),
    ("todo", 55),
    ("plan", 50),
    ("spec", 45),
];
const MANIFESTS: [&str; 8] = [
    "package.json",
    "cargo.toml",
    "pyproject.toml",
    "go.mod",
    "pom.xml",
    "gemfile",
    "composer.json",
    "cmakelists.txt",
];
const DOCUMENT_ENDINGS: [&str; 5] = ["md", "mdx", "rst", "txt", "adoc"];
const ENTRY_POINTS: [&str; 6] = ["main", "lib", "index", "app", "cli", "__main__"];
/// A file in one of these counts as much as one beside it.
const USUAL_FOLDERS: [&str; 4] = ["docs", "doc", "src", ".github"];
const MANIFEST_SCORE: i32 = 68;
const ENTRY_POINT_SCORE: i32 = 45;
const DOCUMENT_SCORE: i32 = 30;
const FOLDER_PENALTY: i32 = 22;

pub fn whole(repo: &Repo) -> String {
    let mut ranked: Vec<&str> = repo.files.iter().map(String::as_str).collect();
    ranked.sort_by_cached_key(|file| Reverse(score(file)));
    let (best, others) = ranked.split_at(EXCERPTS.min(ranked.len()));
    let others = &others[..OTHER_CANDIDATES.min(others.len())];
    texts::overview(repo.files.len(), &largest_folders(repo))
        + &excerpts(repo, best, EXCERPT_BYTES)
        + &texts::other_files(others)
}

/// Only the old seed and the files that have changed since. Git is not asked for a diff, because it would
/// run the filters that the repository names.
pub fn update(repo: &Repo, seed: &Seed, changed: &[String], max_bytes: usize) -> String {
    let changed: Vec<&str> = changed.iter().map(String::as_str).collect();
    texts::update(&serde_json::json!(seed), &changed) + &excerpts(repo, &changed, max_bytes)
}

fn score(path: &str) -> i32 {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, "txt"));
    let by_name = if MANIFESTS.contains(&name.as_str()) {
        MANIFEST_SCORE
    } else if DOCUMENT_ENDINGS.contains(&ending) {
        let telling = TELLING_NAMES.iter().find(|(word, _)| stem.contains(word));
        telling.map_or(DOCUMENT_SCORE, |(_, score)| *score)
    } else if ENTRY_POINTS.contains(&stem) {
        ENTRY_POINT_SCORE
    } else {
        return 0;
    };
    let folders = path.split('/').rev().skip(1).filter(|folder| !USUAL_FOLDERS.contains(folder));
    by_name - FOLDER_PENALTY * folders.count() as i32
}

/// Down to the second level, each with its number of files.
fn largest_folders(repo: &Repo) -> Vec<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for file in &repo.files {
        let end = file.match_indices('/').take(2).last().map_or(0, |(offset, _)| offset + 1);
        *counts.entry(&file[..end]).or_default() += 1;
    }
    let mut folders: Vec<_> = counts.into_iter().collect();
    folders.sort_by_key(|(_, count)| Reverse(*count));
    folders.iter().take(FOLDERS).map(|(folder, count)| format!("./{folder} ({count})")).collect()
}

fn excerpts(repo: &Repo, files: &[&str], most_bytes: usize) -> String {
    let mut all = String::new();
    for file in files.iter().take(EXCERPTS) {
        let text = match repo.text(file) {
            Ok(text) => bounded(text.lines(), usize::MAX, most_bytes),
            Err(why) => format!("({why})"),
        };
        all += &texts::file_excerpt(file, &text);
    }
    all
}
