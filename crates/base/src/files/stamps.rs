//! Tells whether reading again could give another result, without reading.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// Every path that was looked at, as it was then.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Stamps(Vec<(PathBuf, Option<Stamp>)>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// Tells a file from another that was moved into its place.
    created: Option<SystemTime>,
}

impl Stamps {
    /// To be called before the path is read. Links are followed.
    pub fn take(&mut self, path: &Path) -> io::Result<Metadata> {
        let data = fs::metadata(path);
        self.note(path, data.as_ref().ok());
        data
    }

    pub fn note(&mut self, path: &Path, data: Option<&Metadata>) {
        self.0.push((path.to_owned(), data.map(Stamp::of)));
    }

    pub(super) fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn are_current(&self) -> bool {
        self.0.iter().all(|(path, stamp)| fs::metadata(path).ok().as_ref().map(Stamp::of) == *stamp)
    }
}

impl Stamp {
    fn of(data: &Metadata) -> Self {
        Self { length: data.len(), modified: data.modified().ok(), created: data.created().ok() }
    }
}
