//! The text that a script of `sed -i` or `perl -i` puts into a file.

use std::sync::LazyLock;

use regex::Regex;

use super::effects::Edit;
use super::words::decode_escapes;

/// What may stand before a command: separators, braces and addresses such as `1,/end/!`.
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[\s;{}]|(?<address>[\d$,~+!]|/(?:[^/\\]|\\.)*/I?))*").expect("the pattern is valid")
});

/// Where a substitution's `old` is more than plain text, the rest of its line stays unknown.
pub fn edits(script: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut rest = script;
    while let Some(lead) = LEAD.captures(rest) {
        let mut command = rest[lead.get_match().end()..].chars();
        let Some(verb) = command.next() else { break };
        rest = command.as_str();
        if verb == 's'
            && let Some(separator) = command.next().filter(char::is_ascii_punctuation)
            && let Some((old, after_old)) = until(separator, command.as_str())
            && let Some((new, flags)) = until(separator, after_old)
        {
            edits.push(Edit { old_text: old.to_owned(), new_text: decode_escapes(new).into_owned() });
            rest = flags;
        } else if "aic".contains(verb) && (lead.name("address").is_some() || rest.starts_with(['\\', ' '])) {
            let text = rest.trim_start_matches(['\\', ' ', '\n']);
            let (lines, after) = until('\n', text).unwrap_or((text, ""));
            let new_text = decode_escapes(&lines.replace("\\\n", "\n")).into_owned() + "\n";
            edits.push(Edit { old_text: String::new(), new_text });
            rest = after;
            continue;
        }
        rest = rest.split_once([';', '\n']).map_or("", |(_, next)| next);
    }
    edits
}

/// Splits at the first `separator` that no backslash escapes.
fn until(separator: char, text: &str) -> Option<(&str, &str)> {
    let mut is_escaped = false;
    text.split_once(|character| {
        let is_end = character == separator && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        is_end
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_that_adds_text_is_found() {
        let cases: [(&str, &[&str]); 9] = [
            ("s/a/b/;s|c|d|g", &["b", "d"]),
            ("/x;y/s/a\\/b/c;d/ ; 3d", &["c;d"]),
            ("1i TODO; soon", &["TODO; soon\n"]),
            ("$a\\\none\\\ntwo\ns/a/b/", &["one\ntwo\n", "b"]),
            ("2,4{s/a/b/;s/c/d/}", &["b", "d"]),
            ("/old/cnew", &["new\n"]),
            ("if (/a/) { chomp }", &[]),
            ("/a/d", &[]),
            ("s/é", &[]),
        ];
        for (script, added) in cases {
            let found: Vec<_> = edits(script).into_iter().map(|edit| edit.new_text).collect();
            assert_eq!(found, added, "{script}");
        }
    }
}
