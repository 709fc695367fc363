//! What a model puts around a message: fences, tags, quotes, bullets and preambles.

use base::text::unfenced;

use super::phrases::is_preamble;

pub const QUOTES: [(&str, &str); 10] = [
    ("\"", "\""),
    ("'", "'"),
    ("“", "”"),
    ("‘", "’"),
    ("«", "»"),
    ("„", "“"),
    ("「", "」"),
    ("`", "`"),
    ("**", "**"),
    ("*", "*"),
];
const BULLETS: [&str; 5] = ["> ", "- ", "* ", "• ", "1. "];
const PREAMBLE_ENDS: [&str; 6] = [":", "：", "\n", " - ", " – ", "—"];

pub fn strip(text: &str) -> &str {
    let layers = [in_fence, in_tag, in_quotes, after_bullet, after_preamble];
    let mut message = text.trim();
    while let Some(inner) = layers.iter().find_map(|layer| layer(message)) {
        message = inner.trim();
    }
    message
}

fn in_fence(text: &str) -> Option<&str> {
    let inner = unfenced(text);
    (inner.len() < text.len()).then_some(inner)
}

/// Only a tag that names the answer: `<never>` says something about it.
fn in_tag(text: &str) -> Option<&str> {
    for (open, close) in [('<', '>'), ('[', ']')] {
        let Some((tag, rest)) = text.strip_prefix(open).and_then(|rest| rest.split_once(close)) else {
            continue;
        };
        let name = if tag.contains('=') { tag.split(' ').next()? } else { tag };
        if is_preamble(name) {
            let rest = rest.strip_prefix(':').unwrap_or(rest);
            return Some(rest.strip_suffix(&format!("{open}/{name}{close}")).unwrap_or(rest));
        }
    }
    None
}

fn in_quotes(text: &str) -> Option<&str> {
    QUOTES.iter().find_map(|(open, close)| {
        let rest = text.strip_prefix(open)?;
        let inner = rest.strip_suffix('.').unwrap_or(rest).strip_suffix(close)?;
        // In `"a" or "b"` the quotes belong to the message.
        let opens_again = inner.split_whitespace().skip(1).any(|word| word.starts_with(open));
        (!opens_again).then_some(inner)
    })
}

fn after_bullet(text: &str) -> Option<&str> {
    let rest = BULLETS.iter().find_map(|bullet| text.strip_prefix(bullet))?;
    (!rest.contains('\n')).then_some(rest)
}

fn after_preamble(text: &str) -> Option<&str> {
    PREAMBLE_ENDS.iter().find_map(|end| {
        let (preamble, rest) = text.split_once(end)?;
        // As in `message::send` and `user:admin`.
        let is_code = *end == ":" && rest.starts_with(|c: char| c == ':' || c.is_lowercase());
        if is_code || !is_preamble(preamble) {
            return None;
        }
        let is_still_bold = preamble.matches("**").count() == 1;
        if is_still_bold { rest.strip_prefix("**").or(rest.strip_suffix("**")) } else { Some(rest) }
    })
}
