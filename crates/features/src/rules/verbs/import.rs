//! `rules import`.

use base::error::Result;
use base::files::{Reader, Scope, set_path};
use base::settings::{self, Settings};
use base::{Context, Memory};
use jsonc_parser::cst::CstObject;

use super::list::{self, Listing};
use crate::rules::options::NAME;
use crate::rules::state::State;

#[derive(clap::Args)]
pub struct Import {
    /// In this project, instead of in all
    #[arg(long)]
    project: bool,
}

impl Import {
    pub async fn run(self, memory: &Memory<State>, context: &Context) -> Result<Listing> {
        let scope = if self.project { Scope::Project } else { Scope::Global };
        let turn_on = |root: &CstObject| {
            set_path(root, &[NAME, "import"], true.into());
            Ok(())
        };
        let load = |reader: &mut Reader| Settings::load(reader, &context.settings_keys);
        context.workspace.editor()?.edit_json(scope, settings::FILE, load, turn_on)?;
        let mut listing = list::run(None, memory, context).await;
        listing.import_set_in = Some(context.workspace.path(scope, settings::FILE));
        Ok(listing)
    }
}
