//! The files that a prompt names.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use base::files::{Project, is_on_other_share, real_path, resolve};

const LONGEST: usize = 300;
const QUOTES: [(char, char); 6] =
    [('"', '"'), ('`', '`'), ('\'', '\''), ('“', '”'), ('「', '」'), ('<', '>')];
/// Stands for any file of a folder that is named.
pub const ANY_FILE: &str = "…";

/// `is_file_name` knows the words that are files without looking like it.
pub fn named_files(
    prompt: &str,
    project: &Project,
    is_file_name: impl Fn(&str) -> bool,
) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::new();
    for typed in spellings(prompt) {
        let looks_like_path = typed.contains(['/', '.', '\\']) && typed.contains(char::is_alphabetic);
        if !looks_like_path && !is_file_name(typed) {
            continue;
        }
        let typed = typed.replace("%20", " ").replace('\\', "/");
        let mut path = resolve(project.start(), &typed);
        if is_on_other_share(&path, project.start()) {
            continue;
        }
        if project.start() != project.root && !path.exists() && resolve(&project.root, &typed).exists() {
            path = resolve(&project.root, &typed);
        }
        if typed.contains('/') && (typed.ends_with('/') || path.is_dir()) {
            path.push(ANY_FILE);
        }
        if path.exists() {
            files.insert(real_path(&path));
        }
        files.insert(path);
    }
    files
}

/// Every stretch that may be a path. Most are plain words.
fn spellings(prompt: &str) -> HashSet<&str> {
    let mut found = HashSet::new();
    for (open, close) in QUOTES {
        let after_opens =
            prompt.split(open).skip(1).step_by(if open == close && open != '\'' { 2 } else { 1 });
        let quoted = after_opens.filter_map(|rest| rest.split(close).next());
        found.extend(quoted.filter(|text| text.contains(' ') && is_one_file(text)).map(trim));
    }
    let words: HashSet<&str> = prompt.split(is_separator).filter(|word| word.len() <= LONGEST).collect();
    for word in words.into_iter().flat_map(|word| word.split("](")) {
        if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            found.insert(word);
            continue;
        }
        if word.contains("://") && !word.starts_with("file://") {
            continue;
        }
        found.insert(trim(word));
        // As in `a.ts::test`, a line of grep, and `see(a.ts)`.
        found.extend(word.split_once(':').map(|(before, _)| trim(before)));
        found.extend(
            word.split_once('(').filter(|(before, _)| !before.contains('/')).map(|(_, after)| trim(after)),
        );
        if !word.is_ascii() {
            // Japanese and Chinese put no space around a path, which may have such letters itself.
            let to_extension = word.trim_end_matches(|c: char| !c.is_ascii());
            found.insert(trim(to_extension));
            found.insert(trim(to_extension.trim_start_matches(|c: char| !c.is_ascii())));
            found.extend(word.split(is_unspaced_script).filter(|run| !run.starts_with(['.', '/'])).map(trim));
        }
    }
    found
}

/// Quotes also hold sentences and commands.
fn is_one_file(text: &str) -> bool {
    let last_word = trim(text).rsplit(' ').next().unwrap_or("");
    text.len() <= LONGEST && !text.contains('\n') && !text.starts_with(' ') && last_word.contains('.')
}

/// Takes off punctuation, emphasis, a line number, and the brackets that are not part of the path.
fn trim(word: &str) -> &str {
    let mut path = word;
    loop {
        let before = path;
        path = path.trim_start_matches(['@', '\'', '*']).trim_end_matches(['.', '!', '?', ':', '\'', '*']);
        path = path.strip_suffix("'s").unwrap_or(path);
        path = path.strip_prefix('_').and_then(|rest| rest.strip_suffix('_')).unwrap_or(path);
        if let Some((file, place)) = path.rsplit_once([':', '#', '('])
            && (path[file.len()..].starts_with('#') || place.starts_with(|c: char| c.is_ascii_digit()))
        {
            path = file;
        }
        for (open, close, ends_folder) in [('(', ')', ")/"), ('[', ']', "]/")] {
            if path.starts_with(open) && !path.contains(ends_folder) {
                path = &path[1..];
            }
            path = path.strip_suffix(close).unwrap_or(path);
        }
        if path == before {
            return path;
        }
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '`' | '"' | '“' | '”' | '<' | '>' | '|' | ',' | ';' | '=' | '—' | '–' | '’')
        || is_wide_punctuation(c)
}

fn is_wide_punctuation(c: char) -> bool {
    matches!(c, '\u{3001}'..='\u{3004}' | '\u{3008}'..='\u{301F}' | '\u{FF01}'..='\u{FF0F}' | '\u{FF1A}'..='\u{FF1F}')
}

/// Thai, Chinese, Japanese, and Korean, whose particles follow a word directly.
fn is_unspaced_script(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0E7F}' | '\u{2E80}'..='\u{D7AF}' | '\u{F900}'..='\u{FFEF}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_found_however_they_are_written() {
        for (prompt, path) in [
            ("fix the Dockerfile.", "Dockerfile"),
            ("(see app/(shop)/page.tsx)", "app/(shop)/page.tsx"),
            ("[id]/page.tsx:12:3, please", "[id]/page.tsx"),
            (r#"open "my notes/a.md" now"#, "my notes/a.md"),
            ("at @src/a.ts#L4-L9!", "src/a.ts"),
            ("[the file](db/a.sql) and", "db/a.sql"),
            ("src/a.ts::test_x", "src/a.ts"),
            ("see(src/a.ts)—it’s slow", "src/a.ts"),
            ("it's in 'my notes/a.md'", "my notes/a.md"),
            ("**db/a.sql**'s rows", "db/a.sql"),
            ("src/a.ts(12,3): error", "src/a.ts"),
            ("このsrc/a.tsとb.tsを直して", "src/a.ts"),
            ("请看docs/设计.md文件。", "docs/设计.md"),
        ] {
            assert!(spellings(prompt).contains(path), "{prompt}: {:?}", spellings(prompt));
        }
        assert!(!spellings("https://x.example/a.ts").iter().any(|word| word.contains(".ts")));
    }
}
