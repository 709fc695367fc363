//! Private files of JSON lines, which several processes may add to.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Skips the lines that do not parse. A file that cannot be read has none.
pub fn read_lines<T: DeserializeOwned>(path: &Path) -> Vec<T> {
    let file = path.is_file().then(|| File::open(path).ok()).flatten();
    let lines = file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines.filter_map(|line| serde_json::from_slice(&line).ok()).collect()
}

/// Opens a file that only the user can read, and creates it and its folder if need be.
pub fn private_file(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    super::read::refuse_special(path)?;
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    path.parent().map(fs::create_dir_all).transpose()?;
    options.create(true).read(true).open(path)
}

pub fn append_line(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let mut file = private_file(path, File::options().append(true))?;
    let mut last = [b'\n'];
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    // One write keeps processes from interleaving. It first ends a line that a kill has torn.
    let repair = if last == [b'\n'] { "" } else { "\n" };
    file.write_all(format!("{repair}{}\n", serde_json::to_string(value)?).as_bytes())
}
