//! What must hold for any input of a parser. `cargo test` tries each target briefly, and `fuzz/` at length.
#![allow(clippy::unwrap_used, reason = "only tests use it")]

mod actions;
mod files;
mod listeners;
mod listings;
mod target;
mod typed;

pub use listeners::Listeners;
pub use target::{Suite, Target, recorded_action, try_briefly, with_file, workspace};

pub const TARGETS: &[Target] = &[
    actions::SHELL,
    actions::QUOTING,
    listings::LISTING,
    actions::PATCH,
    actions::SCRIPT,
    files::FRONT_MATTER,
    files::JSON,
    files::JSON_EDIT,
    typed::ARGUMENTS,
    typed::PATH_PATTERN,
];

#[test]
fn the_parsers_keep_their_properties() {
    try_briefly(TARGETS);
}
