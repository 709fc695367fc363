//! Which skills requests can be routed to, and the files of each.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::kind::Kind;
use super::texts::{self, Meaning};
use base::Agent;
use base::files::read_text;

pub const FEATURE_SKILL: &str = "feature-development-workflow";
pub const CONTRACT: &str = "references/COMPLEX-FEATURE-CONTRACT.md";
const DELEGATION_TOOL: &str = "delegate_task";
const SIGNS_OF_DELEGATION: [&str; 3] = ["subagent", "sub-agent", "delegat"];

/// One entry of `routes` in `pi-brief.json`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
pub struct Route {
    /// The skill's name, as Pi lists it.
    pub skill: String,
    /// Which requests belong to it, for the model that classifies.
    #[serde(default)]
    pub description: String,
    /// Prompts that belong to it, in any language.
    #[serde(default)]
    pub examples: Vec<String>,
    /// Files beside its SKILL.md that must exist and be read too.
    #[serde(default)]
    pub requires: Vec<String>,
}

impl Route {
    pub fn kind(&self) -> Kind {
        if self.skill == FEATURE_SKILL {
            return Kind::FeatureLightweight;
        }
        match Kind::named(&self.skill) {
            kind @ Kind::Route(_) => kind,
            // A skill that is named like a built-in kind, such as "review".
            _ => Kind::Route(format!("{}-skill", self.skill)),
        }
    }
}

/// The routes in force: the user's, and the built-in one while its skill is listed or named.
#[derive(Clone, Copy)]
pub struct Routes<'a> {
    pub configured: &'a [Route],
    pub agent: &'a Agent,
}

impl Routes<'_> {
    pub fn is_idle(&self) -> bool {
        self.configured.is_empty() && !self.has_feature_route()
    }

    pub fn custom(&self) -> impl Iterator<Item = &Route> {
        self.configured.iter().filter(|route| route.skill != FEATURE_SKILL)
    }

    pub fn has_feature_route(&self) -> bool {
        self.path(FEATURE_SKILL).is_some() || self.configured.iter().any(|route| route.skill == FEATURE_SKILL)
    }

    pub fn path(&self, skill: &str) -> Option<&Path> {
        self.agent.skills.iter().find(|listed| listed.name == skill).map(|listed| listed.path.as_path())
    }

    /// The skills that the routes lead to.
    pub fn skills(&self) -> Vec<String> {
        let built_in = self.has_feature_route().then(|| FEATURE_SKILL.to_owned());
        self.custom().map(|route| route.skill.clone()).chain(built_in).collect()
    }

    pub fn kind_for(&self, skill: &str) -> Option<Kind> {
        if skill == FEATURE_SKILL {
            return self.has_feature_route().then_some(Kind::FeatureLightweight);
        }
        self.custom().find(|route| route.skill == skill).map(Route::kind)
    }

    pub fn skill_for(&self, kind: &Kind) -> Option<&str> {
        if kind.is_feature() {
            return self.has_feature_route().then_some(FEATURE_SKILL);
        }
        let route = self.custom().find(|route| route.kind() == *kind)?;
        Some(&route.skill)
    }

    /// The skill's own file and those that work of this kind requires, each readable and not blank.
    pub fn files(&self, skill: &str, kind: &Kind) -> Result<Vec<PathBuf>, String> {
        let main = self.path(skill).ok_or("Pi does not list it")?;
        let mut files = vec![main.to_owned()];
        for route in self.configured.iter().filter(|route| route.skill == skill) {
            files.extend(route.requires.iter().map(|name| main.with_file_name(name)));
        }
        if *kind == Kind::FeatureComplex && has_contract(main) {
            files.push(main.with_file_name(CONTRACT));
        }
        for file in &files {
            check_file(file)?;
        }
        Ok(files)
    }

    /// Whether there is a tool to delegate with, or these files of a skill ask for one.
    pub fn involves_delegation(&self, files: &[PathBuf]) -> bool {
        let asks_for_subagent = |file: &PathBuf| {
            let text = read_text(file).ok().flatten().unwrap_or_default().to_lowercase();
            SIGNS_OF_DELEGATION.iter().any(|sign| text.contains(sign))
        };
        self.agent.tools.iter().any(|tool| tool.ends_with(DELEGATION_TOOL))
            || files.iter().any(asks_for_subagent)
    }

    /// Every kind that a model may answer with. The user's come first.
    pub fn meanings(&self) -> Vec<Meaning> {
        let meaning = |route: &Route| Meaning {
            kind: route.kind(),
            text: texts::meaning_of_route(&route.description, &route.examples),
        };
        self.custom().map(meaning).chain(texts::built_in_meanings()).collect()
    }
}

/// A user's own skill may be whole without one.
fn has_contract(main: &Path) -> bool {
    let name = CONTRACT.rsplit('/').next().unwrap_or(CONTRACT);
    main.with_file_name(CONTRACT).symlink_metadata().is_ok()
        || read_text(main).ok().flatten().is_some_and(|text| text.contains(name))
}

fn check_file(path: &Path) -> Result<(), String> {
    match read_text(path) {
        Ok(Some(text)) if text.trim().is_empty() => Err(format!("{} is empty", path.display())),
        Ok(Some(_)) => Ok(()),
        Ok(None) => Err(format!("{} is missing", path.display())),
        Err(problem) => Err(problem.to_string()),
    }
}
