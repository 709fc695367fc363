//! What a look at a log has shown.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use base::files::refuse_special;

#[derive(Debug, Default)]
pub struct Reading {
    pub pages: Pages,
    /// What the model has written since the last look.
    pub replies: Vec<String>,
    /// A request has left since the last look. Only Codex's log is current enough to tell.
    pub has_new_reply: bool,
    pub has_compaction: bool,
    /// The conversation has gone on from an earlier point.
    pub has_branch: bool,
}

/// By id, in reading order.
#[derive(Debug, PartialEq)]
pub enum Pages {
    Added(Vec<String>),
    /// All that the conversation holds.
    All(Vec<String>),
}

impl Default for Pages {
    fn default() -> Self {
        Self::Added(Vec::new())
    }
}

/// Hands over each finished line that begins in the range, with its offset. Gives the offset after the last.
pub fn lines(path: &Path, bytes: Range<u64>, mut take: impl FnMut(&[u8], u64)) -> u64 {
    let mut offset = bytes.start;
    let Ok(mut file) = refuse_special(path).and_then(|()| File::open(path)) else { return offset };
    if file.seek(SeekFrom::Start(offset)).is_err() {
        return offset;
    }
    let mut reader = BufReader::with_capacity(64 << 10, file);
    let mut line = Vec::new();
    while offset < bytes.end && reader.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
        take(&line, offset);
        offset += line.len() as u64;
        line.clear();
    }
    offset
}
