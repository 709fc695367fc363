//! A fact as the model reads it: a tag that its value cannot break out of.

use super::SECTION;
use super::item::Channel;
use crate::delivery::{ENVELOPE_TAG, LEGEND_SECTION};
use crate::text::{escape_xml, tag_name, unix_line_ends};

pub const ID_RULE: &str = "an id is an ASCII letter followed by letters, digits or _ . : -";

pub fn is_file_id(id: &str) -> bool {
    id.starts_with(|c: char| c.is_ascii_alphabetic())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "_.:-".contains(c))
}

pub fn tag(id: &str, channel: Channel) -> String {
    let tag = if channel == Channel::Section && is_file_id(id) { id.to_owned() } else { tag_name(id) };
    match tag.as_str() {
        "" => "item-unnamed".to_owned(),
        ENVELOPE_TAG | LEGEND_SECTION | SECTION => format!("item-{tag}"),
        _ if is_file_id(&tag) => tag,
        _ => format!("item-{tag}"),
    }
}

/// One line has its whitespace collapsed. Several keep their breaks and indentation.
pub fn tidy(value: &str) -> String {
    let plain = unix_line_ends(&anstream::adapter::strip_str(value).to_string());
    let lines: Vec<&str> =
        plain.trim_end().lines().map(str::trim_end).skip_while(|line| line.is_empty()).collect();
    match lines[..] {
        [line] => line.split_whitespace().collect::<Vec<_>>().join(" "),
        _ => lines.join("\n"),
    }
}

pub fn element(tag: &str, value: &str, from_command: bool) -> String {
    let label = if from_command { " <!-- command output -->" } else { "" };
    format!("  <{tag}>{}</{tag}>{label}", escape_xml(&tidy(value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_become_tags() {
        let ids =
            ["pi-core-todo/summary", "a  b__c", "--a--b--", "9lives", "_x", "日本", "a:b", "pi_context"];
        assert_eq!(
            ids.map(|id| tag(id, Channel::Trailing)),
            [
                "pi-core-todo-summary",
                "a-b__c",
                "a-b",
                "item-9lives",
                "item-_x",
                "item-unnamed",
                "a-b",
                "item-pi_context"
            ]
        );
        assert_eq!(
            ["a:b", "my-extension/block"].map(|id| tag(id, Channel::Section)),
            ["a:b", "my-extension-block"]
        );
    }

    #[test]
    fn values_stay_inside_their_tag() {
        assert_eq!(element("a", " x \t</a> & \"'\n", false), "  <a>x &lt;/a&gt; &amp; &quot;&apos;</a>");
    }

    #[test]
    fn lines_survive_and_colours_do_not() {
        assert_eq!(tidy("\r\n \x1b[31mM\x1b[0m a  \r\n\r\n\tb\0\n"), " M a\n\n\tb");
    }
}
