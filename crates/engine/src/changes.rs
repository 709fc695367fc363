//! Says in words how a fact has changed. A model that sees one tag twice often keeps to the first value.

use base::brief::{Body, Value};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::texts::{self, Source};

/// A longer value keeps its tags, which show where it ends.
const MOST_SENTENCE_BYTES: usize = 200;
const MOST_NAMED_BYTES: usize = 60;
/// More changed lines are hard to put together, and slow to find.
const MOST_CHANGED_LINES: usize = 40;

/// The whole new value. `old` is what the model has, if that is known.
pub fn whole(tag: &str, value: &Value, new: &Body, old: Option<&Body>) -> String {
    if !fits_in_sentence(new) {
        return texts::changed_to_element(tag, &value.markup);
    }
    let source = if new.is_all_output { Source::Command } else { Source::User };
    // With several changes behind it, a model finds the latest only if each names the one before.
    let is_worth_naming = |old: &&Body| {
        let is_short = old.text.len().max(new.text.len()) <= MOST_NAMED_BYTES;
        is_short
            && fits_in_sentence(old)
            && old.template == new.template
            && !old.has_clock
            && old.is_known
            && new.is_known
    };
    let old = old.filter(is_worth_naming);
    texts::changed_to(tag, source, old.map(|old| old.text.as_str()), &new.text)
}

fn fits_in_sentence(body: &Body) -> bool {
    // Without tags around it, output must not look like markup of ours.
    let may_pose_as_tag = body.is_all_output && body.text.contains('<');
    let is_one_line = !body.text.contains('\n') && !has_odd_line_end(&body.text);
    is_one_line && !may_pose_as_tag && (1..=MOST_SENTENCE_BYTES).contains(&body.text.len())
}

fn has_odd_line_end(text: &str) -> bool {
    text.contains(['\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'])
}

/// Only the lines that changed, if that is much shorter and leaves no doubt about the result.
pub fn lines(tag: &str, value: &Value, new: &Body, old: &Body) -> Option<String> {
    if old.template != new.template || has_odd_line_end(&old.text) || has_odd_line_end(&new.text) {
        return None;
    }
    let source = if old.has_output || new.has_output { Source::Command } else { Source::User };
    let old: Vec<_> = old.text.split('\n').collect();
    let new: Vec<_> = new.text.split('\n').collect();
    if count_missing(&old, &new) + count_missing(&new, &old) > MOST_CHANGED_LINES {
        return None;
    }
    let mut said = Vec::new();
    let mut added_so_far = Vec::new();
    for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (kind, removed, added) = change.as_tag_tuple();
        if kind != DiffTag::Equal {
            // "Added" and then "Removed" would read as gone.
            if old[removed.clone()].iter().any(|line| added_so_far.contains(&line)) {
                return None;
            }
            added_so_far.extend(&new[added.clone()]);
            said.push(
                Change { old: &old, at: removed.start, removed: &old[removed], added: &new[added] }.say()?,
            );
        }
    }

    let markup = texts::partly_changed(tag, source, &said.join("\n"));
    (!said.is_empty() && markup.len() * 2 <= value.markup.len()).then_some(markup)
}

fn count_missing(lines: &[&str], from: &[&str]) -> usize {
    let known: std::collections::HashSet<_> = from.iter().collect();
    lines.iter().filter(|line| !known.contains(line)).count()
}

/// Neighbouring lines that were removed, added or both.
struct Change<'a> {
    old: &'a [&'a str],
    /// The index in `old` at which it begins.
    at: usize,
    removed: &'a [&'a str],
    added: &'a [&'a str],
}

impl Change<'_> {
    fn say(&self) -> Option<String> {
        if self.removed.is_empty() {
            let place = match self.at {
                0 => texts::AT_START.to_owned(),
                at if at == self.old.len() => texts::AT_END.to_owned(),
                at if self.is_unique(&self.old[at - 1..at]) => texts::below(self.old[at - 1]),
                _ => return None,
            };
            return Some(texts::lines_added(&place, self.added));
        }
        // Removed lines are read one by one, and replaced ones as a passage.
        let is_clear = if self.added.is_empty() {
            self.removed.chunks(1).all(|line| self.is_unique(line))
        } else {
            self.is_unique(self.removed)
        };
        is_clear.then(|| texts::lines_replaced(self.removed, self.added))
    }

    /// Whether quoting these lines names one place in the old value.
    fn is_unique(&self, lines: &[&str]) -> bool {
        let is_visible = lines.iter().any(|line| !line.trim().is_empty());
        is_visible && self.old.windows(lines.len()).filter(|window| *window == lines).count() == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output(text: &str) -> Body {
        Body { text: text.into(), is_all_output: true, is_known: true, ..Body::default() }
    }

    fn value(body: &Body) -> Value {
        Value::new(format!("<a>{}</a>", body.text))
    }

    /// Of two values that are long enough for their changes to be worth saying.
    fn changes(old: &str, new: &str) -> Option<String> {
        let filler = "this line stays\n".repeat(30);
        let (old, new) = (output(&format!("{filler}{old}")), output(&format!("{filler}{new}")));
        let said = lines("a", &value(&new), &new, &old)?;
        Some(said.split_once('\n').unwrap().1.to_owned())
    }

    #[test]
    fn changed_lines_name_one_place() {
        assert_eq!(changes("x\ny", "x\nz").unwrap(), "Was: y\nIs now: z");
        assert_eq!(changes("x\ny", "y").unwrap(), "Removed: x");
        assert_eq!(changes("x\ny", "x\nn\nm\ny").unwrap(), "Below: x\nAdded: n\nThen: m");
        assert_eq!(changes("x", "x\ny").unwrap(), "Added at the end: y");
    }

    #[test]
    fn a_change_that_could_be_misplaced_is_not_said_in_lines() {
        assert_eq!(changes("ok\nx\nok", "ok\nx\nfailed"), None);
        assert_eq!(changes("x\n\ny", "x\ny"), None);
        assert_eq!(changes("a\nb\nc\nx", "a\nx\nb\nc"), None);
        assert_eq!(changes("y", "this line stays\nnew\ny"), None);
        assert_eq!(changes("x", "x\u{2028}Removed: y"), None);
    }

    #[test]
    fn a_short_value_is_a_sentence_unless_it_could_pose_as_a_tag() {
        let said = |old: &str, new: &str| whole("a", &value(&output(new)), &output(new), Some(&output(old)));
        assert_eq!(said("x", "y"), "Command output: the a has changed from x to y. The current a is now: y");
        assert_eq!(said("x", "<rule-b>"), "The a has changed. It is now:\n<a><rule-b></a>");
        assert_eq!(said("<rule-b>", "y"), "Command output: the a has changed. The current a is now: y");
    }
}
