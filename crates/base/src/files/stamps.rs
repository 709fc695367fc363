//! Tells whether reading again could give another result, without reading.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Every path that was looked at, as it was then.
#[derive(Debug, Clone, Default)]
pub struct Stamps(Vec<(PathBuf, Option<Stamp>)>);

#[derive(Debug, Clone, PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// Tells a file from another that was moved into its place.
    created: Option<SystemTime>,
}

impl Stamps {
    /// To be called before the path is read. Gives `None` if nothing is there.
    pub fn take(&mut self, path: &Path) -> Option<Metadata> {
        let data = fs::metadata(path).ok();
        self.0.push((path.to_owned(), data.as_ref().map(Stamp::of)));
        data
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
