//! Which test commands a project has, and which files each of them is for.

use std::collections::BTreeSet;

use base::setup::Inventory;
use base::text::tag_name;

use super::paths;
use super::toolchains::{Package, TOOLCHAINS, task_runner};

const NAME: &str = "run-tests";
/// As in `apps/web`.
const DEEPEST_PACKAGE: usize = 2;
const MOST_PACKAGES: usize = 50;
const MOST_SUITES: usize = 5;
const SIDE_FOLDERS: &str = "doc docs example examples sample samples vendor third_party";
/// Of languages that have no toolchain here, and are tested through a task runner.
const OTHER_SOURCES: &str = "c cc cpp h hpp hs lua ml sh";

pub struct Suite {
    pub name: String,
    /// `None` for a task runner, which may run anything.
    toolchain: Option<&'static str>,
    /// Where its commands run.
    pub folder: String,
    /// Any one will do, and the first is the usual one.
    pub commands: Vec<String>,
    /// A pattern for the code that it tests.
    pub sources: String,
}

impl Suite {
    /// Whether it probably runs those tests too, as a workspace does for its members.
    fn includes(&self, other: &Self) -> bool {
        let is_above =
            self.folder.is_empty() || paths::folders_above(&other.folder).any(|it| it == self.folder);
        is_above && self.toolchain.is_none_or(|toolchain| other.toolchain.is_none_or(|it| it == toolchain))
    }
}

/// Those at the top, and those of the folders just below it that have tests of another kind.
pub fn find(inventory: &Inventory) -> Vec<Suite> {
    let mut folders: Vec<_> =
        inventory.files.iter().filter(|file| is_package_file(file)).map(|file| paths::folder(file)).collect();
    folders.dedup();
    let mut suites = in_folder(inventory, "");
    for folder in folders.into_iter().take(MOST_PACKAGES) {
        let mut found = in_folder(inventory, folder);
        found.retain(|suite| !suites.iter().any(|earlier| earlier.includes(suite)));
        suites.extend(found);
    }
    suites.truncate(MOST_SUITES);
    suites
}

fn is_package_file(file: &str) -> bool {
    let is_aside = |name: &str| name.starts_with('.') || paths::is_among(name, SIDE_FOLDERS);
    (1..=DEEPEST_PACKAGE).contains(&paths::folders_above(file).count())
        && !paths::folder(file).split('/').any(is_aside)
        && !paths::is_sample(file)
        && paths::exact_pattern(file).is_some()
        && TOOLCHAINS.iter().any(|toolchain| toolchain.is_manifest(paths::name(file)))
}

fn in_folder(inventory: &Inventory, folder: &str) -> Vec<Suite> {
    let package = Package::new(inventory, folder);
    let present: BTreeSet<_> = package.files.iter().map(|file| paths::extension(file)).collect();
    let name = if folder.is_empty() { NAME.to_owned() } else { format!("{NAME}-{}", tag_name(folder)) };
    let suite = |name: String, toolchain, commands: Vec<String>, extensions: &str| {
        let found: Vec<_> = present.iter().copied().filter(|it| paths::is_among(it, extensions)).collect();
        let files = match &found[..] {
            [] => return None,
            [one] => format!("*.{one}"),
            several => format!("*.{{{}}}", several.join(",")),
        };
        let sources = if folder.is_empty() { files } else { format!("{folder}/**/{files}") };
        (!commands.is_empty()).then(|| Suite {
            name,
            toolchain,
            folder: folder.to_owned(),
            commands,
            sources,
        })
    };

    let mut suites = Vec::new();
    for toolchain in TOOLCHAINS.iter().filter(|toolchain| toolchain.is_used_by(&package)) {
        let own_name = format!("{name}-{}", toolchain.name);
        suites.extend(suite(
            own_name,
            Some(toolchain.name),
            (toolchain.commands)(&package),
            toolchain.extensions,
        ));
    }
    if let Some(command) = task_runner(&package) {
        let mut commands = vec![command.to_owned()];
        // With several toolchains, the command of one would not do for all.
        if let [only] = &suites[..] {
            commands.extend(only.commands.iter().cloned());
        }
        let extensions: Vec<_> = TOOLCHAINS.iter().map(|it| it.extensions).chain([OTHER_SOURCES]).collect();
        return Vec::from_iter(suite(name, None, commands, &extensions.join(" ")));
    }
    if let [only] = &mut suites[..] {
        only.name = name;
    }
    suites
}
