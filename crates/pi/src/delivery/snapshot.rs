//! The branch as Pi holds it now, for reports that cannot wait for a request.

use std::sync::Arc;

use base::brief::Key;
use base::files::Workspace;
use base::notices::Notices;
use base::ports::{Absent, Entry};
use serde::Deserialize;

use super::archive::Archive;
use super::outline::{Outline, OutlineChange};
use super::record_store::Storage;
use crate::link::{Link, Question};

#[derive(Default)]
pub struct BranchSnapshot {
    pub entries: Vec<Entry>,
    pub outline: Outline,
    /// How many of the messages were in a request that the provider accepted.
    pub answered: usize,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct SnapshotAnswer {
    entries: Vec<Entry>,
    outline: OutlineChange,
    answered: usize,
}

impl BranchSnapshot {
    /// Empty without a session.
    pub async fn ask(link: &dyn Link) -> Self {
        match link.answer(Question::Conversation).await {
            Some(SnapshotAnswer { entries, outline, answered }) => {
                Self { entries, outline: Outline::default().followed_by(outline), answered }
            }
            None => Self::default(),
        }
    }
}

pub fn held_notes(snapshot: BranchSnapshot, workspace: &Workspace) -> Vec<Key> {
    let silent = Arc::new(Notices::new(Arc::new(Absent)));
    let archive = Archive::new(workspace.clone(), silent, Arc::new(Absent), Storage::Nowhere);
    archive.read(&snapshot.entries).ledger.notes_in(&snapshot.outline)
}
