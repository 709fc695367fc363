//! What the text of a JavaScript script names, before it has made any call.

use std::sync::LazyLock;

use regex::Regex;

use super::effects::{Action, Content};
use super::words::decode_escapes;
use crate::files::Workspace;

/// A comment, a regular expression or a string, and the key whose value that is.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let string = r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\(?s:.))*`"#;
    Regex::new(&format!(r#"//.*|[(,=]\s*/(?:[^/*\\\n]|\\.)(?:[^/\\\n]|\\.)*/|/\*(?s:.)*?\*/|(?:(?<key>[a-zA-Z]+)["']?\s*:\s*)?(?<string>{string})"#))
        .expect("the pattern is valid")
});
/// Their values are what a file holds, or what is searched for.
const TEXT_KEYS: [&str; 5] = ["content", "oldText", "newText", "pattern", "justification"];
const LONGEST_PATH: usize = 1_024;

impl Action {
    /// Any string may be a path or a command, since a script can keep one in a variable.
    pub fn scripts(&mut self, code: &str, workspace: &Workspace) {
        let mut mentions = Self { is_recorded: self.is_recorded, ..Self::new(self.tool.clone()) };
        let runs_commands = code.to_lowercase().contains("bash") || code.contains("exec_command");
        for found in LITERAL.captures_iter(code) {
            let key = found.name("key").map_or("", |key| key.as_str());
            let Some(quoted) = found.name("string").filter(|_| !TEXT_KEYS.contains(&key)) else { continue };
            let text = decode_escapes(&quoted.as_str()[1..quoted.len() - 1]);
            if mentions.patches(&workspace.cwd, &text, workspace) {
                continue;
            }
            if (key == "path" || looks_like_path(&text)) && text.len() <= LONGEST_PATH {
                mentions.writes(&text, &Content::Unknown, workspace);
            }
            if runs_commands && key != "path" {
                mentions.runs(&text, workspace);
            }
        }
        mentions.command_line = None;
        self.mentions = Some(Box::new(mentions));
    }
}

/// Such as `db/a.sql`, `Dockerfile` or `my notes/a.md`, but not a command line that ends in one.
fn looks_like_path(text: &str) -> bool {
    let first_word = text.split_whitespace().next().unwrap_or("");
    let is_one_word = first_word.len() == text.len();
    let is_name = is_one_word && (text.contains('.') || text.starts_with(char::is_uppercase));
    !text.contains("://") && !text.contains('\n') && (is_name || first_word.contains('/'))
}
