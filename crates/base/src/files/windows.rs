//! The many ways to write one path on Windows. These work on text, so that their tests run everywhere.

/// The form that Node and people use. `fs::canonicalize` gives `\\?\C:\a`, which equals no such path.
pub fn plain(path: &str) -> String {
    let path = path.replace('/', r"\");
    let device = path.strip_prefix(r"\\?\").or_else(|| path.strip_prefix(r"\\.\"));
    if let Some((kind, share)) = device.and_then(|it| it.split_once('\\'))
        && kind.eq_ignore_ascii_case("UNC")
    {
        return format!(r"\\{share}");
    }
    match split_drive(device.unwrap_or(&path)) {
        Some((letter, rest)) => format!("{}:{rest}", letter.to_ascii_uppercase()),
        None => path,
    }
}

/// Also knows a drive as Git Bash, Cygwin, WSL or a `file:` URL writes it.
pub fn from_typed(typed: &str) -> String {
    plain(&with_drive(typed).unwrap_or_else(|| typed.to_owned()))
}

/// Takes what follows `file://`, where a host is a server.
pub fn from_url(rest: &str) -> String {
    if rest.starts_with('/') || split_drive(rest).is_some() {
        from_typed(rest)
    } else {
        plain(&format!("//{rest}"))
    }
}

/// Equal for all spellings that differ in letter case, separators or prefix.
pub fn comparable(path: &str) -> String {
    plain(path).trim_end_matches('\\').to_lowercase()
}

/// The drive or the share, in the comparable form. A relative path has none.
pub fn volume(path: &str) -> Option<String> {
    let path = comparable(path);
    if let Some(share) = path.strip_prefix(r"\\") {
        return Some(format!(r"\\{}", share.split('\\').take(2).collect::<Vec<_>>().join(r"\")));
    }
    split_drive(&path).map(|(letter, _)| format!("{letter}:"))
}

/// A whole path from one root, as patterns need it: `C:\a` is `/C/a`, as in Git Bash.
pub fn from_one_root(path: &str) -> Option<String> {
    let path = plain(path).replace('\\', "/");
    match split_drive(&path) {
        Some((letter, rest)) => rest.starts_with('/').then(|| format!("/{letter}{rest}")),
        None => path.strip_prefix("//").map(|share| format!("/{share}")),
    }
}

fn split_drive(path: &str) -> Option<(char, &str)> {
    let letter = path.chars().next().filter(char::is_ascii_alphabetic)?;
    Some((letter, path[1..].strip_prefix(':')?))
}

fn with_drive(path: &str) -> Option<String> {
    let rest = ["/mnt/", "/cygdrive/", "/"].iter().find_map(|start| path.strip_prefix(start))?;
    let (drive, below) = rest.split_once('/').unwrap_or((rest, ""));
    let letter = drive.trim_end_matches(':');
    let is_drive = letter.len() == 1 && letter.chars().all(|c| c.is_ascii_alphabetic());
    is_drive.then(|| format!("{letter}:/{below}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_drive_is_known() {
        for typed in
            r"C:\w\a c:/w/a \\?\C:\w\a //?/c:/w/a \\.\c:\w\a /c/w/a /mnt/c/w/a /cygdrive/c/w/a /C:/w/a"
                .split(' ')
        {
            assert_eq!(from_typed(typed), r"C:\w\a", "{typed}");
        }
        for kept in [r"\cc\w", r"..\é", "é:", "", r"\\?\Volume{1}\a", r"\\.\pipe\a"] {
            assert_eq!(from_typed(kept), kept);
        }
    }

    #[test]
    fn every_spelling_of_a_share_is_known() {
        for typed in [r"\\host\s\a", "//host/s/a", r"\\?\UNC\host\s\a", r"\\?\unc\host\s\a"] {
            assert_eq!(from_typed(typed), r"\\host\s\a", "{typed}");
        }
    }

    #[test]
    fn a_url_names_a_drive_or_a_server() {
        assert_eq!(["/c:/w", "C:/w"].map(from_url), [r"C:\w"; 2]);
        assert_eq!(["host/s/a", "//host/s/a"].map(from_url), [r"\\host\s\a"; 2]);
    }

    #[test]
    fn a_canonical_path_compares_equal_to_the_one_that_pi_saves() {
        assert_eq!(comparable(r"\\?\C:\Users\Änne\Repo"), comparable("c:/users/änne/repo/"));
        assert_eq!(comparable(r"\\?\UNC\Host\Share\"), comparable(r"\\host\share"));
        assert_ne!(comparable(r"C:\a"), comparable(r"D:\a"));
    }

    #[test]
    fn a_volume_is_a_drive_or_a_share() {
        assert_eq!(volume(r"\\?\C:\a").as_deref(), Some("c:"));
        assert_eq!(volume(r"\\?\UNC\Host\S\a").as_deref(), Some(r"\\host\s"));
        assert_eq!(volume(r"a\b"), None);
    }

    #[test]
    fn whole_paths_and_patterns_get_one_root() {
        assert_eq!(from_one_root(r"\\?\c:\Users\me\a.md").as_deref(), Some("/C/Users/me/a.md"));
        assert_eq!(from_one_root(r"C:\Users\me\notes/**").as_deref(), Some("/C/Users/me/notes/**"));
        assert_eq!(from_one_root(r"\\host\s\*.md").as_deref(), Some("/host/s/*.md"));
        assert_eq!(["/top.md", "src/*", "a:b"].map(from_one_root), [None, None, None]);
    }
}
