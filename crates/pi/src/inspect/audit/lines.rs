//! Reads one session file line by line, skipping over message text without keeping it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::usage::Usage;

const READ_BYTES: usize = 256 << 10;
/// A longer line is parsed as it is read, which is slower.
const MOST_BUFFERED_BYTES: u64 = 4 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    #[serde(rename = "type")]
    pub kind: String,
    pub id: Option<String>,
    pub parent_id: Option<String>,
    pub timestamp: Option<String>,
    pub custom_type: Option<String>,
    #[serde(rename = "kind")]
    pub usage_kind: Option<String>,
    pub message: Option<Message>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub role: String,
    pub provider: Option<String>,
    pub model: Option<String>,
    pub timestamp: Option<f64>,
    pub usage: Option<Usage>,
    pub tools_added: Option<IgnoredAny>,
    pub tools_removed: Option<IgnoredAny>,
}

impl Line {
    pub fn saved_ms(&self) -> Option<i64> {
        let time: jiff::Timestamp = self.timestamp.as_ref()?.parse().ok()?;
        Some(time.as_millisecond())
    }
}

/// Hands each readable line to `take`, and gives the number of damaged ones.
pub fn read_lines(path: &Path, progress: &AtomicU64, mut take: impl FnMut(Line)) -> io::Result<usize> {
    let mut reader = BufReader::with_capacity(READ_BYTES, File::open(path)?);
    let mut bytes = Vec::new();
    let mut damaged = 0;
    while reader.by_ref().take(MOST_BUFFERED_BYTES).read_until(b'\n', &mut bytes)? > 0 {
        progress.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes).trim_ascii_start();
        let is_cut_off = bytes.len() as u64 == MOST_BUFFERED_BYTES && !bytes.ends_with(b"\n");
        let parsed = if is_cut_off {
            let mut rest = RestOfLine { reader: &mut reader, progress, has_ended: false };
            let parsed = serde_json::from_reader(BufReader::new(text.chain(&mut rest)));
            io::copy(&mut rest, &mut io::sink())?;
            parsed
        } else {
            serde_json::from_slice(text)
        };
        match parsed {
            Ok(line) => take(line),
            Err(_) if text.is_empty() => {}
            Err(_) => damaged += 1,
        }
        bytes.clear();
    }
    Ok(damaged)
}

struct RestOfLine<'a> {
    reader: &'a mut BufReader<File>,
    progress: &'a AtomicU64,
    has_ended: bool,
}

impl Read for RestOfLine<'_> {
    fn read(&mut self, mut into: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let mut part = Vec::new();
        self.reader.take(into.len() as u64).read_until(b'\n', &mut part)?;
        self.has_ended = part.ends_with(b"\n");
        self.progress.fetch_add(part.len() as u64, Ordering::Relaxed);
        into.write(&part)
    }
}
