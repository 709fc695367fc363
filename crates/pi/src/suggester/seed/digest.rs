//! What the seeder is shown before its first step, ranked locally so that it seldom needs another.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use super::Seed;
use super::repo::Repo;
use super::tools::bounded;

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

fn score(path: &str) -> i32 {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, "txt"));
    let by_name = match extension {
        _ if MANIFESTS.contains(&name.as_str()) => 68,
        "md" | "mdx" | "rst" | "txt" | "adoc" => {
            TELLING_NAMES.iter().find(|(word, _)| stem.contains(word)).map_or(30, |it| it.1)
        }
        _ if ["main", "lib", "index", "app", "cli", "__main__"].contains(&stem) => 45,
        _ => return 0,
    };
    let folders =
        path.split('/').rev().skip(1).filter(|folder| !["docs", "doc", "src", ".github"].contains(folder));
    by_name - 22 * folders.count() as i32
}

fn excerpts<'a>(digest: &mut String, repo: &Repo, files: impl IntoIterator<Item = &'a str>, bytes: usize) {
    for file in files {
        let text = repo.text(file).map_or_else(
            |why| format!("({why})"),
            |text| bounded(text.lines().map(str::to_owned), usize::MAX, bytes),
        );
        let _ = write!(digest, "\n\n=== {file}\n{text}");
    }
}

pub fn whole(repo: &Repo) -> String {
    let mut folders = BTreeMap::<&str, usize>::new();
    for file in &repo.files {
        let end = file.match_indices('/').take(2).last().map_or(0, |(offset, _)| offset + 1);
        *folders.entry(&file[..end]).or_default() += 1;
    }
    let mut folders: Vec<_> = folders.into_iter().collect();
    folders.sort_by_key(|(_, count)| Reverse(*count));
    let folders: Vec<_> =
        folders.iter().take(FOLDERS).map(|(folder, count)| format!("./{folder} ({count})")).collect();

    let mut ranked: Vec<_> = repo.files.iter().map(|file| (Reverse(score(file)), file.as_str())).collect();
    ranked.sort_unstable();
    let mut ranked = ranked.into_iter().map(|(_, file)| file);
    let mut digest =
        format!("The project has {} files. Its largest folders: {}", repo.files.len(), folders.join(", "));
    excerpts(&mut digest, repo, ranked.by_ref().take(EXCERPTS), EXCERPT_BYTES);
    digest
        + "\n\nOther files that may matter: "
        + &ranked.take(OTHER_CANDIDATES).collect::<Vec<_>>().join(", ")
}

/// Only the old seed and the files that have changed since. Git is not asked for a diff, because it would
/// run the filters that the repository names.
pub fn update(repo: &Repo, seed: &Seed, changed: &[String], max_bytes: usize) -> String {
    let mut digest = format!(
        "Some key files changed. In your final answer give only the fields that have to change.\n\nThe current seed:\n{}",
        serde_json::json!(seed)
    );
    let _ = write!(digest, "\n\nThese changed: {}. As they are now:", changed.join(", "));
    excerpts(&mut digest, repo, changed.iter().map(String::as_str).take(EXCERPTS), max_bytes);
    digest
}
