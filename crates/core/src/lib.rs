//! All of pi-brief's logic, free of Node and of Pi's hooks.
//!
//! Features ([`facts`], [`profiles`], [`prefill`], [`routing`], [`suggester`], [`rules`]) read their files through [`store`] and say what the model should know.
//! [`delivery`] alone decides where that goes. [`session`] joins them for one Pi session, and
//! [`commands`] serves both the slash commands and the CLI.

pub mod commands;
pub mod delivery;
pub mod error;
pub mod facts;
pub mod gate;
pub mod host;
pub mod inspect;
pub mod model;
pub mod outbox;
pub mod prefill;
pub mod profiles;
pub mod report;
pub mod routing;
pub mod rules;
pub mod session;
pub mod settings;
pub mod store;
pub mod suggester;
pub mod ui;

mod library;
mod notices;
mod process;
#[cfg(test)]
mod schemas;
mod side_call;
mod text;
#[cfg(test)]
mod typings;

pub use error::{Error, Problem, Result};

/// Property tests run the same cases everywhere.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    // FUZZ=1000 multiplies the cases, for a long run by hand.
    let cases = cases * std::env::var("FUZZ").map_or(1, |factor| factor.parse().unwrap());
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
