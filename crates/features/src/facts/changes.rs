//! What has happened to the files that one command depends on.

use serde::{Deserialize, Serialize};

/// Why the watched files have to be scanned. The stronger reason comes later.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Doubt {
    #[default]
    None,
    /// The user has had time to edit them.
    Prompt,
    /// Something ran that may have written any file.
    Call,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Changes {
    /// How many are known of. A value is current while this is what it was when its run began.
    pub count: u64,
    doubt: Doubt,
    /// The reason for the scan that is under way.
    examining: Doubt,
    /// The digest of the last scan.
    files: Option<String>,
    /// The digest of the names of the files that changed during the last run that no call overlapped.
    changed_by_run: Option<String>,
}

impl Changes {
    pub fn suspect(&mut self, doubt: Doubt) {
        self.doubt = self.doubt.max(doubt);
    }

    pub fn need_scan(&self) -> bool {
        self.doubt != Doubt::None
    }

    pub fn are_likely(&self) -> bool {
        self.doubt.max(self.examining) == Doubt::Call
    }

    pub fn begin_scan(&mut self) {
        // An earlier process may have left a scan unfinished.
        self.examining = self.examining.max(std::mem::take(&mut self.doubt));
    }

    /// Without a digest, a call is taken to have changed something, and the user is not.
    pub fn end_scan(&mut self, digest: Option<String>) {
        let follows_call = std::mem::take(&mut self.examining) == Doubt::Call;
        if digest != self.files || (digest.is_none() && follows_call) {
            self.count += 1;
        }
        self.files = digest;
    }

    /// A file that changes during one run may be the user's edit. If the same files change during the next,
    /// the command writes them itself, and running it again for that would never end.
    pub fn excuse_own_writes(&mut self, changed_names: String, digest_after: String) {
        if self.changed_by_run.as_ref() == Some(&changed_names) {
            self.accept(digest_after);
        }
        self.changed_by_run = Some(changed_names);
    }

    /// Takes the files as they are for unchanged.
    pub fn accept(&mut self, digest: String) {
        self.files = Some(digest);
    }
}
