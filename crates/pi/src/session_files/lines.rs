//! Reads one session file line by line.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::de::DeserializeOwned;

const READ_BYTES: usize = 256 << 10;
/// A longer line is parsed as it is read, which is slower.
const MOST_BUFFERED_BYTES: u64 = 4 << 20;

pub enum RawLine<'a> {
    Whole(&'a [u8]),
    /// Too long to keep in memory.
    Stream(&'a mut dyn Read),
}

impl RawLine<'_> {
    /// Skips over what `T` lacks without keeping it.
    pub fn parse<T: DeserializeOwned>(self) -> serde_json::Result<T> {
        match self {
            Self::Whole(bytes) => serde_json::from_slice(bytes),
            Self::Stream(stream) => serde_json::from_reader(BufReader::new(stream)),
        }
    }
}

/// Hands each line to `take` until that breaks off, and gives the number of those that it could not parse.
pub fn read_lines(
    path: &Path,
    progress: &AtomicU64,
    mut take: impl FnMut(RawLine) -> serde_json::Result<ControlFlow<()>>,
) -> io::Result<usize> {
    let mut reader = BufReader::with_capacity(READ_BYTES, File::open(path)?);
    let mut bytes = Vec::new();
    let mut damaged = 0;
    while reader.by_ref().take(MOST_BUFFERED_BYTES).read_until(b'\n', &mut bytes)? > 0 {
        progress.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes).trim_ascii_start();
        let is_cut_off = bytes.len() as u64 == MOST_BUFFERED_BYTES && !bytes.ends_with(b"\n");
        let parsed = if is_cut_off {
            let mut rest = RestOfLine { reader: &mut reader, progress, has_ended: false };
            let parsed = take(RawLine::Stream(&mut text.chain(&mut rest)));
            io::copy(&mut rest, &mut io::sink())?;
            parsed
        } else {
            take(RawLine::Whole(text))
        };
        match parsed {
            Ok(ControlFlow::Continue(())) => {}
            Ok(ControlFlow::Break(())) => break,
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
