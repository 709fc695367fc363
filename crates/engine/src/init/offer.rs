//! A proposal, with the text that its file would have.

use std::path::PathBuf;

use base::error::Result;
use base::files::{Editor, Scope, Workspace};
use base::setup::{Change, Proposal};
use serde::Serialize;

#[derive(Serialize)]
pub struct Offer {
    pub name: String,
    pub summary: String,
    pub path: PathBuf,
    pub text: String,
    /// The file exists, and is added to.
    pub exists: bool,
    #[serde(rename = "picked")]
    pub is_picked: bool,
    /// The path as it reads from the project's root.
    #[serde(skip)]
    pub shown_path: String,
    #[serde(skip)]
    file: String,
    #[serde(skip)]
    change: Change,
}

impl Offer {
    /// `None` if it would replace a file.
    pub fn new(proposal: Proposal, workspace: &Workspace) -> Result<Option<Self>> {
        let Proposal { name, summary, file, change } = proposal;
        let path = workspace.path(Scope::Project, &file);
        let exists = path.symlink_metadata().is_ok();
        let text = match &change {
            Change::Create(_) if exists => return Ok(None),
            Change::Create(text) => text.clone(),
            Change::AddToJson(addition) => {
                workspace.preview_json(&path, |root| (addition.add)(root, &path))?
            }
        };
        let shown_path = workspace.project.shorten(&path).display().to_string();
        Ok(Some(Self { name, summary, path, text, exists, is_picked: true, shown_path, file, change }))
    }

    pub fn write(&self, editor: &Editor) -> Result<()> {
        match &self.change {
            Change::Create(text) => editor.swap_text(Scope::Project, &self.file, None, text),
            Change::AddToJson(addition) => {
                editor.edit_json(Scope::Project, &self.file, addition.load, |root| {
                    (addition.add)(root, &self.path)
                })
            }
        }
    }

    /// The file's name, and its whole text.
    pub fn preview(&self) -> String {
        let state = if self.exists { "with the addition" } else { "new" };
        format!("── {} ({state})\n{}\n", self.shown_path, self.text.trim_end().replace("\r\n", "\n"))
    }
}
