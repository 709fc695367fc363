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

type Outcome = serde_json::Result<ControlFlow<()>>;

pub enum RawLine<'a> {
    Whole(&'a [u8]),
    /// Too long to keep in memory.
    Stream(&'a mut dyn Read),
}

impl RawLine<'_> {
    pub fn least_bytes(&self) -> usize {
        match self {
            Self::Whole(bytes) => bytes.len(),
            Self::Stream(_) => MOST_BUFFERED_BYTES as usize,
        }
    }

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
    mut take: impl FnMut(RawLine) -> Outcome,
) -> io::Result<usize> {
    let mut reader = BufReader::with_capacity(READ_BYTES, File::open(path)?);
    let mut bytes = Vec::new();
    let mut damaged = 0;
    loop {
        let buffered = reader.fill_buf()?;
        // Most lines can be used where they are.
        let (length, outcome) = if let Some(end) = memchr::memchr(b'\n', buffered) {
            let outcome = whole_line(&buffered[..end], &mut take);
            reader.consume(end + 1);
            (end + 1, outcome)
        } else {
            bytes.clear();
            if reader.by_ref().take(MOST_BUFFERED_BYTES).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(damaged);
            }
            if bytes.len() as u64 == MOST_BUFFERED_BYTES && !bytes.ends_with(b"\n") {
                let mut rest = RestOfLine { reader: &mut reader, progress, has_ended: false };
                let outcome = take(RawLine::Stream(&mut without_mark(&bytes).chain(&mut rest)));
                io::copy(&mut rest, &mut io::sink())?;
                (bytes.len(), outcome)
            } else {
                (bytes.len(), whole_line(&bytes, &mut take))
            }
        };
        progress.fetch_add(length as u64, Ordering::Relaxed);
        match outcome {
            Ok(ControlFlow::Continue(())) => {}
            Ok(ControlFlow::Break(())) => return Ok(damaged),
            Err(_) => damaged += 1,
        }
    }
}

fn without_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line)
}

fn whole_line(line: &[u8], take: &mut impl FnMut(RawLine) -> Outcome) -> Outcome {
    match without_mark(line).trim_ascii() {
        [] => Ok(ControlFlow::Continue(())),
        text => take(RawLine::Whole(text)),
    }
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
