//! What every verb works with.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use base::Context;
use base::error::{Error, Problem, Result};
use base::files::{Scope, json, set_property};
use base::model::Model;
use base::report::Report;
use jsonc_parser::cst::CstObject;
use serde::Serialize;

use crate::choosing::caveat::with_caveat;
use crate::choosing::selection::Ref;
use crate::profiles::config::Mention;
use crate::profiles::config_format::check_version;
use crate::profiles::configs::Configs;
use crate::profiles::flags;
use crate::profiles::folders::{CONFIG_FILE, ProfileFolders, file_name};
use crate::profiles::inheritance::read_chain;
use crate::profiles::names::NAME;
use crate::profiles::resolve::Resolution;

pub struct Invocation<'a> {
    pub context: &'a Context,
    pub folders: ProfileFolders<'a>,
}

pub struct Resolved {
    pub resolution: Resolution,
    /// Its faults, and all else that went wrong on the way to it.
    pub problems: Vec<Problem>,
}

impl<'a> Invocation<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, folders: ProfileFolders::new(&context.workspace) }
    }

    pub fn is_switched_off(&self) -> bool {
        !self.context.settings().is_enabled(NAME)
    }

    /// The report of a verb that changes something.
    pub fn changed(&self, result: &(impl Display + Serialize)) -> Report {
        let obstacle = self.is_switched_off().then_some("profiles are switched off in pi-brief.json");
        with_caveat(Report::of(result), obstacle)
    }

    pub fn configs(&self) -> Configs {
        Configs::load(&mut self.context.reader())
    }

    /// For `model`, or else the current one.
    pub fn resolve(&self, model: Option<Model>) -> Resolved {
        let mut query = flags::query(self.context);
        query.model = model.or(query.model);
        query.is_switched_off = self.is_switched_off();
        let mut reader = self.context.reader();
        let resolution = Resolution::new(&mut reader, &query);
        let mut problems = resolution.faults.clone();
        problems.extend(reader.finish().problems);
        Resolved { resolution, problems }
    }

    /// Refuses a profile that would not apply.
    pub fn check_usable(&self, reference: &Ref) -> Result<()> {
        read_chain(&mut self.context.reader(), &self.folders, &self.configs(), &Mention::plain(reference))?;
        Ok(())
    }

    pub fn missing(&self, reference: &Ref) -> Error {
        Error::NotFound(format!("profile \"{reference}\" {}", self.folders.absence(reference)))
    }

    /// The file that new settings and bindings go to.
    pub fn config_path(&self, scope: Scope) -> PathBuf {
        self.context.workspace.path(scope, &file_name(CONFIG_FILE))
    }

    pub fn edit_config<T>(
        &self,
        scope: Scope,
        path: &Path,
        change: impl FnOnce(&CstObject) -> Result<T>,
    ) -> Result<T> {
        self.folders.check_trusted(scope)?;
        let checked_change = |root: &CstObject| {
            check_version(&json::parse(path, &root.to_string())?, path)?;
            if root.properties().is_empty() {
                set_property(root, "version", 1.into());
            }
            change(root)
        };

        let name = path.to_string_lossy();
        let editor = self.context.workspace.editor()?;
        editor.edit_json(scope, &name, Configs::load, checked_change)
    }

    /// `null` removes the key.
    pub fn write_key(&self, scope: Scope, key: &str, value: &impl Serialize) -> Result<()> {
        self.edit_config(scope, &self.config_path(scope), |root| {
            set_property(root, key, serde_json::json!(value));
            Ok(())
        })
    }
}

/// The last lines of a report.
pub fn write_problems(f: &mut fmt::Formatter<'_>, problems: &[Problem]) -> fmt::Result {
    for problem in Problem::distinct(problems.to_vec()) {
        writeln!(f, "{}", problem.with_level())?;
    }
    Ok(())
}
