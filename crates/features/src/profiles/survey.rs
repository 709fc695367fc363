//! Reads every file, and reports everything that would fail if it were chosen.

use base::error::Problem;
use base::files::{Reader, Scope, Workspace, strays};

use super::config::Mention;
use super::configs::Configs;
use super::folders::{FOLDER, PROFILES, ProfileFolders};
use super::inheritance::read_chain;

pub fn read_all(reader: &mut Reader) {
    let folders = ProfileFolders::new(reader.workspace);
    let configs = Configs::load(reader);

    let profiles = folders.read_all(reader);
    let mut mentions: Vec<_> = profiles.iter().map(|profile| Mention::plain(&profile.reference)).collect();
    for layer in configs.layers() {
        mentions.extend(layer.config.mentions());
    }

    let mut faults = configs.faults();
    for mention in &mentions {
        faults.extend(read_chain(reader, &folders, &configs, mention).err());
    }
    for fault in faults {
        reader.report(fault);
    }
}

pub fn misplaced(workspace: &Workspace) -> Vec<Problem> {
    let advice = |name: &str| {
        let is_profile = name.ends_with(".md") && name != "README.md";
        is_profile.then(|| format!("a profile belongs in {PROFILES}/"))
    };
    let mut problems = Vec::new();
    for scope in Scope::BOTH {
        problems.extend(strays::search(&workspace.path(scope, FOLDER), 1, advice));
    }
    problems.extend(strays::not_markdown(workspace, &format!("{FOLDER}/{PROFILES}")));
    problems
}
