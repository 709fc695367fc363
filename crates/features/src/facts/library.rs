//! `pi-persist.json`: the global items, with those of each of the project's layers merged over them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::item::{Defaults, Policy, Refresh, Spec};
use super::markup::{ID_RULE, is_file_id};
use super::runs::Job;
use super::template::Template;
use super::watch::Watch;
use base::error::Location;
use base::files::json::Node;
use base::files::{LayerFile, Reader, Scope, last_good};

pub const FILE: &str = "pi-persist.json";
/// Per file. Every one of them may be running at once.
const MAX_COMMANDS: usize = 128;

#[derive(Debug, Clone)]
pub struct Item {
    pub spec: Spec,
    pub template: Template,
    pub scope: Scope,
    /// Where its commands run: the folder that holds its `.pi`, or else the start folder.
    pub folder: Option<PathBuf>,
    pub watch: Option<Arc<Watch>>,
    pub at: Location,
}

impl Item {
    pub fn jobs(&self, defaults: &Defaults) -> impl Iterator<Item = Job> {
        let policy = self.spec.policy(defaults);
        self.template.commands().map(move |line| self.job(line, policy))
    }

    pub fn job(&self, line: &str, policy: Policy) -> Job {
        Job { line: line.to_owned(), folder: self.folder.clone(), policy, watch: self.spec.watch.clone() }
    }

    /// What it does that a project needs approval for.
    fn acts(&self) -> Vec<String> {
        let mut acts: Vec<_> = self.template.commands().map(|command| format!("runs: {command}")).collect();
        if self.spec.saved == Some(false) {
            acts.push(format!("sends \"{}\" unsaved, which ends thread continuation", self.spec.id));
        }
        acts
    }
}

#[derive(Debug, Default)]
pub struct Items {
    /// In file order, with the items that only the project has last.
    pub items: Vec<Item>,
    /// Project items that would run a command or change how requests are sent.
    pub unapproved: Vec<Item>,
    /// The keys of the global items that the project replaces.
    pub overridden: Vec<String>,
}

const PRESET_ID: &str = "current_datetime";
const PRESET_CONTENT: &str = "{{datetime}}";

/// The clock that a new installation begins with is not the user's own work.
pub fn is_preset(spec: &Spec) -> bool {
    spec.id == PRESET_ID && spec.content == PRESET_CONTENT
}

pub fn preset() -> Spec {
    let clock = serde_json::json!({ "id": PRESET_ID, "channel": "trailing", "content": PRESET_CONTENT, "priority": -100 });
    serde_json::from_value(clock).expect("the preset is a valid item")
}

impl Items {
    pub fn of_project(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.scope == Scope::Project)
    }

    pub fn add_preset(&mut self) {
        let (spec, at) = (preset(), Location::file("the preset"));
        self.items.push(Item {
            template: Template::parse(&spec.content).unwrap_or_default(),
            spec,
            scope: Scope::Global,
            folder: None,
            watch: None,
            at,
        });
    }

    pub fn load(reader: &mut Reader) -> Self {
        let mut library = Self::default();
        let mut positions: HashMap<String, usize> = HashMap::new();
        for file in reader.workspace.layers(FILE) {
            let Some((source, root)) = last_good::read(reader, &file) else { continue };
            for item in read_items(&root, &file, reader) {
                if !reader.permits_part(&source, &serde_json::json!(item.spec).to_string(), item.acts()) {
                    library.unapproved.push(item);
                } else if let Some(&position) = positions.get(&item.spec.key()) {
                    if library.items[position].scope == Scope::Global {
                        library.overridden.push(item.spec.key());
                    }
                    library.items[position] = item;
                } else {
                    positions.insert(item.spec.key(), library.items.len());
                    library.items.push(item);
                }
            }
        }
        library
    }
}

/// Checks what an item must satisfy to load from a file.
pub fn validate(spec: &Spec) -> Result<Template, String> {
    if !is_file_id(&spec.id) {
        return Err(format!("\"{}\" cannot be an id: {ID_RULE}", spec.id));
    }
    if spec.content.trim().is_empty() {
        return Err(format!("\"{}\" has no content", spec.id));
    }
    Template::parse(&spec.content).map_err(|error| error.to_string())
}

/// What `watch` does that its author may not expect.
pub fn watch_warning(spec: &Spec, template: &Template) -> Option<String> {
    if spec.watch.is_empty() {
        return None;
    }
    if template.commands().next().is_none() {
        return Some("\"watch\" does nothing in an item without a command".to_owned());
    }
    let other = spec.refresh.filter(|refresh| *refresh != Refresh::Change)?;
    Some(format!("\"refresh\": \"{other}\" is ignored, because \"watch\" means \"change\""))
}

/// Leaving out only a wrong pattern would miss the changes that it was meant for.
fn read_watch(spec: &mut Spec, file: &LayerFile) -> Result<Option<Arc<Watch>>, String> {
    match Watch::new(&spec.watch, file.folder.clone()) {
        Ok(watch) => Ok(watch.map(Arc::new)),
        Err(cause) => {
            spec.watch.clear();
            spec.refresh = Some(Refresh::Change);
            Err(format!("{cause}; the item is refreshed after every write"))
        }
    }
}

fn read_items(root: &Node, file: &LayerFile, reader: &mut Reader) -> Vec<Item> {
    let at = |line| Location::line(&file.path, line);
    let nodes = match root.get("items").map(|items| items.list().ok_or(items.line)) {
        Some(Ok(nodes)) => nodes,
        None if root.fields().is_some_and(|fields| fields.iter().all(|(_, node)| node.list().is_none())) => {
            &[]
        }
        wrong => {
            let line = wrong.and_then(Result::err).unwrap_or(root.line);
            reader.report(at(line).problem("the items must be a list under the key \"items\""));
            &[]
        }
    };
    let mut items = Vec::new();
    let mut first_lines = HashMap::new();
    let mut commands = 0;
    let mut complaints = Vec::new();
    for node in nodes {
        if node.fields().is_none() {
            complaints.push((node.line, "an item must be an object; this one is skipped".into()));
            continue;
        }
        let Some(mut spec) = Spec::accept(node.decode(), &mut complaints) else { continue };
        let admitted = validate(&spec).and_then(|template| {
            if let Some(line) = first_lines.get(&spec.key()) {
                return Err(format!("{} is already on line {line}", spec.key()));
            }
            if commands + template.commands().count() > MAX_COMMANDS {
                return Err(format!("the file has more than {MAX_COMMANDS} commands"));
            }
            Ok(template)
        });
        match admitted {
            Err(cause) => complaints.push((node.line, format!("{cause}; the item is skipped"))),
            Ok(template) => {
                first_lines.insert(spec.key(), node.line);
                commands += template.commands().count();
                let content_line = node.get("content").unwrap_or(node).line;
                template
                    .warnings
                    .iter()
                    .for_each(|warning| reader.report(at(content_line).problem(warning).warning()));
                let watch_line = node.get("watch").unwrap_or(node).line;
                if let Some(warning) = watch_warning(&spec, &template) {
                    reader.report(at(watch_line).problem(warning).warning());
                }
                let watch = read_watch(&mut spec, file).unwrap_or_else(|cause| {
                    complaints.push((watch_line, cause));
                    None
                });
                items.push(Item {
                    spec,
                    watch,
                    template,
                    scope: file.scope,
                    folder: file.folder.clone(),
                    at: at(node.line),
                });
            }
        }
    }
    for (line, complaint) in complaints {
        reader.report(at(line).problem(complaint));
    }
    items
}
