//! The inspector. It reads the trace and the payload that went out, and calls no model.

mod audit;
mod cache;
mod cache_log;
mod cache_use;
mod cause;
mod chart;
mod check;
mod commands;
mod history;
mod inspector;

mod overview;
mod parts;
mod screen;
mod sections;
mod timings;

pub use cache_log::Replied;
#[cfg(test)]
pub use cache_use::BilledEntries;
#[cfg(test)]
pub use cause::Change;
pub use commands::{show, show_help};
pub use inspector::Inspector;
#[cfg(test)]
pub use parts::{PayloadParts, ToolDefinition};
