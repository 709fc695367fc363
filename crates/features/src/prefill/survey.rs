//! Reads every file, and reports what is wrong in each.

use base::error::Problem;
use base::files::{Reader, Scope, Workspace, strays};

use super::catalog::Catalog;
use super::config::PrefillConfig;
use super::folder::ExampleFolder;
use super::names::FOLDER;
use super::recorded;

pub fn read_all(reader: &mut Reader) {
    let workspace = reader.workspace;
    let mut problems = Vec::new();
    match Catalog::load(workspace) {
        Ok(catalog) => problems.extend(catalog.skipped.into_iter().map(|folder| folder.problem)),
        Err(problem) => problems.push(problem),
    }
    match PrefillConfig::load(workspace) {
        Ok(config) => {
            let bound = config.bindings.iter().map(|binding| &binding.target.id);
            for id in config.default.iter().chain(bound) {
                problems.extend(ExampleFolder::load(workspace, id).err());
            }
        }
        Err(problem) => problems.push(problem),
    }
    problems.extend(recorded::load(workspace).err());
    for problem in problems {
        reader.report(problem);
    }
}

pub fn misplaced(workspace: &Workspace) -> Vec<Problem> {
    let advice = |name: &str| (name == FOLDER).then(|| "examples belong in the agent directory".into());
    strays::search(&workspace.path(Scope::Project, ""), 1, advice)
}
