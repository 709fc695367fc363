//! `system-prompts/config.json`.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::ProfileFolders;
use crate::library::binding::{Binding, Rule};
use crate::library::{Ref, Selection};
use base::error::{Location, Problem};
use base::files::json::{self, Node};
use base::files::{Reader, Scope, Source};
use base::text::serde_name;

pub const FILE: &str = "config.json";

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Subagents {
    Off,
    /// Bindings and an explicit `--sp-profile` apply; pins and defaults do not.
    #[default]
    Bindings,
    Inherit,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Position {
    #[default]
    Top,
    Section,
}

#[derive(Debug, Default)]
pub struct Config {
    pub selection: Option<Selection>,
    pub default_profile: Option<(Ref, Location)>,
    pub profiles: BTreeMap<String, Metadata>,
    pub bindings: Vec<Binding>,
    pub inherit_global_bindings: Option<bool>,
    pub subagents: Option<Subagents>,
    pub position: Option<Position>,
    /// It has settings that need approval, and has it.
    pub is_approved: bool,
}

impl Config {
    /// A project may choose a profile, which is announced. What else it sets acts on the user's own.
    fn restrict(&mut self, own: &Self, source: &Source, reader: &mut Reader) {
        let only_removes = self.inherit_global_bindings == Some(false)
            && !own.bindings.is_empty()
            && self.default_profile.is_none()
            && own.default_profile.is_none();
        let mode = self.selection.as_ref().filter(|selection| selection.pinned().is_none());
        let settings = [
            ("selection", mode.map(|selection| selection.mode().to_owned())),
            ("subagents", self.subagents.map(serde_name)),
            ("position", self.position.map(serde_name)),
            ("inheritGlobalBindings", only_removes.then(|| "false".to_owned())),
        ];
        let needs_approval = settings.iter().any(|(_, value)| value.is_some());
        let acts = settings.into_iter().filter_map(|(key, value)| Some(format!("sets {key}: {}", value?)));
        if reader.permits(source, acts) {
            self.is_approved = needs_approval;
        } else {
            self.inherit_global_bindings.take_if(|_| only_removes);
            self.selection.take_if(|selection| selection.pinned().is_none());
            self.subagents = None;
            self.position = None;
        }
    }
}

#[derive(Debug, Default)]
pub struct Metadata {
    pub description: Option<String>,
    /// A parent that cannot be read voids the profile, which would mislead without its base.
    pub extends: Option<Result<(Ref, Location), Problem>>,
}

#[derive(Debug, Default)]
pub struct Configs {
    pub global: Config,
    pub project: Config,
    /// Files that are discarded whole. Nothing can be resolved while there is one.
    pub faults: Vec<Problem>,
}

impl Configs {
    pub fn load(reader: &mut Reader, folders: &ProfileFolders) -> Self {
        let mut faults = Vec::new();
        let mut read = |scope, own: &Config| {
            let source = reader.try_text(scope, &folders.name(scope, FILE));
            let config = source.and_then(|source| {
                let Some(source) = source else { return Ok(None) };
                let mut config = Parser { source: &source, reader }.config()?;
                config.restrict(own, &source, reader);
                Ok(Some(config))
            });
            config.map_err(|fault| faults.push(fault)).ok().flatten().unwrap_or_default()
        };
        let global = read(Scope::Global, &Config::default());
        let project = read(Scope::Project, &global);
        Self { global, project, faults }
    }

    pub fn of(&self, scope: Scope) -> &Config {
        if scope == Scope::Global { &self.global } else { &self.project }
    }

    /// The project's value, else the global one.
    pub fn setting<T>(&self, get: impl Fn(&Config) -> Option<T>) -> Option<(T, Scope)> {
        [Scope::Project, Scope::Global].into_iter().find_map(|scope| Some((get(self.of(scope))?, scope)))
    }

    pub fn metadata(&self, reference: &Ref) -> Option<&Metadata> {
        self.of(reference.scope).profiles.get(&reference.id)
    }

    /// Each profile that a default, binding or selection names.
    pub fn references(&self) -> impl Iterator<Item = (Ref, Option<Location>)> {
        [&self.global, &self.project].into_iter().flat_map(|config| {
            let bound = config.bindings.iter().map(|binding| (binding.target.clone(), binding.at.clone()));
            let pinned = config.selection.as_ref().and_then(Selection::pinned).map(|it| (it.clone(), None));
            bound
                .chain(config.default_profile.clone())
                .map(|(reference, at)| (reference, Some(at)))
                .chain(pinned)
        })
    }
}

pub fn check_version(root: &Node, at: impl Fn(usize) -> Location) -> Result<(), Problem> {
    match root.get("version").filter(|version| version.to_value().as_f64() != Some(1.0)) {
        Some(version) => Err(at(version.line).problem("\"version\" must be 1").coded("config-version")),
        None => Ok(()),
    }
}

/// Drops and reports each faulty part, and keeps the rest.
struct Parser<'a, 'w> {
    source: &'a Source,
    reader: &'a mut Reader<'w>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(tag = "mode", rename_all = "lowercase")]
enum SelectionSpec {
    Auto,
    Off,
    Manual { profile: String },
}

#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct MetadataSpec {
    extends: Option<String>,
    description: Option<String>,
    #[serde(default, rename = "controlText")]
    _obsolete: serde_json::Value,
}

impl Parser<'_, '_> {
    fn config(&mut self) -> Result<Config, Problem> {
        let root =
            json::parse(&self.source.path, &self.source.text).map_err(|fault| fault.coded("config-parse"))?;
        check_version(&root, |line| self.source.at(line))?;
        let mut config = Config::default();
        for (key, node) in root.fields().unwrap_or_default() {
            match key.as_str() {
                "version" | "$schema" => {}
                "selection" => {
                    config.selection = self.read(node, key, "config-selection").map(|it| self.selection(it))
                }
                "defaultProfile" => {
                    config.default_profile = self
                        .read(node, key, "config-default")
                        .flatten()
                        .map(|it: String| self.reference(&it, node));
                }
                "inheritGlobalBindings" => {
                    config.inherit_global_bindings = self.read(node, key, "config-inherit")
                }
                "subagents" => config.subagents = self.read(node, key, "config-subagents"),
                "position" => config.position = self.read(node, key, "config-position"),
                "profiles" => {
                    let fields = node.fields().ok_or_else(|| {
                        self.fault(node, "\"profiles\" must be an object", "config-profiles")
                    })?;
                    config.profiles =
                        fields.iter().map(|(id, node)| (id.clone(), self.metadata(node))).collect();
                }
                "bindings" => {
                    let nodes = node
                        .list()
                        .ok_or_else(|| self.fault(node, "\"bindings\" must be a list", "config-bindings"))?;
                    config.bindings = nodes.iter().filter_map(|node| self.binding(node)).collect();
                }
                _ => self.warn(node, format_args!("unknown key \"{key}\" is ignored"), "config-unknown"),
            }
        }
        Ok(config)
    }

    fn fault(&self, node: &Node, message: impl fmt::Display, code: &'static str) -> Problem {
        self.source.at(node.line).problem(message).coded(code)
    }

    fn warn(&mut self, node: &Node, message: impl fmt::Display, code: &'static str) {
        self.reader.report(self.fault(node, message, code).warning());
    }

    fn read<T: DeserializeOwned>(&mut self, node: &Node, what: &str, code: &'static str) -> Option<T> {
        let ignored =
            |error| self.reader.report(self.fault(node, format_args!("{what} is ignored: {error}"), code));
        T::deserialize(node.to_value()).map_err(ignored).ok()
    }

    fn reference(&self, text: &str, node: &Node) -> (Ref, Location) {
        (Ref::parse(text, self.source.scope), self.source.at(node.line))
    }

    fn selection(&self, spec: SelectionSpec) -> Selection {
        match spec {
            SelectionSpec::Auto => Selection::Auto,
            SelectionSpec::Off => Selection::Off,
            SelectionSpec::Manual { profile } => {
                Selection::Manual { profile: Ref::parse(&profile, self.source.scope) }
            }
        }
    }

    fn metadata(&mut self, node: &Node) -> Metadata {
        let decoded = node.decode::<MetadataSpec>();
        let spec = decoded.value.as_ref();
        let mut extends =
            spec.and_then(|spec| Some(Ok(self.reference(spec.extends.as_ref()?, node.get("extends")?))));
        for fault in &decoded.faults {
            let problem = self.source.at(fault.line).problem(fault);
            match spec.is_none() || fault.meant(&["extends"]).is_some() {
                true => extends = Some(Err(problem.coded("config-extends"))),
                false => self.reader.report(problem.coded("config-profile-meta").warning()),
            }
        }
        Metadata { description: decoded.value.and_then(|spec| spec.description), extends }
    }

    fn binding(&mut self, node: &Node) -> Option<Binding> {
        let text = |key| node.get(key).and_then(Node::as_str).filter(|text| !text.is_empty());
        let rules = node.get("match").and_then(Node::list).filter(|rules| !rules.is_empty());
        let (Some(id), Some(profile), Some(rules)) = (text("id"), text("profile"), rules) else {
            let message =
                "a binding needs an \"id\", a \"profile\" and a \"match\" list; this one is ignored";
            self.reader.report(self.fault(node, message, "config-binding"));
            return None;
        };
        for (key, field) in node
            .fields()?
            .iter()
            .filter(|(key, _)| !["id", "profile", "match", "priority"].contains(&key.as_str()))
        {
            // Beside "match" instead of inside it, it was meant to narrow the binding.
            if ["provider", "model"].iter().any(|side| key.to_lowercase().starts_with(side)) {
                self.reader.report(self.fault(
                    field,
                    format_args!("\"{key}\" belongs in \"match\"; the binding is ignored"),
                    "config-binding",
                ));
                return None;
            }
            self.warn(field, format_args!("unknown key \"{key}\" is ignored"), "config-unknown");
        }
        let priority =
            node.get("priority").and_then(|node| self.read(node, "priority", "config-binding-priority"));
        let rules: Vec<Rule> =
            rules.iter().filter_map(|rule| self.read(rule, "this rule", "config-binding-match")).collect();
        let (target, at) = self.reference(profile, node);
        Some(Binding {
            id: id.to_owned(),
            scope: self.source.scope,
            target,
            priority: priority.unwrap_or(0.0),
            rules,
            at,
        })
    }
}

/// The file's shape, for its schema. The file itself is read part by part.
#[cfg(feature = "describe")]
#[derive(schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct ConfigFile {
    version: Option<u32>,
    selection: Option<SelectionSpec>,
    default_profile: Option<String>,
    profiles: Option<BTreeMap<String, MetadataSpec>>,
    bindings: Option<Vec<BindingSpec>>,
    inherit_global_bindings: Option<bool>,
    subagents: Option<Subagents>,
    position: Option<Position>,
}

#[cfg(feature = "describe")]
#[derive(schemars::JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct BindingSpec {
    id: String,
    profile: String,
    priority: Option<f64>,
    r#match: Vec<Rule>,
}
