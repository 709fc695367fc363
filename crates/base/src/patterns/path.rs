//! Patterns as in a `.gitignore`, with braces, in any letter case.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};

use super::needs::{Needs, lower_case};
use crate::files::{Project, expand_home, slashed, windows};
use crate::text::expand_braces;

/// Of the patterns that match a file or a folder above it, the last decides.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PathPatterns {
    pub typed: Vec<String>,
    globs: Vec<Glob>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Glob {
    line: String,
    excludes: bool,
    /// It is a whole path, such as `~/notes/**`.
    is_in_home: bool,
    needs: Needs,
    #[serde(skip)]
    compiled: OnceLock<Gitignore>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TrailingStars {
    Kept,
    Dropped,
}

impl PathPatterns {
    pub fn add(&mut self, typed: &str, stars: TrailingStars) -> Result<(), String> {
        let excludes = typed.starts_with('!');
        let mut pattern = typed.trim_start_matches('!').to_owned();
        let mut is_in_home = false;
        let expanded = if pattern.starts_with('~') { expand_home(&pattern) } else { PathBuf::from(&pattern) };
        if let Some(whole) = from_root(&expanded) {
            let home = std::env::home_dir().filter(|home| home.parent().is_some());
            let home = home.and_then(|home| from_root(&home));
            is_in_home =
                home.is_some_and(|home| Path::new(&lower_case(&whole)).starts_with(lower_case(&home)));
            pattern = whole;
        }
        pattern = lower_case(&pattern);
        if !pattern.contains('/') && pattern.contains("\\*") || pattern.contains("\\**") {
            pattern = pattern.replace('\\', "/");
        }
        let mut globs = Vec::new();
        for alternative in expand_braces(&pattern) {
            let mut line =
                alternative.strip_prefix("./").map_or(alternative.clone(), |rest| format!("/{rest}"));
            if stars == TrailingStars::Dropped && line.len() > "/**".len() && line.ends_with("/**") {
                line.truncate(line.len() - "/**".len());
            }
            // Frameworks name folders `[id]`, and people mean those more often than a set of letters.
            if line.contains('[') && !line.contains('\\') {
                globs.push(Glob::new(line.replace('[', "\\[").replace(']', "\\]"), excludes)?);
            }
            globs.push(Glob::new(line, excludes)?);
        }
        self.globs.extend(globs.into_iter().map(|glob| Glob { is_in_home, ..glob }));
        self.typed.push(typed.to_owned());
        Ok(())
    }

    /// A malformed pattern is left out.
    pub fn of_valid(typed: &[String]) -> Self {
        let mut patterns = Self::default();
        for pattern in typed {
            let _ = patterns.add(pattern, TrailingStars::Kept);
        }
        patterns.complete();
        patterns
    }

    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    /// With `!` patterns alone, every other file is meant.
    pub fn complete(&mut self) {
        if !self.is_empty() && self.globs.iter().all(|glob| glob.excludes) {
            self.globs.splice(0..0, Glob::new("*".to_owned(), false));
        }
    }

    pub fn needs(&self) -> impl Iterator<Item = &Needs> {
        self.globs.iter().filter(|glob| !glob.excludes).map(|glob| &glob.needs)
    }

    /// `folder` is the one that a project's patterns belong to. The user's own have none.
    pub fn matches_file(&self, file: &Path, folder: Option<&Path>, project: &Project) -> bool {
        if self.matches_whole(file, &project.root) {
            return true;
        }
        if folder.is_none() && !file.starts_with(&project.root) {
            return self.matches_name(file);
        }
        let bases = Self::bases(folder, project);
        bases.filter_map(|base| file.strip_prefix(base).ok()).any(|inside| self.matches(inside))
    }

    /// The folders that patterns count from.
    pub fn bases<'a>(folder: Option<&'a Path>, project: &'a Project) -> impl Iterator<Item = &'a Path> {
        let of_users_own = project.roots.iter().map(PathBuf::as_path).chain([project.start()]);
        folder.into_iter().chain(of_users_own.filter(move |_| folder.is_none()))
    }

    /// `inside` counts from the folder that the patterns belong to.
    fn matches(&self, inside: &Path) -> bool {
        self.decide(inside, |_| true)
    }

    /// For a file outside that folder, where only a pattern without a slash means anything.
    fn matches_name(&self, file: &Path) -> bool {
        file.file_name().is_some_and(|name| self.decide(Path::new(name), |glob| !glob.line.contains('/')))
    }

    /// A pattern with a slash in front counts from the disk's root only for a file outside the project.
    fn matches_whole(&self, file: &Path, project_root: &Path) -> bool {
        let is_outside = !file.starts_with(project_root);
        let counts = |glob: &Glob| glob.is_in_home || (is_outside && glob.line.starts_with('/'));
        self.globs.iter().any(counts)
            && from_root(file)
                .is_some_and(|path| self.decide(Path::new(path.trim_start_matches('/')), counts))
    }

    fn decide(&self, inside: &Path, counts: impl Fn(&Glob) -> bool) -> bool {
        let path = lower_case(&slashed(inside));
        let last = self.globs.iter().rfind(|glob| counts(glob) && glob.matches(&path));
        last.is_some_and(|glob| !glob.excludes)
    }
}

impl Glob {
    fn new(mut line: String, excludes: bool) -> Result<Self, String> {
        if line.starts_with('#') {
            line.insert(0, '\\');
        }
        let mut plain = line.as_str();
        if let Some(special) = line.find(['[', '{', '\\']) {
            builder(&line)?;
            plain = &line[..special];
        }
        let needs = Needs::all_of(plain.trim_end().split(['*', '?', '/']));
        Ok(Self { line, excludes, is_in_home: false, needs, compiled: OnceLock::new() })
    }

    fn matches(&self, path: &str) -> bool {
        if path.is_empty() || !self.needs.0.iter().flatten().all(|literal| path.contains(literal.as_str())) {
            return false;
        }
        let compile =
            || builder(&self.line).ok().and_then(|it| it.build().ok()).unwrap_or_else(Gitignore::empty);
        self.compiled.get_or_init(compile).matched_path_or_any_parents(path, false).is_ignore()
    }
}

/// A whole path or pattern, beginning with `/` on every system.
fn from_root(path: &Path) -> Option<String> {
    let text = path.to_string_lossy();
    if cfg!(windows)
        && let Some(whole) = windows::from_one_root(&text)
    {
        return Some(whole);
    }
    text.starts_with('/').then(|| text.into_owned())
}

/// Splits a list of patterns, but not at the commas inside brackets, as in `*.{ts,tsx}`.
pub fn split_commas(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |c| {
        match c {
            '{' | '(' | '[' => depth += 1,
            '}' | ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    text.split(is_separator).collect()
}

fn builder(line: &str) -> Result<GitignoreBuilder, String> {
    let mut builder = GitignoreBuilder::new(".");
    builder.add_line(None, line).map_err(|error| error.to_string())?;
    Ok(builder)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matching<'a>(typed: &str, stars: TrailingStars, files: &'a str) -> Vec<&'a str> {
        let mut patterns = PathPatterns::default();
        typed.split(' ').for_each(|pattern| patterns.add(pattern, stars).unwrap());
        patterns.complete();
        files.split(' ').filter(|file| patterns.matches(Path::new(file))).collect()
    }

    #[test]
    fn patterns_mean_what_they_do_in_a_gitignore() {
        for (typed, matches, others) in [
            ("*.ts Dockerfile", "src/a.ts svc/dockerfile", "a.tsx Dockerfile.dev"),
            ("src/api", "src/api/h.py", "x/src/api/h.py src/apis/h.py"),
            ("/top.md ./b.md db/**", "top.md b.md db/a/b", "sub/top.md sub/b.md x/db/a"),
            ("lib/**/*.go !lib/**/*_test.go", "lib/a.go", "lib/a_test.go"),
            ("src/** !src/gen/ src/gen/keep.ts", "src/a.ts src/gen/keep.ts", "src/gen/a.ts"),
            ("{*.md,docs/{a,b}/**}", "x/r.md docs/b/c", "docs/c/d"),
            ("app/[id]/*.tsx *.[ch]", "app/[id]/page.tsx a.h", "a.x"),
            ("!*.md", "a.ts", "a.md"),
            (r"src\**\*.cs #a Größe/*", "src/x/a.cs #a GRÖßE/a", "a.cs"),
        ] {
            assert_eq!(
                matching(typed, TrailingStars::Kept, &format!("{matches} {others}")).join(" "),
                matches,
                "{typed}"
            );
        }
        let files = "db/migrations/1.sql x/web/app/a";
        assert_eq!(
            matching("migrations/** web/app/**", TrailingStars::Dropped, files),
            ["db/migrations/1.sql"]
        );
    }
}
