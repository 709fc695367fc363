//! `pi-persist.json`: the global items, with the project's merged over them.

use std::collections::HashMap;

use super::item::{Defaults, Spec};
use super::markup::{ID_RULE, is_file_id};
use super::runs::Job;
use super::template::Template;
use base::error::Location;
use base::files::json::Node;
use base::files::{Reader, Scope};

pub const FILE: &str = "pi-persist.json";
/// Per file. Every one of them may be running at once.
const MAX_COMMANDS: usize = 128;

#[derive(Debug, Clone)]
pub struct Item {
    pub spec: Spec,
    pub template: Template,
    pub scope: Scope,
    pub at: Location,
}

impl Item {
    pub fn has_commands(&self) -> bool {
        self.template.commands().next().is_some()
    }

    pub fn jobs(&self, defaults: &Defaults) -> impl Iterator<Item = Job> {
        let policy = self.spec.policy(defaults);
        self.template.commands().map(move |line| Job { line: line.to_owned(), policy })
    }

    fn is_unsaved(&self) -> bool {
        self.spec.saved == Some(false)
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

pub fn preset() -> Spec {
    let clock = serde_json::json!({ "id": "current_datetime", "channel": "trailing", "content": "{{datetime}}", "priority": -100 });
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
            at,
        });
    }

    pub fn load(reader: &mut Reader) -> Self {
        let mut library = Self::default();
        let mut positions = HashMap::new();
        for scope in Scope::BOTH {
            let Some((source, root)) = reader.json(scope, FILE) else { continue };
            let items = read_items(&root, scope, |line| source.at(line), reader);
            let commands = items.iter().flat_map(|item| item.template.commands());
            let unsaved = items.iter().filter(|item| item.is_unsaved());
            let runs = commands.map(|command| format!("runs: {command}"));
            let acts =
                runs.chain(unsaved.map(|item| {
                    format!("sends \"{}\" unsaved, which ends thread continuation", item.spec.id)
                }));
            let is_approved = reader.permits(&source, acts);
            for item in items {
                if !is_approved && (item.has_commands() || item.is_unsaved()) {
                    library.unapproved.push(item);
                } else if let Some(&position) = positions.get(&item.spec.key()) {
                    library.overridden.push(item.spec.key());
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

fn read_items(root: &Node, scope: Scope, at: impl Fn(usize) -> Location, reader: &mut Reader) -> Vec<Item> {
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
    let (mut first_lines, mut commands, mut complaints) = (HashMap::new(), 0, Vec::new());
    for node in nodes {
        if node.fields().is_none() {
            complaints.push((node.line, "an item must be an object; this one is skipped".into()));
            continue;
        }
        let Some(spec) = Spec::accept(node.decode(), &mut complaints) else { continue };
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
                items.push(Item { spec, template, scope, at: at(node.line) });
            }
        }
    }
    for (line, complaint) in complaints {
        reader.report(at(line).problem(complaint));
    }
    items
}
