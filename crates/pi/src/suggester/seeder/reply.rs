//! What a reply of the seeder's model asks for, and whether its seed is complete.

use base::files::json::overlay;
use serde::Deserialize;
use serde_json::{Value, json};

use super::repo::Repo;
use super::texts;
use super::tools::ToolRequest;
use crate::suggester::seed::{MOST_KEY_FILES, Seed, file_hash};

const REQUIRED_CATEGORIES: [&str; 3] = ["vision", "architecture", "principles_guidelines"];

pub enum SeederReply {
    Finished(Box<Seed>),
    Requests(Vec<ToolRequest>),
    /// With what the model has to mend.
    Mistaken(String),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum StatedObject {
    Tool(ToolRequest),
    Tools { calls: Vec<ToolRequest> },
    Final { seed: Value },
}

impl SeederReply {
    /// `earlier` holds the fields that a final answer may leave as they are.
    pub fn read(text: &str, earlier: &Seed, repo: &Repo) -> Self {
        match deciding_object(text) {
            None => Self::Mistaken(texts::NO_OBJECT.into()),
            Some(StatedObject::Tool(request)) => Self::Requests(vec![request]),
            Some(StatedObject::Tools { calls }) if calls.is_empty() => Self::Mistaken(texts::NO_CALLS.into()),
            Some(StatedObject::Tools { calls }) => Self::Requests(calls),
            Some(StatedObject::Final { seed }) => Self::finish(earlier, seed, repo),
        }
    }

    fn finish(earlier: &Seed, stated: Value, repo: &Repo) -> Self {
        let mut fields = json!(earlier);
        overlay(&mut fields, stated);
        let mut seed: Seed = match serde_path_to_error::deserialize(fields) {
            Ok(seed) => seed,
            Err(error) => return Self::Mistaken(texts::wrong_type(error.path())),
        };
        keep_readable_files(&mut seed, repo);
        let gaps = gaps(&seed);
        if gaps.is_empty() { Self::Finished(Box::new(seed)) } else { Self::Mistaken(gaps.join("; ")) }
    }
}

/// The last final answer, or else the last object, whatever prose or fences stand around it.
fn deciding_object(text: &str) -> Option<StatedObject> {
    let mut objects = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let mut length = 1;
        if let Some(Ok(value)) = values.next() {
            length = values.byte_offset();
            objects.extend(StatedObject::deserialize(value));
        }
        rest = &rest[start + length..];
    }
    // An empty seed beside another object only quotes the format.
    let is_answer =
        |object: &StatedObject| matches!(object, StatedObject::Final { seed } if *seed != json!({}));
    match objects.iter().rposition(is_answer) {
        Some(index) => Some(objects.swap_remove(index)),
        None => objects.pop(),
    }
}

fn keep_readable_files(seed: &mut Seed, repo: &Repo) {
    seed.key_files.retain_mut(|file| {
        let Some(path) = repo.file(&file.path) else { return false };
        let Some(hash) = file_hash(&repo.root, path) else { return false };
        file.path = path.to_owned();
        file.hash = hash;
        if !REQUIRED_CATEGORIES.contains(&file.category.as_str()) && file.category != "code_entrypoint" {
            file.category = "other".into();
        }
        true
    });
    seed.key_files.truncate(MOST_KEY_FILES);
}

/// What the model still has to supply.
fn gaps(seed: &Seed) -> Vec<String> {
    let mut gaps = Vec::new();
    for (name, text) in seed.summaries() {
        if text.trim().is_empty() {
            gaps.push(texts::empty_field(name));
        }
    }
    if seed.key_files.is_empty() {
        gaps.push(texts::NO_KEY_FILE.to_owned());
    }
    for category in REQUIRED_CATEGORIES {
        let has_file = seed.key_files.iter().any(|file| file.category == category);
        match seed.category_findings.get(category) {
            None => gaps.push(texts::no_finding(category)),
            Some(finding) if finding.rationale.trim().is_empty() => gaps.push(texts::no_rationale(category)),
            Some(finding) if finding.found && !has_file => gaps.push(texts::no_file_of(category)),
            Some(_) => {}
        }
    }
    gaps
}
