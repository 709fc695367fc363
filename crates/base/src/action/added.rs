//! The lines that a write adds to its file.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::effects::{Action, Content, Edit, Write};

/// A larger file is not compared, so all that is written counts as new.
const MOST_BYTES_COMPARED: u64 = 64 << 20;

/// Searching the new text is quick and nearly always finds nothing, so the old one is read only after a find.
pub struct AddedLines<'a> {
    /// Whole lines, among which are all that are new.
    pub text: Cow<'a, str>,
    replaced: Replaced<'a>,
}

enum Replaced<'a> {
    Text(String),
    File(&'a Path),
}

impl<'a> AddedLines<'a> {
    /// Of one of the action's writes.
    pub fn of(write: &'a Write, action: &Action) -> Option<Self> {
        let all_new =
            |text: &'a str| Self { text: Cow::Borrowed(text), replaced: Replaced::Text(String::new()) };
        match &write.content {
            Content::Unknown | Content::Output => None,
            Content::Whole(text) if action.is_recorded => Some(all_new(text)),
            Content::Edits(edits) if action.is_recorded => Some(Self::of_edits("", edits)),
            Content::Whole(text) => {
                Some(Self { text: Cow::Borrowed(text), replaced: Replaced::File(&write.path) })
            }
            Content::Appended(text) => Some(all_new(text)),
            Content::Edits(edits) => Some(Self::of_edits(&on_disk(&write.path), edits)),
        }
    }

    /// An edit may replace part of a line, which reads rightly only with the rest of it.
    fn of_edits(file: &str, edits: &[Edit]) -> Self {
        let file = tidy(file);
        let mut old = String::new();
        let mut new = String::new();
        for Edit { old_text, new_text } in edits {
            let old_text = &tidy(old_text);
            let (before, after) = file.split_once(old_text.as_str()).unwrap_or_default();
            let line_start = before.rsplit('\n').next().unwrap_or("");
            let line_end = after.split('\n').next().unwrap_or("");
            old.extend([line_start, old_text, line_end, "\n"]);
            new.extend([line_start, new_text, line_end, "\n"]);
        }
        Self { text: Cow::Owned(new), replaced: Replaced::Text(old) }
    }

    /// Those of these lines of [`Self::text`] that were not there before, or not as often. Indentation does not count.
    pub fn new_among<'l>(&self, mut lines: Vec<&'l str>) -> Vec<&'l str> {
        let replaced = match &self.replaced {
            _ if lines.is_empty() => return lines,
            Replaced::Text(text) => Cow::Borrowed(text.as_str()),
            Replaced::File(path) => Cow::Owned(on_disk(path)),
        };
        let mut old_copies: HashMap<&str, usize> = lines.iter().map(|line| (line.trim(), 0)).collect();
        for line in replaced.lines() {
            if let Some(copies) = old_copies.get_mut(line.trim()) {
                *copies += 1;
            }
        }
        lines.retain(|line| match old_copies.get_mut(line.trim()) {
            Some(copies) if *copies > 0 => {
                *copies -= 1;
                false
            }
            _ => true,
        });
        lines
    }
}

/// Pi finds the old text whatever its line ends and the spaces before them.
fn tidy(text: &str) -> String {
    let mut lines: Vec<&str> = text.split('\n').collect();
    let ended = lines.len() - 1;
    lines[..ended].iter_mut().for_each(|line| *line = line.trim_end());
    lines.join("\n").replace(['‘', '’'], "'").replace(['“', '”'], "\"")
}

pub(super) fn on_disk(path: &Path) -> String {
    let is_readable = path.metadata().is_ok_and(|data| data.is_file() && data.len() <= MOST_BYTES_COMPARED);
    let bytes = if is_readable { fs::read(path).unwrap_or_default() } else { Vec::new() };
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').replace("\r\n", "\n")
}
