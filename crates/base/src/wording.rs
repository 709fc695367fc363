//! Pieces of sentences for people, so that every command words them alike.

use serde_json::Value;

use crate::text::one_line;

/// More names than this are cut short in a message.
const MOST_NAMES: usize = 16;
/// A shorter word is the start or the end of too many names.
const SHORTEST_PART: usize = 4;

/// "1 rule" or "2 rules", for a noun whose plural adds an s.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The name that `typed` was probably meant to be.
pub fn closest<Name: AsRef<str>>(typed: &str, names: impl IntoIterator<Item = Name>) -> Option<Name> {
    let fold = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let typed = fold(typed);
    let length = typed.chars().count();
    let most_slips = (length / 3).clamp(1, 3);
    let mut best: Option<(usize, Name)> = None;
    for name in names {
        let folded = fold(name.as_ref());
        let slips = strsim::osa_distance(&typed, &folded);
        let is_part = length >= SHORTEST_PART && (folded.starts_with(&typed) || folded.ends_with(&typed));
        let is_close = (slips <= most_slips && slips < length) || is_part;
        if is_close && best.as_ref().is_none_or(|(fewest, _)| slips < *fewest) {
            best = Some((slips, name));
        }
    }
    best.map(|(_, name)| name)
}

/// What follows the refusal of a name: the closest one, or else all of them. Empty if there are none.
pub fn hint<Name: AsRef<str>>(typed: &str, names: impl IntoIterator<Item = Name>) -> String {
    let owned: Vec<Name> = names.into_iter().collect();
    let mut names: Vec<&str> = Vec::new();
    for name in owned.iter().map(AsRef::as_ref) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    if let Some(name) = closest(typed, &names) {
        return format!("; did you mean \"{name}\"?");
    }
    match names.len() {
        0 => String::new(),
        1..=MOST_NAMES => format!("; choose from: {}", names.join(", ")),
        count => format!("; choose from: {} and {} more", names[..MOST_NAMES].join(", "), count - MOST_NAMES),
    }
}

/// The same, with what to do when there are no names yet.
pub fn hint_or<Name: AsRef<str>>(typed: &str, names: impl IntoIterator<Item = Name>, cure: &str) -> String {
    let hint = hint(typed, names);
    if hint.is_empty() { format!("; {cure}") } else { hint }
}

/// The same in brackets, for a sentence that goes on.
pub fn aside<Name: AsRef<str>>(typed: &str, names: impl IntoIterator<Item = Name>) -> String {
    hint(typed, names).strip_prefix("; ").map(|hint| format!(" ({hint})")).unwrap_or_default()
}

/// A setting's value on one line, without the punctuation of JSON.
pub fn plain_value(value: &Value) -> String {
    let inner = |value: &Value| match value {
        Value::Object(fields) if !fields.is_empty() => format!("({})", plain_value(value)),
        _ => plain_value(value),
    };
    let parts: Vec<String> = match value {
        Value::Null => Vec::new(),
        Value::String(text) if text.is_empty() => Vec::new(),
        Value::String(text) => return one_line(text),
        Value::Array(items) => items.iter().map(inner).collect(),
        Value::Object(fields) => {
            let fields: Vec<_> =
                fields.iter().map(|(key, it)| format!("{} {}", one_line(key), inner(it))).collect();
            return if fields.is_empty() { "none".to_owned() } else { fields.join("; ") };
        }
        Value::Bool(_) | Value::Number(_) => return value.to_string(),
    };
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_slip_finds_its_name_and_another_word_finds_none() {
        let names = ["facts", "profiles", "on", "off", "activeTools", "timeoutMs", "no-force-push"];
        for (typed, meant) in [
            ("fatcs", Some("facts")),
            ("PROFILE", Some("profiles")),
            ("prof", Some("profiles")),
            ("tools", Some("activeTools")),
            ("timeout_ms", Some("timeoutMs")),
            ("force-push", Some("no-force-push")),
            ("oof", Some("off")),
            ("n", None),
            ("", None),
            ("banana", None),
        ] {
            assert_eq!(closest(typed, names), meant, "{typed}");
        }
        assert_eq!(hint("x", ["one", "two", "one"]), "; choose from: one, two");
    }

    #[test]
    fn a_value_has_no_brackets_or_escapes() {
        let routes = json!([{ "skill": "deploy", "examples": ["ship\nit", "go"], "requires": [] }]);
        assert_eq!(plain_value(&routes), "(skill deploy; examples ship ↵ it, go; requires none)");
    }
}
