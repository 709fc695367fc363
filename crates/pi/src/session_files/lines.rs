//! Reads one session file line by line.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::de::DeserializeOwned;

const READ_BYTES: usize = 256 << 10;
const STRETCH_BYTES: u64 = 4 << 20;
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

/// The lines of a file that begin within a range of its bytes.
pub struct Stretch {
    pub path: PathBuf,
    pub bytes: Range<u64>,
}

impl Stretch {
    pub fn whole(path: PathBuf) -> Self {
        Self { path, bytes: 0..u64::MAX }
    }

    /// So that several cores can share one large file.
    pub fn all_of(path: PathBuf) -> Vec<Self> {
        let count = path.metadata().map_or(0, |data| data.len()) / STRETCH_BYTES + 1;
        // The file may still grow.
        let end_of = |index: u64| if index + 1 == count { u64::MAX } else { (index + 1) * STRETCH_BYTES };
        (0..count)
            .map(|index| Self { path: path.clone(), bytes: index * STRETCH_BYTES..end_of(index) })
            .collect()
    }

    pub fn is_last(&self) -> bool {
        self.bytes.end == u64::MAX
    }
}

/// Hands each line to `take` until that breaks off, and gives the number of those that it could not parse.
pub fn read_lines(
    stretch: &Stretch,
    progress: &AtomicU64,
    mut take: impl FnMut(RawLine) -> Outcome,
) -> io::Result<usize> {
    let mut reader = BufReader::with_capacity(READ_BYTES, File::open(&stretch.path)?);
    let mut position = 0;
    if let Some(before) = stretch.bytes.start.checked_sub(1) {
        reader.seek(SeekFrom::Start(before))?;
        position = before + reader.skip_until(b'\n')? as u64;
    }
    let mut bytes = Vec::new();
    let mut damaged = 0;
    while position < stretch.bytes.end {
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
                let mut rest = RestOfLine { reader: &mut reader, length: 0, has_ended: false };
                let outcome = take(RawLine::Stream(&mut without_mark(&bytes).chain(&mut rest)));
                io::copy(&mut rest, &mut io::sink())?;
                (bytes.len() + rest.length, outcome)
            } else {
                (bytes.len(), whole_line(&bytes, &mut take))
            }
        };
        position += length as u64;
        progress.fetch_add(length as u64, Ordering::Relaxed);
        match outcome {
            Ok(ControlFlow::Continue(())) => {}
            Ok(ControlFlow::Break(())) => return Ok(damaged),
            Err(_) => damaged += 1,
        }
    }
    Ok(damaged)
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
    length: usize,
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
        self.length += part.len();
        into.write(&part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_read_once_wherever_a_file_is_divided() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lines");
        let text = "1\n22\r\n\n333\n4";
        std::fs::write(&path, text).unwrap();
        for middle in 0..=text.len() as u64 {
            let mut numbers: Vec<u32> = Vec::new();
            for bytes in [0..middle, middle..u64::MAX] {
                let take = |raw: RawLine| {
                    numbers.push(raw.parse()?);
                    Ok(ControlFlow::Continue(()))
                };
                assert_eq!(
                    read_lines(&Stretch { path: path.clone(), bytes }, &AtomicU64::new(0), take).unwrap(),
                    0
                );
            }
            assert_eq!(numbers, [1, 22, 333, 4], "{middle}");
        }
    }
}
