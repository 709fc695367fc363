//! What the text of a JavaScript script names, before it has made any call.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::effects::{Action, Content};
use super::words::decode_escapes;
use crate::files::{Workspace, resolve};

/// A comment, a regular expression or a string, and the key whose value that is.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let string = r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\(?s:.))*`"#;
    Regex::new(&format!(r#"//.*|[(,=]\s*/(?:[^/*\\\n]|\\.)(?:[^/\\\n]|\\.)*/|/\*(?s:.)*?\*/|(?:(?<key>[a-zA-Z]+)["']?\s*:\s*)?(?<string>{string})"#))
        .expect("the pattern is valid")
});
/// Their values are what a file holds, or what is searched for.
const TEXT_KEYS: [&str; 5] = ["content", "oldText", "newText", "pattern", "justification"];
/// Their values are where a command runs.
const FOLDER_KEYS: [&str; 2] = ["workdir", "cwd"];
/// Each command is tried in each of them.
const MOST_FOLDERS: usize = 8;
const LONGEST_PATH: usize = 1_024;

struct Literal<'a> {
    /// Empty unless the string is a property's value.
    key: &'a str,
    text: String,
}

impl Action {
    /// Any string may be a path or a command, since a script can keep one in a variable.
    pub fn scripts(&mut self, code: &str, workspace: &Workspace) {
        let mut mentions = Self { is_recorded: self.is_recorded, ..Self::new(self.tool.clone()) };
        let runs_commands = code.to_lowercase().contains("bash") || code.contains("exec_command");
        let strings = strings_of(code);
        let named_folders = strings.iter().filter(|string| FOLDER_KEYS.contains(&string.key));
        let folders: BTreeSet<_> =
            named_folders.map(|string| resolve(&workspace.cwd, &string.text)).collect();
        for Literal { key, text } in &strings {
            // A patch may be put together from several strings.
            if mentions.patches(&workspace.cwd, text, workspace)
                || mentions.patches_in_part(&workspace.cwd, text, workspace)
            {
                continue;
            }
            if (*key == "path" || looks_like_path(text)) && text.len() <= LONGEST_PATH {
                mentions.writes(text, &Content::Unknown, workspace);
            }
            if runs_commands && *key != "path" {
                mentions.runs(text, workspace);
                for folder in folders.iter().take(MOST_FOLDERS) {
                    mentions.runs_in(folder, text, workspace);
                }
            }
        }
        mentions.command_line = None;
        self.mentions = Some(Box::new(mentions));
    }
}

fn strings_of(code: &str) -> Vec<Literal<'_>> {
    let mut strings = Vec::new();
    for found in LITERAL.captures_iter(code) {
        let key = found.name("key").map_or("", |key| key.as_str());
        let Some(quoted) = found.name("string").filter(|_| !TEXT_KEYS.contains(&key)) else { continue };
        strings
            .push(Literal { key, text: decode_escapes(&quoted.as_str()[1..quoted.len() - 1]).into_owned() });
    }
    strings
}

/// Such as `db/a.sql`, `Dockerfile` or `my notes/a.md`, but not a command line that ends in one.
fn looks_like_path(text: &str) -> bool {
    let first_word = text.split_whitespace().next().unwrap_or("");
    let is_one_word = first_word.len() == text.len();
    let is_name = is_one_word && (text.contains('.') || text.starts_with(char::is_uppercase));
    !text.contains("://") && !text.contains('\n') && (is_name || first_word.contains('/'))
}
