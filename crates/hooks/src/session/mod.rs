//! One conversation, for the length of one hook.

mod calls;
mod catching_up;
mod delivering;
mod opening;
mod runs;

pub use opening::{Session, Setting};
