//! `list` and `validate`, which read every file.

use std::fmt;
use std::path::PathBuf;

use base::error::Problem;
use base::files::{Scope, Trust};
use base::model::Model;
use base::ports::Level;
use base::report::Report;
use base::text::one_line;
use base::wording::counted;
use serde::Serialize;

use super::invocation::{Invocation, Resolved, write_problems};
use crate::choosing::selection::Ref;
use crate::profiles::configs::Configs;
use crate::profiles::folders::PROFILES;
use crate::profiles::profile::Profile;
use crate::profiles::survey;

#[derive(Serialize)]
pub struct ProfileList {
    pub profiles: Vec<ListedProfile>,
    #[serde(skip)]
    create_with: String,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
pub struct ListedProfile {
    #[serde(flatten)]
    pub profile: Profile,
    #[serde(skip)]
    folder: PathBuf,
}

pub fn list(sp: &Invocation, only: Option<Scope>) -> ProfileList {
    let mut reader = sp.context.reader();
    let configs = Configs::load(&mut reader);
    let mut profiles = Vec::new();
    for mut profile in sp.folders.read_all(&mut reader) {
        let scope = profile.reference.scope;
        if only.is_some_and(|only| only != scope) {
            continue;
        }
        let configured = configs.metadata(&profile.reference).and_then(|it| it.description.clone());
        profile.description = configured.or(profile.description);
        profiles.push(ListedProfile { profile, folder: sp.folders.path(scope, PROFILES) });
    }
    let mut problems = reader.finish().problems;
    problems.extend(configs.faults());
    ProfileList { profiles, create_with: sp.context.command("profiles new ID"), problems }
}

impl fmt::Display for ProfileList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.profiles.is_empty() {
            writeln!(f, "No profiles yet. Create one with {}.", self.create_with)?;
        }
        for ListedProfile { profile, folder } in &self.profiles {
            let mut line = format!("{} — {}", profile.reference, folder.display());
            if let Some(description) = &profile.description {
                line += &format!(" — {description}");
            }
            writeln!(f, "{}", one_line(&line))?;
        }
        write_problems(f, &self.problems)
    }
}

#[derive(Serialize)]
struct Validation {
    #[serde(skip)]
    folders: Vec<FolderSummary>,
    trusted: bool,
    profile: Option<Ref>,
    problems: Vec<Problem>,
}

struct FolderSummary {
    scope: Scope,
    has_config: bool,
    profiles: usize,
    bindings: usize,
}

pub fn validate(sp: &Invocation, model: Option<Model>) -> Report {
    let Resolved { resolution, mut problems } = sp.resolve(model);
    let mut reader = sp.context.reader();
    survey::read_all(&mut reader);
    problems.extend(reader.finish().problems);

    let references = sp.folders.references(&mut sp.context.reader());
    let mut folders = Vec::new();
    for layer in sp.configs().layers() {
        folders.push(FolderSummary {
            scope: layer.scope,
            has_config: layer.path.exists(),
            profiles: references.iter().filter(|reference| reference.scope == layer.scope).count(),
            bindings: layer.config.bindings.len(),
        });
    }

    let level = if problems.iter().all(|problem| problem.is_warning) { Level::Info } else { Level::Error };
    let validation = Validation {
        folders,
        trusted: sp.context.workspace.trust() != Trust::Refused,
        profile: resolution.profile().map(|profile| profile.reference.clone()),
        problems,
    };
    Report::of(&validation).at(level)
}

impl fmt::Display for Validation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for FolderSummary { scope, has_config, profiles, bindings } in &self.folders {
            let presence = if *has_config { "present" } else { "absent" };
            let profiles = counted(*profiles, "profile");
            writeln!(f, "{scope}: config.json {presence}, {profiles}, {}", counted(*bindings, "binding"))?;
        }
        writeln!(f, "project trusted: {}", if self.trusted { "yes" } else { "no" })?;
        match &self.profile {
            Some(profile) => writeln!(f, "resolved profile: {profile}")?,
            None => writeln!(f, "resolved profile: none")?,
        }
        write_problems(f, &self.problems)
    }
}
