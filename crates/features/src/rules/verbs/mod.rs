//! `/brief rules` and `pi-brief rules`.

mod list;

use base::command::{Outcome, Run};
use base::files::{Scope, set_path};
use base::report::Report;
use base::{Context, Memory, settings};
use serde_json::json;

use super::options::NAME;
use super::state::State;

/// Show each rule and whether it fired
#[derive(clap::Parser)]
pub struct Arguments {
    /// A path to test the rules against, or "import" to use other agents' rules too
    path: Option<String>,
}

impl Run<Memory<State>> for Arguments {
    async fn run(self, memory: &Memory<State>, context: &Context) -> Outcome {
        if self.path.as_deref() != Some("import") {
            return Ok(Some(Report::of(&list::run(self.path.as_deref(), memory, context).await)));
        }
        context.workspace.editor()?.edit_json(
            Scope::Global,
            settings::FILE,
            |_| (),
            |root| {
                set_path(root, &[NAME, "import"], json!(true));
                Ok(())
            },
        )?;
        let mut listing = list::run(None, memory, context).await;
        listing.import_set_in = Some(context.workspace.path(Scope::Global, settings::FILE));
        Ok(Some(Report::of(&listing)))
    }
}
