//! From a path as a model or a user wrote it to the file that Pi would open.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::windows;
use super::workspace::expand_home;

/// Makes a path absolute without asking the disk.
pub fn resolve(folder: &Path, typed: &str) -> PathBuf {
    let mut whole = folder.join(expand_home(&as_path(typed)));
    if cfg!(windows) {
        whole = windows::plain(&whole.to_string_lossy()).into();
    }
    let mut path = PathBuf::new();
    for step in whole.components() {
        if step == Component::ParentDir {
            path.pop();
        } else {
            path.push(step);
        }
    }
    path
}

fn as_path(typed: &str) -> String {
    let Some(url) = typed.strip_prefix("file://") else {
        return if cfg!(windows) { windows::from_typed(typed) } else { typed.to_owned() };
    };
    let url = url.strip_prefix("localhost").filter(|rest| rest.starts_with('/')).unwrap_or(url);
    let path = percent_decode_str(url.split(['?', '#']).next().unwrap_or(url)).decode_utf8_lossy();
    if cfg!(windows) { windows::from_url(&path) } else { path.into() }
}

/// With `/` on every system, as names, tags and patterns have it.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Windows takes `//a.b/c` for a server's folder, and merely looking for it waits for the network.
pub fn is_on_other_share(path: &Path, folder: &Path) -> bool {
    let volume = |path: &Path| windows::volume(&path.to_string_lossy());
    cfg!(windows) && volume(path).is_some_and(|it| it.starts_with('\\')) && volume(path) != volume(folder)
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
}
