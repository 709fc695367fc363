//! What `init` proposed, and what became of it.

use std::fmt::{self, Write};
use std::path::PathBuf;

use base::Context;
use base::error::Result;
use base::files::{Scope, Trust};
use base::setup::Inventory;
use serde::Serialize;

use super::offer::Offer;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Nobody could be asked.
    Previewed,
    Written,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SetUp {
    pub stage: Stage,
    pub proposals: Vec<Offer>,
    written: Vec<PathBuf>,
    /// Why a proposal could not be made or written.
    pub failures: Vec<String>,
    /// False if the project was too large to look at all of it.
    is_complete: bool,
    /// What keeps the written files from applying, and its cure.
    obstacle: Option<&'static str>,
    #[serde(skip)]
    program: &'static str,
}

const APPLIED: &str = "They apply from the next prompt. Edit them as you like; commit them to share.";
const UNTRUSTED: &str = "Pi does not trust this project, so they do not apply yet. Use /trust in Pi.";
const UNAPPROVED: &str =
    "A file that was there before still awaits approval. Read it, then run /brief allow.";

impl SetUp {
    pub fn new(inventory: &Inventory, context: &Context) -> Self {
        Self {
            stage: Stage::Previewed,
            proposals: Vec::new(),
            written: Vec::new(),
            failures: Vec::new(),
            is_complete: inventory.unseen.is_empty(),
            obstacle: None,
            program: if context.in_session { "/brief" } else { "pi-brief" },
        }
    }

    /// Writes what is picked. One that fails does not stop the others.
    pub fn write(&mut self, context: &Context) -> Result<()> {
        self.stage = Stage::Written;
        if !self.proposals.iter().any(|offer| offer.is_picked) {
            return Ok(());
        }
        // The user's pick is their approval, also for the day on which Pi comes to trust the project.
        let workspace = context.workspace.as_if_trusted();
        let editor = workspace.editor()?;
        for offer in self.proposals.iter().filter(|offer| offer.is_picked) {
            match offer.write(&editor) {
                Ok(()) => self.written.push(offer.path.clone()),
                Err(error) => self.failures.push(error.to_string()),
            }
        }
        let is_unread = |path: &PathBuf| context.reader().read(Scope::Project, path).is_none();
        if context.workspace.trust() == Trust::Refused {
            self.obstacle = Some(UNTRUSTED);
        } else if self.written.iter().any(is_unread) {
            self.obstacle = Some(UNAPPROVED);
        }
        Ok(())
    }

    /// The list comes last, where it stays on the screen.
    pub fn preview(&self) -> String {
        let mut text: String = self.proposals.iter().map(|offer| offer.preview() + "\n").collect();
        let width = self.proposals.iter().map(|offer| offer.name.len()).max().unwrap_or(0);
        for (Offer { name, summary, .. }, number) in self.proposals.iter().zip(1..) {
            let _ = writeln!(text, "{number}. {name:width$}  {summary}");
        }
        text + &self.remarks()
    }

    pub fn remarks(&self) -> String {
        let mut text: String = self.failures.iter().map(|failure| format!("Left out: {failure}\n")).collect();
        if !self.is_complete {
            text += "This project is very large, so its deepest folders were not searched.\n";
        }
        text
    }
}

impl fmt::Display for SetUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = self.program;
        if self.stage == Stage::Previewed {
            writeln!(f, "{}", self.preview())?;
            return write!(
                f,
                "Nothing was written, since nobody can be asked. `{program} init --yes` writes it all."
            );
        }
        for offer in self.proposals.iter().filter(|offer| self.written.contains(&offer.path)) {
            writeln!(f, "{} {}", if offer.exists { "Added to" } else { "Wrote" }, offer.shown_path)?;
        }
        f.write_str(&self.remarks())?;
        if self.proposals.is_empty() {
            write!(f, "Nothing to add to this project. `{program} rules new NAME` starts a rule of your own.")
        } else if self.written.is_empty() {
            write!(f, "Nothing was written.")
        } else {
            f.write_str(self.obstacle.unwrap_or(APPLIED))
        }
    }
}
