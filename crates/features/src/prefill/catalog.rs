//! Every example in `prefills/`.

use std::fs;

use base::error::{Location, Problem};
use base::files::{MAX_ENTRIES, Workspace};

use super::folder::{ExampleFolder, root};
use super::names::CONFIG_FILE;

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
    pub fn load(workspace: &Workspace) -> Result<Self, Problem> {
        let root = root(workspace);
        let entries = match fs::read_dir(&root) {
            Ok(entries) => entries.flatten(),
            Err(_) if !root.exists() => return Ok(Self::default()),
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

        let mut catalog = Self::default();
        for (name, ordinal) in names.iter().zip(1..) {
            match ExampleFolder::read(&root.join(name), name) {
                Ok(example) => catalog.examples.push(example),
                Err(problem) => catalog.skipped.push(SkippedFolder { ordinal, problem }),
            }
        }
        Ok(catalog)
    }
}
