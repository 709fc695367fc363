//! Offers `rules.import` to a project that has rules for other agents.

use std::collections::BTreeSet;

use base::files::{Reader, Scope, Workspace, set_path};
use base::settings::{self, Settings};
use base::setup::{Change, Inventory, JsonAddition, Proposal};
use base::wording::counted;

use super::paths;
use crate::rules::formats::IMPORTED;
use crate::rules::options::{NAME, Options};
use crate::rules::places::{self, FileKind};
use crate::rules::rule::Home;

pub fn propose(inventory: &Inventory, settings: &Settings, workspace: &Workspace) -> Option<Proposal> {
    if Options::says_whether_to_import(settings) {
        return None;
    }
    let mut folders: BTreeSet<_> = workspace.project.layers.iter().cloned().collect();
    folders
        .extend(inventory.files.iter().filter_map(|file| home_of(file)).map(|it| inventory.folder.join(it)));

    let mut reader = Reader::new(workspace);
    let homes = folders.into_iter().map(Home::Nested);
    let mut files: Vec<_> = homes.flat_map(|home| places::imported(&mut reader, &home)).collect();
    files.retain(|file| file.kind != FileKind::Other);
    if files.is_empty() {
        return None;
    }
    let tools = Vec::from_iter(files.iter().map(|file| file.format.name).collect::<BTreeSet<_>>());
    let addition = JsonAddition {
        load: |reader| drop(reader.text(Scope::Project, settings::FILE)),
        add: Box::new(|root, _| {
            set_path(root, &[NAME, "import"], true.into());
            Ok(())
        }),
    };
    Some(Proposal {
        name: "import".to_owned(),
        summary: format!("Use {} of other agents: {}", counted(files.len(), "rule"), tools.join(", ")),
        file: settings::FILE.to_owned(),
        change: Change::AddToJson(addition),
    })
}

/// The folder whose rule the file may be.
fn home_of(file: &str) -> Option<&str> {
    let is_sign =
        |name: &str| name.starts_with(['.', 'C']) && IMPORTED.iter().any(|format| format.may_be_in(name));
    paths::folders_above(file).chain([file]).find(|path| is_sign(paths::name(path))).map(paths::folder)
}
