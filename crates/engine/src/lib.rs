//! Runs the features, and works out what the model lacks. It knows no agent.

pub mod block;
pub mod commands;
pub mod line;
pub mod mark;
pub mod planner;
pub mod texts;
pub mod trace;
pub mod visible;

mod approval;
mod changes;
mod completion;
mod engine;
mod gate;
mod held_work;
mod init;
mod list;
mod saving;
mod slot;
mod stopwatch;
mod survey;
mod welcome;

pub use engine::{Engine, Opening, Ruling};
pub use list::{features, features_for_hooks};
pub use saving::Saved;
pub use slot::Slot;
