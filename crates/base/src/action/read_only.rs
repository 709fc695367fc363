//! Which shell commands plainly change nothing. Anything doubtful counts as a change.

const PROGRAMS: [&str; 17] = [
    "cat", "cd", "diff", "du", "echo", "find", "grep", "head", "ls", "pwd", "rg", "stat", "tail", "true",
    "wc", "which", "git",
];
const GIT_VERBS: [&str; 8] = ["blame", "diff", "grep", "log", "ls-files", "rev-parse", "show", "status"];
/// Options with which one of those writes a file or runs a program.
const ACTIVE_OPTIONS: [&str; 9] =
    ["-exec", "-ok", "-delete", "-fprint", "-fls", "--pre", "--hostname-bin", "--o", "-O"];

pub fn is_read_only(line: &str) -> bool {
    let line = ["2>&1", "2>/dev/null"]
        .iter()
        .fold(line.to_owned(), |line, it| line.replace(it, " "))
        .replace("&&", ";");
    // Quotes are not interpreted, so a special character counts wherever it stands.
    let unquoted = line.replace(['\'', '"', '\\'], "");
    !line.contains(['>', '<', '&', '`', '$', '(', '{']) && unquoted.split([';', '|', '\n']).all(is_plain)
}

fn is_plain(command: &str) -> bool {
    let words: Vec<&str> = command.split_whitespace().collect();
    let is_active = |word: &&str| {
        ACTIVE_OPTIONS.iter().any(|option| word.starts_with(option)) && !word.starts_with("--on")
    };
    match words[..] {
        [] => true,
        ["git", verb, ..] if !GIT_VERBS.contains(&verb) => false,
        [program, ..] => PROGRAMS.contains(&program) && !words.iter().any(is_active),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_reading_passes() {
        for line in [
            "ls -la",
            "cd src && rg -n 'a b' | head -5",
            "git log --oneline 2>/dev/null; git status",
            "find . -name '*.rs'",
        ] {
            assert!(is_read_only(line), "{line}");
        }
        for line in [
            "ls > out",
            "cat a; rm b",
            "ls & rm b",
            "echo $(rm b)",
            "git commit",
            "git -c x=y status",
            "git diff --output=f",
            "find . -de'lete'",
            "rg --pre sh a",
            "X=1 ls",
            "ls\nrm b",
            "./ls",
            "cat a | tee b",
        ] {
            assert!(!is_read_only(line), "{line}");
        }
    }
}
