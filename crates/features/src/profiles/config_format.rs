//! How `config.json` is written. Each faulty part is dropped and reported, and the rest is kept.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use base::error::{Location, Problem};
use base::files::Scope;
use base::files::json::{self, Node};
use base::files::plain_cause;
use base::files::{Reader, Source};
use parking_lot::Mutex;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::config::{Mention, Metadata, Parent, Position, ProfileConfig, Subagents};
use crate::choosing::binding::Binding;
use crate::choosing::model_filter::ModelFilter;
use crate::choosing::selection::{Ref, Selection};

const PROFILES: &str = "profiles";
const BINDINGS: &str = "bindings";

// All keys but the two above, whose entries are decoded one by one.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct TopLevel {
    #[serde(rename = "version")]
    _version: Option<f64>,
    selection: Option<Selection<String>>,
    default_profile: Option<String>,
    inherit_global_bindings: Option<bool>,
    subagents: Option<Subagents>,
    position: Option<Position>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
struct ProfileEntry {
    extends: Option<String>,
    description: Option<String>,
    #[serde(default, rename = "controlText")]
    _obsolete: Value,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
struct BindingEntry {
    id: String,
    profile: String,
    priority: Option<f64>,
    #[serde(rename = "match", deserialize_with = "each_by_itself")]
    #[cfg_attr(feature = "describe", schemars(with = "Vec<ModelFilter>"))]
    filters: Vec<serde_json::Result<ModelFilter>>,
}

/// A filter is taken whole or not at all, since it would match more models without its faulty key.
fn each_by_itself<'de, D: Deserializer<'de>>(
    list: D,
) -> Result<Vec<serde_json::Result<ModelFilter>>, D::Error> {
    Ok(Vec::<Value>::deserialize(list)?.into_iter().map(ModelFilter::deserialize).collect())
}

#[cfg(feature = "describe")]
pub fn schema() -> schemars::Schema {
    let mut generator = schemars::SchemaGenerator::default();
    let profiles = generator.subschema_for::<BTreeMap<String, ProfileEntry>>();
    let bindings = generator.subschema_for::<Vec<BindingEntry>>();
    let mut schema = generator.into_root_schema_for::<TopLevel>().to_value();
    schema["properties"][PROFILES] = profiles.to_value();
    schema["properties"][BINDINGS] = bindings.to_value();
    schema.try_into().unwrap_or_default()
}

pub fn check_version(root: &Node, path: &Path) -> Result<(), Problem> {
    if let Some(version) = root.get("version")
        && version.to_value().as_f64() != Some(1.0)
    {
        return Err(Location::line(path, version.line)
            .problem(format_args!("\"version\" must be 1, not {}", version.to_value()))
            .coded("config-version"));
    }
    Ok(())
}

/// An error voids the whole file.
pub fn parse(source: &Source, reader: &mut Reader) -> Result<ProfileConfig, Problem> {
    /// The file is read at every prompt, and decoding hundreds of bindings would take milliseconds.
    static LAST: Mutex<BTreeMap<PathBuf, DecodedFile>> = Mutex::new(BTreeMap::new());
    let mut last = LAST.lock();
    let file = match last.remove(&source.path) {
        Some(file) if file.text == source.text && file.scope == source.scope => file,
        _ => decode(source)?,
    };
    for problem in &file.problems {
        reader.report(problem.clone());
    }
    let config = file.config.clone();
    last.insert(source.path.clone(), file);
    config
}

struct DecodedFile {
    scope: Scope,
    text: String,
    config: Result<ProfileConfig, Problem>,
    problems: Vec<Problem>,
}

fn decode(source: &Source) -> Result<DecodedFile, Problem> {
    let root = json::parse(&source.path, &source.text).map_err(|fault| fault.coded("config-parse"))?;
    check_version(&root, &source.path)?;

    let mut decoder = Decoder { source, problems: Vec::new() };
    let config = decoder.config(root);
    decoder.problems.sort_by_key(|problem| problem.at.line);
    Ok(DecodedFile { scope: source.scope, text: source.text.clone(), config, problems: decoder.problems })
}

struct Decoder<'a> {
    source: &'a Source,
    problems: Vec<Problem>,
}

impl Decoder<'_> {
    fn config(&mut self, mut root: Node) -> Result<ProfileConfig, Problem> {
        root.take("$schema");
        let profiles = root.take(PROFILES);
        let bindings = root.take(BINDINGS);
        let mut config = self.top_level(&root);

        if let Some(node) = profiles {
            let Some(entries) = node.fields() else {
                return Err(self.problem(node.line, "\"profiles\" must be an object", "config-profiles"));
            };
            config.profiles = entries.iter().map(|(id, entry)| (id.clone(), self.metadata(entry))).collect();
        }
        if let Some(node) = bindings {
            let Some(entries) = node.list() else {
                return Err(self.problem(node.line, "\"bindings\" must be a list", "config-bindings"));
            };
            config.bindings = entries.iter().filter_map(|entry| self.binding(entry)).collect();
        }
        Ok(config)
    }

    fn top_level(&mut self, root: &Node) -> ProfileConfig {
        let decoded = root.decode::<TopLevel>();
        let mut reported = HashSet::new();
        for fault in decoded.faults.iter().filter(|fault| reported.insert(fault.key())) {
            let Some(cause) = &fault.cause else {
                self.warn_of_unknown_key(fault.line, fault);
                continue;
            };
            let code = match fault.key() {
                "selection" => "config-selection",
                "defaultProfile" => "config-default",
                "inheritGlobalBindings" => "config-inherit",
                "subagents" => "config-subagents",
                _ => "config-position",
            };
            self.report(fault.line, format!("{} is ignored: {cause}", fault.key()), code);
        }

        let keys = decoded.value.unwrap_or_default();
        let default_at = root.get("defaultProfile").map(|node| self.source.at(node.line));
        ProfileConfig {
            selection: keys.selection.map(|selection| selection.in_scope(self.source.scope)),
            default_profile: keys
                .default_profile
                .map(|it| Mention { reference: self.named(&it), at: default_at }),
            inherit_global_bindings: keys.inherit_global_bindings,
            subagents: keys.subagents,
            position: keys.position,
            ..ProfileConfig::default()
        }
    }

    fn metadata(&mut self, node: &Node) -> Metadata {
        let decoded = node.decode::<ProfileEntry>();
        let mut metadata = Metadata { description: None, extends: None };
        let is_readable = decoded.value.is_some();
        if let Some(entry) = decoded.value {
            let at = self.source.at(node.get("extends").unwrap_or(node).line);
            metadata.description = entry.description;
            metadata.extends = entry.extends.map(|parent| Ok(Parent { reference: self.named(&parent), at }));
        }
        for fault in &decoded.faults {
            if !is_readable || fault.meant(&["extends"]).is_some() {
                metadata.extends = Some(Err(self.problem(fault.line, fault, "config-extends")));
            } else {
                self.problems.push(self.problem(fault.line, fault, "config-profile-meta").warning());
            }
        }
        metadata
    }

    fn binding(&mut self, node: &Node) -> Option<Binding> {
        let decoded = node.decode::<BindingEntry>();
        let is_complete = |entry: &BindingEntry| {
            !entry.id.is_empty() && !entry.profile.is_empty() && !entry.filters.is_empty()
        };
        let Some(entry) = decoded.value.filter(is_complete) else {
            let message =
                "a binding needs an \"id\", a \"profile\" and a \"match\" list; this one is ignored";
            self.report(node.line, message, "config-binding");
            return None;
        };

        for fault in &decoded.faults {
            let key = fault.key();
            if let Some(cause) = &fault.cause {
                self.report(fault.line, format!("{key} is ignored: {cause}"), "config-binding-priority");
            } else if is_meant_to_narrow(key) {
                let message = format!("\"{key}\" belongs in \"match\"; the binding is ignored");
                self.report(fault.line, message, "config-binding");
                return None;
            } else {
                self.warn_of_unknown_key(fault.line, fault);
            }
        }

        let mut filters = Vec::new();
        for (filter, node) in entry.filters.into_iter().zip(node.get("match")?.list()?) {
            match filter {
                Ok(filter) => filters.push(filter),
                Err(cause) => {
                    self.report(
                        node.line,
                        format!("this rule is ignored: {}", plain_cause(cause)),
                        "config-binding-match",
                    );
                }
            }
        }
        Some(Binding {
            id: entry.id,
            scope: self.source.scope,
            target: self.named(&entry.profile),
            priority: entry.priority.unwrap_or(0.0),
            filters,
            at: self.source.at(node.line),
        })
    }

    /// A bare id means the file's own scope.
    fn named(&self, text: &str) -> Ref {
        Ref::parse(text, self.source.scope)
    }

    fn problem(&self, line: usize, message: impl Display, code: &'static str) -> Problem {
        self.source.at(line).problem(message).coded(code)
    }

    fn report(&mut self, line: usize, message: impl Display, code: &'static str) {
        self.problems.push(self.problem(line, message, code));
    }

    fn warn_of_unknown_key(&mut self, line: usize, fault: impl Display) {
        self.problems.push(self.problem(line, format!("{fault} is ignored"), "config-unknown").warning());
    }
}

fn is_meant_to_narrow(key: &str) -> bool {
    let key = key.to_lowercase();
    key.starts_with("provider") || key.starts_with("model")
}
