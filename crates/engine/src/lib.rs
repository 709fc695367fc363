//! Runs the features, and works out what the model lacks. It knows no agent.

pub mod block;
pub mod commands;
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
mod slot;
mod stopwatch;
mod survey;
mod welcome;

pub use engine::{Engine, Opening, Saved};
pub use list::features;
pub use slot::Slot;
