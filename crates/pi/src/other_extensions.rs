//! What can be known of the other extensions in this Pi.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::pi_settings::{names_package, users_packages};
use base::feature::{Original, Sign};
use base::files::{Workspace, real_path, resolve};

#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct OtherExtensions {
    /// The slash commands that they have registered.
    commands: Vec<String>,
    /// The packages and extensions in Pi's settings.
    configured: Vec<String>,
    /// Pi's command line.
    arguments: Vec<String>,
    package_dir: PathBuf,
}

impl OtherExtensions {
    pub fn include(&self, original: &Original) -> bool {
        match original.sign {
            Sign::Command(command) => self.commands.iter().any(|taken| taken == command),
            Sign::Installed => {
                let configured = self.configured.iter().filter(|_| !self.loads_only_given());
                self.given().chain(configured).any(|source| names_package(source, original.package))
            }
            // That shows only once a run begins.
            Sign::Section(_) => false,
        }
    }

    /// Whether one of them might handle a payload after us.
    /// Pi loads those given with `-e` first and packages last, the user's own after a project's.
    pub fn may_come_later(&self, workspace: &Workspace) -> bool {
        let is_ours = |source: &String, folder: &Path| {
            let is_our_folder = real_path(&resolve(folder, source)) == real_path(&self.package_dir);
            is_our_folder || (source.contains(':') && names_package(source, "pi-brief"))
        };
        let is_given = |source: &String| is_ours(source, &workspace.cwd);
        if self.loads_only_given() {
            return !self.given().last().is_some_and(is_given);
        }
        let users_own = users_packages(&workspace.agent_dir);
        let is_last = match users_own.last() {
            Some(last) => self.configured.last() == Some(last) && is_ours(last, &workspace.agent_dir),
            None => self.configured.last().is_some_and(|last| last.contains(':') && is_given(last)),
        };
        !is_last || self.given().any(is_given)
    }

    pub fn own_cli(&self) -> PathBuf {
        self.package_dir.join("bin").join("pi-brief.js")
    }

    /// Whether Pi was started with a flag in one of these spellings.
    pub fn has_flag(&self, spellings: [&str; 2]) -> bool {
        self.arguments.iter().any(|word| spellings.contains(&word.as_str()))
    }

    fn loads_only_given(&self) -> bool {
        self.has_flag(["--no-extensions", "-ne"])
    }

    fn given(&self) -> impl Iterator<Item = &String> {
        self.arguments
            .windows(2)
            .filter(|pair| pair[0] == "-e" || pair[0] == "--extension")
            .map(|pair| &pair[1])
    }
}
