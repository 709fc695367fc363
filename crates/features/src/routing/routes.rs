//! Which skills requests can be routed to, and what the main model is told about each.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::kind::{Kind, MEANINGS};
use base::Skill;
use base::files::read_text;
use base::text::escape_xml;

pub const FEATURE_SKILL: &str = "feature-development-workflow";
pub const CONTRACT: &str = "references/COMPLEX-FEATURE-CONTRACT.md";
const SCOPE: &str = "This note is about the task that the user has just asked for, until it is withdrawn.";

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
        match (self.skill == FEATURE_SKILL, Kind::named(&self.skill)) {
            (true, _) => Kind::FeatureLightweight,
            (false, kind @ Kind::Route(_)) => kind,
            // A skill that is named like a built-in kind, such as "review".
            (false, _) => Kind::Route(format!("{}-skill", self.skill)),
        }
    }
}

/// The routes in force: the user's, and the built-in one while its skill is listed or named.
#[derive(Debug, Clone, Copy)]
pub struct Routes<'a> {
    pub configured: &'a [Route],
    pub skills: &'a [Skill],
}

impl Routes<'_> {
    pub fn is_idle(&self) -> bool {
        self.configured.is_empty() && !self.has_feature_route()
    }

    pub fn custom(&self) -> impl Iterator<Item = &Route> {
        self.configured.iter().filter(|route| route.skill != FEATURE_SKILL)
    }

    fn has_feature_route(&self) -> bool {
        self.path(FEATURE_SKILL).is_some() || self.configured.iter().any(|route| route.skill == FEATURE_SKILL)
    }

    fn path(&self, skill: &str) -> Option<&Path> {
        self.skills.iter().find(|listed| listed.name == skill).map(|listed| listed.path.as_path())
    }

    /// What the model is to do about a verdict, if anything. The second part is a fault to tell the user.
    pub fn note(&self, kind: Option<&Kind>) -> Option<(String, Option<String>)> {
        let Some(kind) = kind else { return Some((self.fallback(), None)) };
        let (skill, context) = match kind {
            Kind::FeatureLightweight | Kind::FeatureComplex if self.has_feature_route() => {
                let size = if *kind == Kind::FeatureComplex { "complex" } else { "lightweight" };
                let context = format!(
                    "It is provisionally a {size} feature. Check that against the repository, give the reason in your \
                     plan, and change it only on solid evidence."
                );
                (FEATURE_SKILL, context)
            }
            _ => (
                self.custom().find(|route| route.kind() == *kind)?.skill.as_str(),
                "It matches one of the operator's routes.".into(),
            ),
        };
        let name = escape_xml(skill);
        Some(match self.files(skill, *kind == Kind::FeatureComplex) {
            Ok(files) => {
                let files: Vec<_> = files.iter().map(|path| escape_xml(&path.to_string_lossy())).collect();
                let mut bridge = format!(
                    "{SCOPE} {context} Before you change anything, use the read tool on {}, and follow the {name} skill. \
                     If a file cannot be read, stop and say so. Never relax one of the skill's gates.",
                    files.join(" and ")
                );
                if *kind == Kind::FeatureComplex {
                    bridge += " A delegate_task tool, with or without a prefix, counts as its subagent capability; \
                               with no way to delegate, stop at that gate.";
                }
                (bridge, None)
            }
            Err(fault) => {
                let refusal = format!(
                    "{SCOPE} {context} Configuration error: the {name} skill is unavailable ({}). Do not implement this \
                     request until it is restored. Tell the user.",
                    escape_xml(&fault)
                );
                (
                    refusal,
                    Some(format!(
                        "the {skill} skill is unavailable ({fault}), so the model is told not to do this work"
                    )),
                )
            }
        })
    }

    /// The skill's own file and those that it requires, each readable and not blank.
    pub fn files(&self, skill: &str, with_contract: bool) -> Result<Vec<PathBuf>, String> {
        let main = self.path(skill).ok_or("Pi does not list it")?;
        let required =
            self.configured.iter().filter(|route| route.skill == skill).flat_map(|route| &route.requires);
        let beside = required
            .map(String::as_str)
            .chain(with_contract.then_some(CONTRACT))
            .map(|name| main.with_file_name(name));
        let check = |path: PathBuf| match read_text(&path) {
            Ok(Some(text)) if !text.trim().is_empty() => Ok(path),
            Ok(text) => {
                Err(format!("{} is {}", path.display(), if text.is_some() { "empty" } else { "missing" }))
            }
            Err(problem) => Err(problem.to_string()),
        };
        std::iter::once(main.to_owned()).chain(beside).map(check).collect()
    }

    fn fallback(&self) -> String {
        let feature =
            self.has_feature_route().then_some((FEATURE_SKILL, "it asks for a new or extended capability"));
        let custom = self.custom().map(|route| (route.skill.as_str(), route.description.as_str()));
        let case = |(skill, condition): (&str, &str)| {
            let place = self.path(skill).map(|path| format!(" at {}", path.display())).unwrap_or_default();
            escape_xml(&format!("the {skill} skill{place} ({condition})"))
        };
        format!(
            "{SCOPE} It was not classified, so decide from the request and the repository. Only if it applies, read \
             and follow {} before you change anything. If a skill that applies is missing, stop and say so.",
            feature.into_iter().chain(custom).map(case).collect::<Vec<_>>().join(", or ")
        )
    }

    /// Every kind that a model may answer with, and what it means. The user's come first.
    pub fn meanings(&self) -> Vec<(Kind, String)> {
        let meaning = |route: &Route| {
            let examples = route.examples.iter().take(5).map(|example| format!(" For example: {example:?}."));
            (
                route.kind(),
                examples
                    .fold(format!("{} (prefer this to the general kinds).", route.description), |all, it| {
                        all + &it
                    }),
            )
        };
        self.custom().map(meaning).chain(MEANINGS.map(|(kind, meaning)| (kind, meaning.to_owned()))).collect()
    }
}
