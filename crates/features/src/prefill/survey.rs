//! Reads every file, and reports what is wrong in each.

use base::files::Reader;

use super::catalog::Catalog;
use super::config::PrefillConfig;
use super::folder::ExampleFolder;
use super::recorded;

pub fn read_all(reader: &mut Reader) {
    let workspace = reader.workspace;
    let mut problems = Vec::new();
    match Catalog::load(reader) {
        Ok(catalog) => problems.extend(catalog.skipped.into_iter().map(|folder| folder.problem)),
        Err(problem) => problems.push(problem),
    }
    let mut configs = PrefillConfig::of_project(reader);
    configs.extend(PrefillConfig::load(workspace).map_err(|problem| problems.push(problem)));
    for config in configs {
        let bound = config.bindings.iter().map(|binding| &binding.target.id);
        for id in config.default.iter().chain(bound) {
            problems.extend(ExampleFolder::load(reader, id).err());
        }
    }
    problems.extend(recorded::load(workspace).err());
    for problem in problems {
        reader.report(problem);
    }
}
