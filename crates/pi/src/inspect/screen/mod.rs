//! `/brief` in the TUI: one request at a time, with every part of it.

mod board;
mod groups;
mod rows;

pub use board::browse;
