//! The patterns of a project's rules that match none of its files.

use std::path::{Path, PathBuf};

use base::error::{Location, Problem};
use base::files::tree::Folder;
use base::files::{Project, may_be_secret, read_text};
use base::patterns::{PathPatterns, TrailingStars};
use base::text::expand_braces;

use super::formats::Activation;
use super::patterns::index::{Index, Texts};
use super::rule::Rule;
use super::survey::Survey;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// One entry of a rule's `paths`.
struct Pattern<'a> {
    rule: &'a Rule,
    /// Where it counts from.
    folder: &'a Path,
    typed: &'a str,
    alone: PathPatterns,
}

/// The user's own rules serve other projects too, so they are left alone.
pub fn find(survey: &Survey, project: &Project) -> Vec<Problem> {
    if !survey.is_complete {
        return Vec::new();
    }
    let rules = survey.rules().filter(|rule| rule.header.activation == Activation::Triggered);
    let unmatched = unmatched(rules.flat_map(|rule| Pattern::all_of(rule)).collect(), project);
    let is_dead = |it: &&Pattern| !it.is_of_living_family(&unmatched) && !it.expects_no_file(project);
    unmatched.iter().filter(is_dead).map(Pattern::problem).collect()
}

fn unmatched<'a>(patterns: Vec<Pattern<'a>>, project: &Project) -> Vec<Pattern<'a>> {
    let numbered = patterns.iter().enumerate();
    let needs = numbered.flat_map(|(number, it)| it.alone.needs().map(move |needs| (number, needs)));
    let index = Index::new(needs, Texts::Short);
    let mut left: Vec<_> = patterns.into_iter().map(Some).collect();
    let mut pending = vec![Folder::root(project)];
    while left.iter().any(Option::is_some)
        && let Some(folder) = pending.pop()
    {
        let listing = folder.list(project);
        for name in listing.names() {
            let path = folder.path.join(name);
            for number in index.candidates(&path.to_string_lossy()) {
                left[number].take_if(|pattern| pattern.matches(&path, project));
            }
        }
        pending.extend(listing.folders);
    }
    left.into_iter().flatten().collect()
}

impl<'a> Pattern<'a> {
    fn all_of(rule: &'a Rule) -> Vec<Self> {
        let Some(folder) = rule.home.folder() else { return Vec::new() };
        let stars =
            if rule.format.drops_trailing_stars { TrailingStars::Dropped } else { TrailingStars::Kept };
        let mut patterns = Vec::new();
        for typed in rule.header.paths.typed.iter().filter(|typed| !typed.starts_with('!')) {
            let mut alone = PathPatterns::default();
            if alone.add(typed, stars).is_ok() {
                patterns.push(Self { rule, folder, typed, alone });
            }
        }
        patterns
    }

    fn matches(&self, path: &Path, project: &Project) -> bool {
        self.alone.matches_file(path, Some(self.folder), project)
    }

    /// Lists such as `src/*.ts, src/*.tsx` name a family, of which a project need not have every member.
    fn is_of_living_family(&self, unmatched: &[Self]) -> bool {
        let Some(family) = without_file_type(self.typed) else { return false };
        let is_alive =
            |typed: &str| !unmatched.iter().any(|it| it.rule.path == self.rule.path && it.typed == typed);
        self.rule
            .header
            .paths
            .typed
            .iter()
            .any(|typed| without_file_type(typed) == Some(family) && is_alive(typed))
    }

    /// Whether it is sound although a fresh clone has no such file.
    fn expects_no_file(&self, project: &Project) -> bool {
        let is_about_absent_files = |alternative: &String| {
            lies_outside(alternative)
                || alternative.split('/').any(|name| may_be_secret(name) && self.rule.header.guards_paths())
                || is_not_checked_out(&self.sample(alternative), project)
                || self.forbids_new_files(alternative)
        };
        self.has_example(project) || expand_braces(self.typed).iter().any(is_about_absent_files)
    }

    /// Such as `yarn.lock` or `src/**/*.js`. A folder that does not exist is more likely a slip.
    fn forbids_new_files(&self, pattern: &str) -> bool {
        let folders = pattern.rsplit_once('/').map_or("", |(folders, _)| folders);
        let fixed: PathBuf = folders.split('/').take_while(|name| !name.contains(WILDCARDS)).collect();
        self.rule.header.guards_paths() && self.folder.join(fixed).is_dir()
    }

    /// A path that the pattern matches.
    fn sample(&self, pattern: &str) -> PathBuf {
        let names = pattern.split('/').filter(|name| !["", "."].contains(name));
        self.folder.join(names.map(|name| name.replace(['*', '?'], "x")).collect::<PathBuf>())
    }

    /// An example under `fires` shows that its author means a file that is yet to come.
    fn has_example(&self, project: &Project) -> bool {
        let examples = self.rule.header.examples.iter().filter(|example| example.should_fire);
        let mut paths =
            examples.filter_map(|example| example.value.as_str().or(example.value["path"].as_str()));
        paths.any(|path| self.matches(&self.folder.join(path), project))
    }

    fn problem(&self) -> Problem {
        let text = read_text(&self.rule.path).ok().flatten().unwrap_or_default();
        let line = text.lines().position(|line| !line.starts_with('#') && line.contains(self.typed));
        let message = format!(
            "the pattern {} matches no file of this project. Mend or remove it. If the file is yet to come, \
             add `fires: PATH` to the rule",
            self.typed
        );
        let at = Location { path: self.rule.path.clone(), line: line.map(|index| index + 1) };
        at.problem(message).coded("dead-pattern").warning()
    }
}

/// The `src/` of `src/*.ts`.
fn without_file_type(pattern: &str) -> Option<&str> {
    let (start, file_type) = pattern.rsplit_once("*.")?;
    (!file_type.contains('/')).then_some(start)
}

/// `/src` counts from the project, and `/etc` also from the disk's root.
fn lies_outside(pattern: &str) -> bool {
    let first = pattern.strip_prefix('/').and_then(|rest| rest.split('/').next());
    pattern.starts_with('~') || first.is_some_and(|name| Path::new("/").join(name).is_dir())
}

/// It is ignored, or lies in a submodule that the clone left empty.
fn is_not_checked_out(path: &Path, project: &Project) -> bool {
    let is_empty = |folder: &Path| folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    !Folder::belongs_to(project, path) || path.ancestors().any(is_empty)
}
