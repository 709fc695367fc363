//! What can be known of the other extensions in this Pi.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::store::pi_settings::names_package;
use crate::store::real_path;
use crate::{prefill, profiles, routing, suggester};

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Neighbours {
    /// The slash commands that they have registered.
    commands: Vec<String>,
    /// The packages and extensions in Pi's settings.
    configured: Vec<String>,
    /// Pi's command line.
    arguments: Vec<String>,
    package_dir: PathBuf,
}

/// An extension that pi-brief replaces, and that keeps its job while it is loaded.
pub struct Original {
    pub name: &'static str,
    pub feature: &'static str,
    /// How it was noticed.
    pub sign: String,
}

impl Neighbours {
    pub fn originals(&self) -> impl Iterator<Item = Original> {
        let by_command = [
            (profiles::COMMAND, profiles::FEATURE, profiles::ORIGINAL),
            (prefill::COMMAND, prefill::FEATURE, prefill::ORIGINAL),
            (suggester::COMMAND, suggester::FEATURE, suggester::ORIGINAL),
        ];
        let by_command = (by_command.into_iter())
            .filter(|(command, ..)| self.commands.iter().any(|taken| taken == command))
            .map(|(command, feature, name)| Original { name, feature, sign: format!("has /{command}") });
        // It registers nothing that could be seen.
        let mut sources = self.given().chain(self.configured.iter().filter(|_| !self.loads_only_given()));
        let router =
            Original { name: routing::ORIGINAL, feature: routing::FEATURE, sign: "is installed".into() };
        by_command.chain(sources.any(|source| names_package(source, router.name)).then_some(router))
    }

    /// Whether one of them might handle a payload after us.
    pub fn may_come_later(&self) -> bool {
        let is_ours = |source: &String| real_path(Path::new(source)) == real_path(&self.package_dir);
        !(self.loads_only_given() && self.given().last().is_some_and(is_ours))
    }

    pub fn own_cli(&self) -> PathBuf {
        self.package_dir.join("bin").join("pi-brief.js")
    }

    fn loads_only_given(&self) -> bool {
        self.arguments.iter().any(|word| word == "--no-extensions" || word == "-ne")
    }

    fn given(&self) -> impl Iterator<Item = &String> {
        self.arguments
            .windows(2)
            .filter(|pair| pair[0] == "-e" || pair[0] == "--extension")
            .map(|pair| &pair[1])
    }
}
