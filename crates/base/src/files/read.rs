//! From a path to text.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::windows;
use crate::error::{Location, Problem};

pub const MAX_FILE_BYTES: u64 = 1 << 20;

/// `None` when there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>, Problem> {
    read_bytes(path)?.map(|bytes| decode(path, &bytes)).transpose()
}

pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>, Problem> {
    read_described(path, fs::metadata(path))
}

/// For a caller that has just looked the path up.
pub(super) fn read_described(path: &Path, data: io::Result<Metadata>) -> Result<Option<Vec<u8>>, Problem> {
    match data.and_then(|data| read_bounded(path, &data)) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            let Ok(target) = fs::read_link(path) else { return Ok(None) };
            let message = format!("it links to {}, which does not exist", target.display());
            Err(Location::file(path).problem(message).coded("io-error"))
        }
        Err(error) => Err(Location::file(path).io_problem(&error)),
    }
}

pub fn decode(path: &Path, bytes: &[u8]) -> Result<String, Problem> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let fault = if malformed { text.find(['\0', char::REPLACEMENT_CHARACTER]) } else { text.find('\0') };
    if let Some(offset) = fault {
        let line = text[..offset].matches('\n').count() + 1;
        return Err(Location::line(path, line)
            .problem("this is not UTF-8 text; save the file as UTF-8")
            .coded("invalid-utf8"));
    }
    Ok(text.into_owned())
}

/// Opening a named pipe would block for good. A path that does not exist passes.
pub fn refuse_special(path: &Path) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|data| !data.is_file()) {
        return Err(not_a_file());
    }
    Ok(())
}

fn not_a_file() -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, "this is not a regular file")
}

fn read_bounded(path: &Path, data: &Metadata) -> io::Result<Vec<u8>> {
    if !data.is_file() {
        return Err(not_a_file());
    }
    // With room for all of it, one read gets the bytes and a second finds the end.
    let mut bytes = Vec::with_capacity(data.len().min(MAX_FILE_BYTES) as usize + 1);
    if File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::new(ErrorKind::FileTooLarge, "the file is over the limit of 1 MiB"));
    }
    Ok(bytes)
}

/// Where a read or write of `path` really lands, whether or not the file exists yet.
pub fn real_path(path: &Path) -> PathBuf {
    match (fs::canonicalize(path), path.parent(), path.file_name()) {
        (Ok(real), ..) if cfg!(windows) => real.to_str().map(|it| windows::plain(it).into()).unwrap_or(real),
        (Ok(real), ..) => real,
        // A cycle of links is a different error, so this ends.
        (Err(error), Some(parent), Some(name)) if error.kind() == ErrorKind::NotFound => {
            match fs::read_link(path) {
                Ok(target) => real_path(&parent.join(target)),
                Err(_) => real_path(parent).join(name),
            }
        }
        _ => path.to_owned(),
    }
}
