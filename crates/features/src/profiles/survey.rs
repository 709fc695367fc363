//! Reads every file, and reports everything that would fail if it were chosen.

use base::error::Problem;
use base::files::{Reader, Scope, Workspace, strays};

use super::config::Configs;
use super::files::ProfileFolders;
use super::resolve::chain;

pub fn read_all(reader: &mut Reader) {
    let folders = ProfileFolders::new(reader.workspace);
    let configs = Configs::load(reader, &folders);
    let mut faults = configs.faults.clone();
    for profile in folders.list(reader) {
        faults.extend(chain(reader, &folders, &configs, &profile.reference, None).err());
    }
    for (reference, at) in configs.references() {
        faults.extend(chain(reader, &folders, &configs, &reference, at).err());
    }
    for fault in faults {
        reader.report(fault);
    }
}

pub fn misplaced(workspace: &Workspace) -> Vec<Problem> {
    let advice = |name: &str| {
        (name.ends_with(".md") && name != "README.md").then(|| "a profile belongs in profiles/".into())
    };
    let mut problems = Vec::new();
    for scope in Scope::BOTH {
        problems.extend(strays::search(&workspace.path(scope, "system-prompts"), 1, advice));
    }
    problems.extend(strays::not_markdown(workspace, "system-prompts/profiles"));
    problems
}
