//! `init`: shows what the features propose for this project, and writes what the user picks.

mod offer;
mod picking;
mod report;
mod starter;

use std::sync::Arc;

use base::Context;
use base::command::{Outcome, Run};
use base::error::{Error, Result};
use base::feature::Declaration;
use base::files::{Scope, Workspace, real_path};
use base::ports::{Level, UiKind};
use base::report::Report;
use base::setup::Inventory;

use offer::Offer;
use report::{SetUp, Stage};

/// Propose a set-up for this project, and write what you pick
#[derive(clap::Parser)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Init {
    /// Write all that is proposed, without asking
    #[arg(long)]
    yes: bool,
    /// Write commented sample files into the agent directory instead
    #[arg(long)]
    starter: bool,
    /// With --starter, into .pi/. Proposals always go there
    #[arg(long)]
    project: bool,
}

impl Run<Arc<[Declaration]>> for Init {
    async fn run(self, declarations: &Arc<[Declaration]>, context: &Context) -> Outcome {
        if self.starter {
            let scope = if self.project { Scope::Project } else { Scope::Global };
            return Ok(Some(Report::of(&starter::write(declarations, scope, &context.workspace)?)));
        }
        refuse_home(&context.workspace)?;
        let inventory = Inventory::take(&context.workspace);
        let mut set_up = SetUp::new(&inventory, context);
        for offer in offers(declarations, &inventory, context) {
            match offer {
                Ok(offer) => set_up.proposals.push(offer),
                Err(error) => set_up.failures.push(error.to_string()),
            }
        }

        if self.yes || set_up.proposals.is_empty() {
            set_up.write(context)?;
        } else if context.ui.kind() != UiKind::Unattended {
            picking::pick(&mut set_up, context).await;
            set_up.write(context)?;
        }
        let has_failed = set_up.stage == Stage::Written && !set_up.failures.is_empty();
        Ok(Some(Report::of(&set_up).at(if has_failed { Level::Error } else { Level::Info })))
    }
}

fn offers(declarations: &[Declaration], inventory: &Inventory, context: &Context) -> Vec<Result<Offer>> {
    // What the project already has is not proposed again, even if it awaits approval.
    let context = Context { workspace: context.workspace.as_if_approved(), ..context.clone() };
    let settings = context.settings();
    let mut offers = Vec::new();
    for declaration in declarations.iter().filter(|declaration| settings.is_enabled(declaration.name)) {
        for proposal in (declaration.propose)(inventory, &context) {
            offers.extend(Offer::new(proposal, &context.workspace).transpose());
        }
    }
    offers
}

/// Its `.pi` holds the agent directory, and its folders are other projects.
fn refuse_home(workspace: &Workspace) -> Result<()> {
    if std::env::home_dir().is_some_and(|home| real_path(&home) == workspace.project.root) {
        let cure = "Run init in a project, or `init --starter` for sample files of your own";
        return Err(Error::Unavailable(format!("this is your home directory. {cure}")));
    }
    Ok(())
}
