//! From a path as a model or a user wrote it to the file that Pi would open.

use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::workspace::expand_home;

/// Makes a path absolute without asking the disk.
pub fn resolve(folder: &Path, typed: &str) -> PathBuf {
    let mut plain = typed.to_owned();
    if let Some(rest) = typed.strip_prefix("file://") {
        let path = rest.strip_prefix("localhost").unwrap_or(rest);
        plain = percent_decode_str(path.split(['?', '#']).next().unwrap_or(path)).decode_utf8_lossy().into();
    }
    if cfg!(windows) {
        plain = with_drive(&plain).unwrap_or(plain);
    }
    let mut path = PathBuf::new();
    for step in folder.join(expand_home(&plain)).components() {
        if step == Component::ParentDir {
            path.pop();
        } else {
            path.push(step);
        }
    }
    path
}

/// A drive as Git Bash, Cygwin, WSL or a `file:` URL writes it.
fn with_drive(path: &str) -> Option<String> {
    let rest = ["/mnt/", "/cygdrive/", "/"].iter().find_map(|start| path.strip_prefix(start))?;
    let (drive, below) = rest.split_once('/').unwrap_or((rest, ""));
    let letter = drive.trim_end_matches(':');
    let is_drive = letter.len() == 1 && letter.chars().all(|c| c.is_ascii_alphabetic());
    is_drive.then(|| format!("{}:/{below}", letter.to_uppercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_and_dots_are_resolved() {
        for typed in
            ["a b/c", "./x/../a b/c", "/w/a b//c", "file:///w/a%20b/c", "file://localhost/w/a%20b/c#L1"]
        {
            assert_eq!(resolve(Path::new("/w"), typed), Path::new("/w/a b/c"), "{typed}");
        }
    }

    #[test]
    fn every_spelling_of_a_windows_drive_is_known() {
        for typed in ["/c/w/a", "/mnt/c/w/a", "/cygdrive/c/w/a", "/C:/w/a"] {
            assert_eq!(with_drive(typed).as_deref(), Some("C:/w/a"), "{typed}");
        }
        assert_eq!(with_drive("/cc/w"), None);
    }
}
