//! One Markdown file.

use std::path::PathBuf;

use base::error::{Location, Problem};
use base::files::{Reader, Source, front_matter};
use base::text::unix_line_ends;
use base::wording::{aside, closest};
use serde::Serialize;

use crate::choosing::selection::Ref;

pub const PLACEHOLDER: &str = "<!-- Write this profile's instructions below. This line is not sent. -->\n";
pub const ID_RULE: &str =
    "an id is a file name of up to 128 characters, with / for subfolders and no leading dot";
/// Notes for people. Any other key of the front matter was meant to do something.
const LABELS: [&str; 6] = ["description", "name", "title", "author", "tags", "version"];
const MAX_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Serialize)]
pub struct Profile {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub path: PathBuf,
    /// From its front matter.
    pub description: Option<String>,
    /// What the model gets, which may be nothing.
    #[serde(skip)]
    pub body: String,
}

impl Profile {
    pub fn parse(reference: &Ref, source: &Source, reader: &mut Reader) -> Result<Self, Problem> {
        check_size(&source.text, &Location::file(&source.path))?;
        let text = unix_line_ends(&source.text);
        // Text between two rules is no front matter unless it reads as such.
        let document = match front_matter::parse(&text) {
            Ok(document) if !document.fields.is_empty() => document,
            _ => front_matter::Document { fields: Vec::new(), body: &text },
        };
        for field in document.fields.iter().filter(|field| !LABELS.contains(&field.key)) {
            let key = field.key;
            let meant = closest(key, LABELS).map(|label| aside(key, [label])).unwrap_or_default();
            let message =
                format!("\"{key}\"{meant} has no effect: a profile only adds its text to the system prompt");
            reader.report(source.at(field.line).problem(message).coded("profile-key").warning());
        }
        let description = document.fields.iter().find(|field| field.key == "description");
        Ok(Self {
            reference: reference.clone(),
            path: source.path.clone(),
            description: description.map(|field| field.text()),
            body: without_placeholder(document.body),
        })
    }
}

fn without_placeholder(body: &str) -> String {
    let body = body.replace(PLACEHOLDER.trim_end(), "");
    // pi-prompt-profiles began each new profile as one comment.
    if let Some(comment) = body.trim().strip_prefix("<!--")
        && let Some((_, "")) = comment.split_once("-->")
    {
        return String::new();
    }
    body.trim_end().trim_start_matches('\n').to_owned()
}

pub fn is_id(id: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name == name.trim() && !name.starts_with('.');
    let is_forbidden = |c: char| c.is_control() || r#"\:*?"<>|"#.contains(c);
    id.chars().count() <= 128 && id.split('/').all(is_name) && !id.contains(is_forbidden)
}

pub fn check_size(text: &str, at: &Location) -> Result<(), Problem> {
    if text.len() > MAX_BYTES {
        let message = format!("a profile may have {MAX_BYTES} bytes, and this has {}", text.len());
        return Err(at.problem(message).coded("profile-too-large"));
    }
    Ok(())
}
