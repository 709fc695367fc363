//! Finds and loads the rules of every folder.

use std::collections::{BTreeMap, HashMap};

use base::action::Action;
use base::event::Prompt;
use serde::Deserialize;

use super::matcher::{Matcher, in_project, named_paths};
use super::rule::{Dialect, Rule};
use base::error::Location;

use base::files::{Reader, Scope, Workspace};

pub const FOLDER: &str = "rules";
const IMPORTS: [(&str, Dialect); 2] =
    [(".claude/rules", Dialect::Claude), (".cursor/rules", Dialect::Cursor)];

/// `rules` in `pi-brief.json`.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Options {
    /// The most tokens of rules in the context at once.
    pub budget: usize,
    /// Also read the project's `.claude/rules` and `.cursor/rules`.
    pub import: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { budget: 8_000, import: false }
    }
}

#[derive(Default)]
pub struct RuleSet {
    /// Each rule's index by its tag.
    by_tag: HashMap<String, usize>,
    /// Highest priority first.
    pub(super) rules: Vec<Rule>,
    pub(super) matcher: Matcher,
    /// The names of the user's rules that a project's takes the place of.
    pub(super) replaced: Vec<String>,
}

/// Weakest first: a project's rule replaces a global one of the same name.
fn folders(workspace: &Workspace, options: &Options) -> Vec<(Scope, String, Dialect)> {
    let imports = IMPORTS.map(|(folder, dialect)| {
        (Scope::Project, workspace.cwd.join(folder).to_string_lossy().into_owned(), dialect)
    });
    let own = Scope::BOTH.map(|scope| (scope, FOLDER.to_owned(), Dialect::Own));
    own.into_iter().chain(imports.into_iter().filter(|_| options.import)).collect()
}

pub fn has_importable(workspace: &Workspace) -> bool {
    IMPORTS.iter().any(|(folder, _)| {
        std::fs::read_dir(workspace.cwd.join(folder)).is_ok_and(|mut entries| entries.next().is_some())
    })
}

impl RuleSet {
    pub fn load(reader: &mut Reader, options: &Options) -> Self {
        let (mut by_name, mut problems) = (BTreeMap::new(), Vec::new());
        let mut replaced = Vec::new();
        for (scope, folder, dialect) in folders(reader.workspace, options) {
            let (extension, prefix) = match dialect {
                Dialect::Own => ("md", ""),
                Dialect::Claude => ("md", "claude/"),
                Dialect::Cursor => ("mdc", "cursor/"),
            };
            for file in reader.walk(scope, &folder) {
                let Some((stem, _)) =
                    file.rsplit_once('.').filter(|(_, it)| it.eq_ignore_ascii_case(extension))
                else {
                    continue;
                };
                let Some(source) = reader.text(scope, &format!("{folder}/{file}")) else { continue };
                let name = format!("{prefix}{stem}");
                match Rule::parse(name.clone(), &source, dialect, &mut problems) {
                    Ok(rule) => {
                        if by_name.insert(name.clone(), rule).is_some() && scope == Scope::Project {
                            replaced.push(name);
                        }
                    }
                    Err(problem) => problems.push(problem),
                }
            }
        }
        let mut rules: Vec<Rule> = by_name.into_values().filter(|rule| !rule.body.is_empty()).collect();
        rules.sort_by(|a, b| b.priority.total_cmp(&a.priority));
        let too_large =
            |cause| problems.push(Location::file(FOLDER).problem(format_args!("no trigger works: {cause}")));
        let matcher = Matcher::new(&rules).map_err(too_large).unwrap_or_default();
        problems.into_iter().for_each(|problem| reader.report(problem));
        let by_tag = rules.iter().enumerate().map(|(index, rule)| (rule.tag(), index)).collect();
        Self { by_tag, rules, matcher, replaced }
    }

    pub fn with_tag(&self, tag: &str) -> Option<&Rule> {
        self.by_tag.get(tag).map(|index| &self.rules[*index])
    }

    /// The indices of the rules that apply, in order of priority, each with the reason.
    pub fn matching_action(&self, action: &Action, workspace: &Workspace) -> BTreeMap<usize, String> {
        let mut found = BTreeMap::new();
        let tool = &action.tool;
        for rule in self.matcher.tool(&self.rules, tool) {
            found.insert(rule, format!("{tool} was called"));
        }
        for rule in action.commands.iter().flat_map(|line| self.matcher.command(line)) {
            found.insert(rule, "a command matched".to_owned());
        }
        for file in action.files_read.iter().chain(&action.files_written) {
            let Ok(path) = file.strip_prefix(&workspace.cwd) else { continue };
            for rule in self.matcher.path(path) {
                found.insert(rule, format!("{tool} of {}", path.display()));
            }
        }
        found
    }

    /// The same for a prompt.
    pub fn matching_prompt(&self, prompt: Prompt, workspace: &Workspace) -> BTreeMap<usize, String> {
        let mut found = BTreeMap::new();
        if self.rules.is_empty() {
            return found;
        }
        for path in named_paths(prompt.own_words).filter_map(|typed| in_project(workspace, typed)) {
            for rule in self.matcher.path(&path) {
                found.insert(rule, format!("the prompt names {}", path.display()));
            }
        }
        for rule in self.matcher.prompt(prompt.text) {
            found.insert(rule, "the prompt matches".to_owned());
        }
        found
    }
}
