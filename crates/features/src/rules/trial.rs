//! Tries the rules on a made-up call or text, with the code that a session uses.

use base::action::{Action, Content};
use base::files::Workspace;
use serde::Deserialize;

use super::hits::Hits;
use super::prompt_paths::named_files;
use super::set::{RuleSet, TextKind};

#[derive(Debug, Default, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
#[group(required = true, multiple = true)]
pub struct Trial {
    /// A shell command line
    #[arg(long)]
    pub command: Option<String>,
    /// A file that is written
    #[arg(long)]
    pub path: Option<String>,
    /// Lines that the write adds
    #[arg(long, requires = "path")]
    pub content: Option<String>,
    /// What the user asks
    #[arg(long)]
    pub prompt: Option<String>,
    /// A tool's result
    #[arg(long)]
    pub output: Option<String>,
    /// The model's own text
    #[arg(long)]
    pub reply: Option<String>,
}

impl Trial {
    pub fn run<'a>(&self, hits: &mut Hits<'a>, set: &'a RuleSet, workspace: &Workspace) {
        for action in self.actions(workspace) {
            hits.of_action(set, &action);
        }
        if let Some(text) = &self.prompt {
            hits.of_prompt(set, text, &named_files(text, &workspace.project, |word| set.names_file(word)));
        }
        for (kind, text) in [(TextKind::Output, &self.output), (TextKind::Reply, &self.reply)] {
            if let Some(text) = text {
                hits.of_text(set, kind, text);
            }
        }
    }

    pub fn actions(&self, workspace: &Workspace) -> Vec<Action> {
        let mut actions = Vec::new();
        if let Some(line) = &self.command {
            let mut action = Action::new("bash");
            action.is_read_only = action.runs(line, workspace);
            actions.push(action);
        }
        if let Some(path) = &self.path {
            let mut action = Action::new("write");
            let content =
                self.content.as_deref().map_or(Content::Unknown, |text| Content::Appended(text.into()));
            action.writes(path, &content, workspace);
            actions.push(action);
        }
        actions
    }
}
