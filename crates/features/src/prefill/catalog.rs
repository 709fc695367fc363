//! Every example in each layer's `prefills/`.

use std::fs;
use std::path::Path;

use base::error::{Location, Problem};
use base::files::{MAX_ENTRIES, Reader, Scope};

use super::folder::ExampleFolder;
use super::names::{CONFIG_FILE, FOLDER};

#[derive(Debug, Default)]
pub struct Catalog {
    pub examples: Vec<ExampleFolder>,
    pub skipped: Vec<SkippedFolder>,
}

#[derive(Debug)]
pub struct SkippedFolder {
    /// Among all folders by name, from 1.
    pub ordinal: usize,
    pub problem: Problem,
}

impl Catalog {
    /// Of examples with one id, the user's own, or else that of the nearest layer.
    pub fn load(reader: &mut Reader) -> Result<Self, Problem> {
        let mut catalog = Self::default();
        for layer in reader.workspace.layers(FOLDER) {
            match catalog.add(reader, layer.scope, &layer.path) {
                Err(problem) if layer.scope == Scope::Project => reader.report(problem),
                result => result?,
            }
        }
        catalog.examples.sort_by(|a, b| a.labels.id.cmp(&b.labels.id));
        Ok(catalog)
    }

    fn add(&mut self, reader: &mut Reader, scope: Scope, root: &Path) -> Result<(), Problem> {
        let entries = match fs::read_dir(root) {
            Ok(entries) => entries.flatten(),
            Err(_) if !root.exists() => return Ok(()),
            Err(error) => return Err(Location::file(root).problem(error).coded("root-not-directory")),
        };
        let mut names = Vec::new();
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = entry.path();
            if name.starts_with('.') || path.is_file() || path.ends_with(CONFIG_FILE) {
                continue;
            }
            if names.len() == MAX_ENTRIES {
                let message = format!("there are more than {MAX_ENTRIES} folders");
                return Err(Location::file(root).problem(message).coded("candidate-limit-exceeded"));
            }
            names.push(name);
        }
        names.sort();

        let mut examples = Vec::new();
        for (name, ordinal) in names.iter().zip(1..) {
            match ExampleFolder::read(reader, scope, &root.join(name), name) {
                Ok(example) => examples.push(example),
                Err(problem) => self.skipped.push(SkippedFolder { ordinal, problem }),
            }
        }
        let is_users =
            |id: &str| self.examples.iter().any(|it| it.scope == Scope::Global && it.labels.id == id);
        examples.retain(|example| !is_users(&example.labels.id));
        self.examples.retain(|earlier| examples.iter().all(|example| example.labels.id != earlier.labels.id));
        self.examples.extend(examples);
        Ok(())
    }
}
