//! What every other layer builds on: users' files, problems, reports and processes, and the
//! [`feature::Feature`] interface with the neutral types that it speaks in.

pub mod action;
pub mod args;
pub mod branch;
pub mod brief;
pub mod command;
pub mod dialogs;
pub mod error;
pub mod event;
pub mod event_loop;
pub mod feature;
pub mod files;
#[cfg(any(test, feature = "testing"))]
pub mod fuzz;
pub mod judgement;
pub mod layout;
pub mod model;
pub mod notices;
pub mod pack;
pub mod patterns;
pub mod placeholder;
pub mod ports;
pub mod process;
pub mod recorded;
pub mod report;
pub mod settings;
pub mod setup;
pub mod shell;
mod shell_search;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
pub mod text;
pub mod texts;
pub mod wording;

mod background;
mod context;
mod local_time;
mod memory;
mod usage;

pub use background::Background;
pub use context::{Agent, Context, Flags, Machine, Skill};
pub use local_time::time_zone;
pub use memory::Memory;
