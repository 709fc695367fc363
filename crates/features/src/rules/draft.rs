//! Writes the text of a rule's file.

use std::fmt::Write;

/// A list that would make a longer line gets a line for each item.
const LONGEST_LINE: usize = 72;

#[derive(Default)]
pub struct Draft {
    header: String,
}

impl Draft {
    pub fn comment(mut self, text: &str) -> Self {
        let _ = writeln!(self.header, "# {text}");
        self
    }

    pub fn word(mut self, key: &str, word: &str) -> Self {
        let _ = writeln!(self.header, "{key}: {word}");
        self
    }

    /// An empty list leaves the key out.
    pub fn list(mut self, key: &str, items: &[impl AsRef<str>]) -> Self {
        let items: Vec<_> = items.iter().map(|item| yaml_item(item.as_ref())).collect();
        let line = format!("{key}: [{}]", items.join(", "));
        if line.len() > LONGEST_LINE {
            let _ = writeln!(self.header, "{key}:\n  - {}", items.join("\n  - "));
        } else if !items.is_empty() {
            let _ = writeln!(self.header, "{line}");
        }
        self
    }

    pub fn with_body(self, body: &str) -> String {
        format!("---\n{}---\n{body}", self.header).trim_end().to_owned() + "\n"
    }
}

fn yaml_item(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
