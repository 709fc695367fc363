//! All rules' triggers in one automaton each, so that matching does not slow down with their number.

use std::path::{Path, PathBuf};

use base::files::Workspace;

use globset::{GlobSet, GlobSetBuilder};
use regex::{RegexSet, RegexSetBuilder};

use super::rule::{Mode, Rule};

/// Each pattern's rule is at the same index beside it.
#[derive(Default)]
pub struct Matcher {
    paths: (GlobSet, Vec<usize>),
    commands: (RegexSet, Vec<usize>),
    prompt: (RegexSet, Vec<usize>),
    with_tools: Vec<usize>,
}

impl Matcher {
    pub fn new(rules: &[Rule]) -> Result<Self, String> {
        let triggered = || rules.iter().enumerate().filter(|(_, rule)| rule.mode == Mode::Triggered);
        let expressions = |of: fn(&Rule) -> &Vec<String>| {
            let (patterns, owners): (Vec<_>, Vec<_>) =
                triggered().flat_map(|(index, rule)| of(rule).iter().map(move |it| (it, index))).unzip();
            let set = RegexSetBuilder::new(patterns).size_limit(64 << 20).dfa_size_limit(16 << 20).build();
            set.map(|set| (set, owners)).map_err(|error| error.to_string())
        };
        let (mut globs, mut owners) = (GlobSetBuilder::new(), Vec::new());
        for (index, glob) in
            triggered().flat_map(|(index, rule)| rule.paths.iter().map(move |glob| (index, glob)))
        {
            globs.add(glob.clone());
            owners.push(index);
        }
        Ok(Self {
            paths: (globs.build().map_err(|error| error.to_string())?, owners),
            commands: expressions(|rule| &rule.commands)?,
            prompt: expressions(|rule| &rule.prompt)?,
            with_tools: triggered()
                .filter(|(_, rule)| !rule.tools.is_empty())
                .map(|(index, _)| index)
                .collect(),
        })
    }

    /// `path` is from the project's root.
    pub fn path(&self, path: &Path) -> impl Iterator<Item = usize> + use<'_> {
        self.paths.0.matches(path).into_iter().map(|pattern| self.paths.1[pattern])
    }

    pub fn command(&self, line: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.commands.0.matches(line).into_iter().map(|pattern| self.commands.1[pattern])
    }

    pub fn prompt(&self, text: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.prompt.0.matches(text).into_iter().map(|pattern| self.prompt.1[pattern])
    }

    pub fn tool<'a>(&'a self, rules: &'a [Rule], name: &'a str) -> impl Iterator<Item = usize> {
        self.with_tools
            .iter()
            .copied()
            .filter(move |index| rules[*index].tools.iter().any(|tool| tool.matches(name)))
    }
}

/// A path as a model or a user wrote it, from the project's root. `None` if it lies outside.
pub fn in_project(workspace: &Workspace, typed: &str) -> Option<PathBuf> {
    Some(
        base::files::resolve(&workspace.cwd, typed.trim_start_matches('@'))
            .strip_prefix(&workspace.cwd)
            .ok()?
            .to_owned(),
    )
}

/// The words of a prompt that look like paths.
pub fn named_paths(prompt: &str) -> impl Iterator<Item = &str> {
    let words = prompt
        .split(|c: char| c.is_whitespace() || "`'\"(),;<>".contains(c))
        .filter(|word| !word.contains("://"));
    let without_line = words
        .map(|word| word.trim_end_matches(|c: char| ".!?:".contains(c)))
        .map(|word| word.split(':').next().unwrap_or(word));
    without_line.filter(|word| word.contains(['/', '.', '@']))
}
