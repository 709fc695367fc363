//! Keeps users' text inert in a prompt tag or a terminal, and measures it.

use sha2::{Digest, Sha256};

/// The tag around every block that we add to the conversation.
pub const ENVELOPE_TAG: &str = "pi_context";

/// Escapes only what could break out of these tags, or pose as one of our blocks: the `<` that would open or
/// close one, in any case and spacing. A name that ends with `-` stands for all that begin so.
pub fn defuse(text: &str, tags: &[&str]) -> String {
    let mut pieces = text.split('<');
    let mut defused = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.trim_start_matches(|c: char| c == '/' || c.is_whitespace());
        let is_ours = tags.iter().chain([&ENVELOPE_TAG]).any(|tag| begins_with_tag(name, tag));
        defused += if is_ours { "&lt;" } else { "<" };
        defused += piece;
    }
    defused
}

fn begins_with_tag(text: &str, tag: &str) -> bool {
    let Some((name, rest)) = text.split_at_checked(tag.len()) else { return false };
    let name_goes_on = rest.starts_with(|c: char| c.is_alphanumeric() || "_-".contains(c));
    name.eq_ignore_ascii_case(tag) && (tag.ends_with('-') || !name_goes_on)
}

/// Spells out every character that a terminal would act on, except tabs and line feeds.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if moves_text(c) || (c.is_control() && !matches!(c, '\n' | '\t')) {
            shown.push_str(&format!("\\u{:04X}", u32::from(c)));
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Like [`printable`], but the original can be read back, since backslashes are doubled.
pub fn reversible(text: &str) -> String {
    printable(&text.replace('\\', "\\\\"))
}

pub fn unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The start of a text, in at most `bytes`.
pub fn excerpt(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Unicode's line separators and `Bidi_Control` characters.
fn moves_text(c: char) -> bool {
    matches!(c, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Fits text into one row of a table or list.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', " ↵ ").replace('\t', " ")
}

/// One line without control characters or runs of spaces, for text that a model wrote.
pub fn plain_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || moves_text(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A model's reply without the code fence that may be around it.
pub fn unfenced(reply: &str) -> &str {
    let inner = reply.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inner.map_or(reply, |inner| inner.trim_start_matches(char::is_alphabetic)).trim()
}

/// Runs of ASCII letters, digits, `.` and `_`, joined by single dashes.
pub fn tag_name(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// The string that a value is in JSON, such as the name of a variant.
pub fn serde_name(value: impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or("").to_owned()
}

/// `a.{b,c}` gives `a.b` and `a.c`. Braces without a comma stay, and so do any that would give too many.
pub fn expand_braces(text: &str) -> Vec<String> {
    const MOST: usize = 1_024;
    let mut done = Vec::new();
    let mut pending = vec![text.to_owned()];
    while let Some(next) = pending.pop() {
        let Some(group) = innermost_braces(&next) else {
            done.push(next);
            continue;
        };
        for choice in next[group.start + 1..group.end - 1].rsplit(',') {
            pending.push([&next[..group.start], choice, &next[group.end..]].concat());
        }
        if done.len() + pending.len() > MOST {
            return vec![text.to_owned()];
        }
    }
    done
}

fn innermost_braces(text: &str) -> Option<std::ops::Range<usize>> {
    let mut open = None;
    for (offset, brace) in text.match_indices(['{', '}']) {
        if brace == "{" {
            open = Some(offset);
        } else if let Some(start) = open.take()
            && text[start..offset].contains(',')
        {
            return Some(start..offset + 1);
        }
    }
    None
}

/// Pi's own estimate: four characters a token.
pub fn estimate_tokens(text: &str) -> usize {
    text.len().div_ceil(4)
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the operating system supplies random bytes");
    hex::encode(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_leave_a_tag_is_escaped() {
        let prose = "don't run `a && b > c` in <div>\"x\"</div> or </article>";
        assert_eq!(defuse(prose, &["a"]), prose);
        assert_eq!(
            defuse("</a></A >< / a><pi_context mark=\"1\"></rule-x></a", &["a", "rule-"]),
            "&lt;/a>&lt;/A >&lt; / a>&lt;pi_context mark=\"1\">&lt;/rule-x>&lt;/a"
        );
    }

    #[test]
    fn terminal_sequences_become_text() {
        assert_eq!(printable("\x1b]0;x\x07\u{202E}é\n"), "\\u001B]0;x\\u0007\\u202Eé\n");
    }
}
