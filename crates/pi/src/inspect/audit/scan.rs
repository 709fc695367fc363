//! Finds the requests in one session file, whose entries form a tree.

use std::hash::BuildHasher;
use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::AtomicU64;

use base::feature::Declaration;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::branch::{BranchState, Request};
use super::line::Line;
use crate::session_files::read_lines;

#[derive(Default)]
pub struct Scan {
    pub is_session: bool,
    pub damaged_lines: usize,
    pub requests: Vec<Request>,
}

pub fn scan(path: &Path, features: &[Declaration], progress: &AtomicU64) -> io::Result<Scan> {
    let mut scan = Scan::default();
    // By the hash of each entry's id, which takes less memory than the id.
    let mut states = FxHashMap::<u64, BranchState>::default();
    let mut state = BranchState::default();
    scan.damaged_lines = read_lines(path, progress, |raw| {
        let line: Line = raw.parse()?;
        if line.kind == "session" {
            scan.is_session = true;
            return Ok(ControlFlow::Continue(()));
        }
        state = match (&line.parent_id, &line.id) {
            // The child of a damaged line most likely follows it too.
            (Some(parent), _) => states.get(&FxBuildHasher.hash_one(parent)).copied().unwrap_or(state),
            (None, Some(_)) => BranchState::default(),
            // Version 1 has no ids.
            (None, None) => state,
        };
        scan.requests.extend(state.follow(&line, features));
        if let Some(id) = &line.id {
            states.insert(FxBuildHasher.hash_one(id), state);
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(scan)
}
