//! What `init` offers: other agents' rules, and checks that fit the project's files.

mod cover;
mod generated;
mod guards;
mod import;
mod lock_files;
mod marks;
mod paths;
mod suites;
#[cfg(test)]
mod tests;
mod toolchains;

use base::Context;
use base::setup::{Inventory, Proposal};

use super::options::Options;
use super::rulebook::Rulebook;
use guards::Guards;

pub fn propose(inventory: &Inventory, context: &Context) -> Vec<Proposal> {
    let settings = context.settings();
    let book = Rulebook::load(&mut context.reader(), Options::of(&settings));
    let guards = Guards { inventory, existing: &book.layers, workspace: &context.workspace };

    let mut proposals = Vec::from_iter(import::propose(inventory, &settings, &context.workspace));
    proposals.extend(guards.lock_files());
    proposals.extend(guards.generated_files());
    proposals.extend(guards.force_push());
    proposals.extend(guards.tests());
    proposals
}
