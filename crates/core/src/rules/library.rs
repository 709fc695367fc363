//! Finds and loads the rules of every folder.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Settings;
use super::matcher::{Matcher, in_project};
use super::rule::{Dialect, Rule};
use crate::error::Location;
use crate::gate::ToolCall;
use crate::store::{Reader, Scope, Workspace};

const FOLDER: &str = "rules";
const IMPORTS: [(&str, Dialect); 2] =
    [(".claude/rules", Dialect::Claude), (".cursor/rules", Dialect::Cursor)];

#[derive(Default)]
pub struct Library {
    /// Highest priority first.
    pub(super) rules: Vec<Rule>,
    pub(super) matcher: Matcher,
    /// The names of the user's rules that a project's takes the place of.
    pub(super) replaced: Vec<String>,
}

/// Weakest first: a project's rule replaces a global one of the same name.
fn folders(workspace: &Workspace, settings: &Settings) -> Vec<(Scope, String, Dialect)> {
    let imports = IMPORTS.map(|(folder, dialect)| {
        (Scope::Project, workspace.cwd.join(folder).to_string_lossy().into_owned(), dialect)
    });
    let own = Scope::BOTH.map(|scope| (scope, FOLDER.to_owned(), Dialect::Own));
    own.into_iter()
        .chain(imports.into_iter().filter(|_| settings.import))
        .filter(|_| settings.enabled.0)
        .collect()
}

pub fn has_importable(workspace: &Workspace) -> bool {
    IMPORTS.iter().any(|(folder, _)| {
        std::fs::read_dir(workspace.cwd.join(folder)).is_ok_and(|mut entries| entries.next().is_some())
    })
}

/// Changes whenever loading again could give another result.
pub fn signature(workspace: &Workspace, settings: &Settings) -> u64 {
    let mut hasher = DefaultHasher::new();
    (workspace.trust as u8, settings.import, settings.enabled.0).hash(&mut hasher);
    let roots = folders(workspace, settings).into_iter().map(|(scope, name, _)| workspace.path(scope, &name));
    for root in roots.chain([workspace.state_path(crate::store::approval::FILE)]) {
        for entry in walkdir::WalkDir::new(root)
            .follow_links(true)
            .into_iter()
            .take(crate::store::MAX_ENTRIES)
            .flatten()
        {
            (entry.path(), entry.metadata().ok().map(|data| (data.len(), data.modified().ok())))
                .hash(&mut hasher);
        }
    }
    hasher.finish()
}

impl Library {
    pub fn load(reader: &mut Reader, settings: &Settings) -> Self {
        let (mut by_name, mut problems) = (BTreeMap::new(), Vec::new());
        let mut replaced = Vec::new();
        for (scope, folder, dialect) in folders(reader.workspace, settings) {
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
        Self { rules, matcher, replaced }
    }

    /// In order of priority, each with the reason.
    pub fn matches(&self, cwd: &std::path::Path, call: &ToolCall) -> BTreeMap<usize, String> {
        let mut found: BTreeMap<_, _> = self
            .matcher
            .tool(&self.rules, &call.name)
            .map(|rule| (rule, format!("{} was called", call.name)))
            .collect();
        if let Some(line) = &call.command {
            found.extend(self.matcher.command(line).map(|rule| (rule, "a command matched".to_owned())));
        }
        // The path of a search is a folder, not a file that the model is working on.
        let file = call.path.as_deref().filter(|_| !["grep", "find", "ls"].contains(&call.name.as_str()));
        if let Some(path) = file.and_then(|typed| in_project(cwd, typed)) {
            found.extend(
                self.matcher.path(&path).map(|rule| (rule, format!("{} of {}", call.name, path.display()))),
            );
        }
        found
    }
}
