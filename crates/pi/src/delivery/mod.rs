//! Decides where each text goes, so that every request extends the one before.
//!
//! Section texts are frozen into the system prompt when a conversation begins. Everything else, and
//! every later change, is a ledger record: attached to a message that was not sent yet, and replayed
//! there byte for byte from then on.

mod archive;
mod branch;
mod head;
mod ledger;

mod news;
pub mod options;
mod outline;
mod payload;
mod placement;
mod prefix;
mod presence;
#[cfg(test)]
mod properties;
mod record_store;
mod shown;
mod snapshot;
mod tail;

use base::brief::{LEADING_SECTION, LEGEND_SECTION};
pub use branch::{Delivery, Plan};
pub use head::{HeadEdit, SystemPrompt};
pub use ledger::LOST_ENTRY_TYPE;
pub use news::LineTexts;
pub use outline::{Outline, OutlineChange};
pub use payload::{LAYOUT, Layout, PayloadEdit, PayloadEnd};
pub use presence::find_in_request;
pub use record_store::{Storage, prune};
#[cfg(test)]
pub use snapshot::SnapshotAnswer;
pub use snapshot::{BranchSnapshot, held_notes};

pub const SECTIONS: [&str; 2] = [LEADING_SECTION, LEGEND_SECTION];
pub const ENTRY_TYPES: [&str; 3] = [head::ENTRY_TYPE, ledger::ENTRY_TYPE, crate::transcript::ENTRY_TYPE];
