//! Everything that knows Pi: sessions, delivery through its hooks, the inspector and the suggester.

mod assembly;
mod bill;
mod delivery;
mod drawing;
mod driver;
mod dry_run;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
#[cfg(test)]
mod generated;
mod inspect;
mod link;
mod originals;
mod other_extensions;
mod outbox;
mod pi_messages;
mod pi_settings;
mod ports;
mod program;
mod protocol;
mod session;
mod session_files;
mod side_call;
mod skills;
mod status;
mod suggester;
mod tool_call;
mod transcript;
mod trust;
mod usage;

pub use base::event_loop;
pub use link::{Answer, Effect, Link, Question};
pub use outbox::{Outbox, report_panics};
pub use program::Program;
pub use session::{Session, manifest};
