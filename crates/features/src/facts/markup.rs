//! A fact as the model reads it: a tag that its value cannot break out of.

use super::expand::{Expansion, Part};
use super::item::Channel;
use super::names::SECTION;
use super::texts::{self, OUTPUT_TAG};
use base::brief::{Body, LEGEND_SECTION, Nature, Value};
use base::text::{ENVELOPE_TAG, defuse, sha256, tag_name, unix_line_ends};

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

/// Stands for a command while the text around it is tidied.
const SLOT: char = '\u{FFFC}';

fn plain(text: &str) -> String {
    unix_line_ends(&anstream::adapter::strip_str(text).to_string())
}

/// One line has its whitespace collapsed. Several keep their breaks and indentation.
fn tidy(value: &str) -> String {
    let plain = plain(value);
    let lines: Vec<&str> =
        plain.trim_end().lines().map(str::trim_end).skip_while(|line| line.is_empty()).collect();
    match lines[..] {
        [line] => line.split_whitespace().collect::<Vec<_>>().join(" "),
        _ => lines.join("\n"),
    }
}

/// Spaces carry meaning, as in `git status --short`, so only the line ends around it go.
fn tidy_output(output: &str) -> String {
    plain(output).trim_matches('\n').to_owned()
}

/// The user's own text, tidied, with a slot for each command.
fn frame(parts: &[Part]) -> String {
    let mut frame = String::new();
    for part in parts {
        match part {
            Part::Own(text) => frame.extend(text.chars().filter(|c| *c != SLOT)),
            _ => frame.push(SLOT),
        }
    }
    tidy(&frame)
}

/// Whether the user wrote words of their own, and not only a prefix such as `v` or a separator.
pub fn has_own_words(parts: &[Part]) -> bool {
    let frame = frame(parts);
    let letters = frame.chars().filter(|c| c.is_alphabetic());
    letters.map(char::len_utf8).sum::<usize>() > 1
}

fn fill(frame: &str, parts: &[Part], render: impl Fn(String) -> String) -> String {
    let mut fillings = parts.iter().filter_map(|part| match part {
        Part::Own(_) => None,
        Part::Output(output) => Some(render(tidy_output(output))),
        Part::Failed { failure, .. } => Some(texts::command_failed(&failure.cause())),
        Part::Pending => Some(texts::PENDING.to_owned()),
    });
    frame.split(SLOT).map(|own| own.to_owned() + &fillings.next().unwrap_or_default()).collect()
}

/// For the user.
pub fn as_text(parts: &[Part]) -> String {
    fill(&frame(parts), parts, |output| output)
}

fn is_all_output(parts: &[Part]) -> bool {
    !has_own_words(parts) && parts.iter().any(|part| matches!(part, Part::Output(_)))
}

/// Among the user's own words, only what a command printed is labelled as data.
fn body(tag: &str, parts: &[Part]) -> String {
    let enclosing = [tag, SECTION, OUTPUT_TAG];
    if !has_own_words(parts) {
        // Afterwards, since two outputs could make one tag between them.
        return defuse(&as_text(parts), &enclosing);
    }
    let label = |output: String| format!("<{OUTPUT_TAG}>{}</{OUTPUT_TAG}>", defuse(&output, &enclosing));
    fill(&defuse(&frame(parts), &enclosing), parts, label)
}

fn element(tag: &str, parts: &[Part]) -> String {
    let label = if is_all_output(parts) { texts::OUTPUT_LABEL } else { "" };
    format!("  <{tag}{label}>{}</{tag}>", body(tag, parts))
}

pub fn plain_element(tag: &str, text: &str) -> String {
    element(tag, &[Part::Own(text.to_owned())])
}

/// Of an item, whose content is `template`.
pub fn value(tag: &str, template: &str, expansion: &Expansion) -> Value {
    let Expansion { shown, at_minute, has_clock, .. } = expansion;
    let has_output = shown.iter().any(|part| matches!(part, Part::Output(_)));
    let body = Body {
        text: body(tag, shown),
        is_all_output: is_all_output(shown),
        is_known: shown.iter().all(|part| matches!(part, Part::Own(_) | Part::Output(_))),
        has_clock: *has_clock,
        besides_clock: besides_clock(template, shown),
        has_output,
        template: template.to_owned(),
    };
    Value {
        nature: if has_output { Nature::Output } else { Nature::Authored },
        body: Some(body),
        parting_words: Some(texts::now_unknown(tag)),
        ..Value::with_change_key(element(tag, shown), &element(tag, at_minute))
    }
}

fn besides_clock(template: &str, parts: &[Part]) -> String {
    let mut pieces =
        template.split("{{datetime").map(|piece| piece.split_once("}}").map_or(piece, |(_, rest)| rest));
    let of_commands: Vec<_> = parts.iter().filter(|part| !matches!(part, Part::Own(_))).cloned().collect();
    if of_commands.is_empty() && pieces.all(|piece| !piece.contains(char::is_alphanumeric)) {
        return String::new();
    }
    sha256(template.to_owned() + &as_text(&of_commands))
}

/// Of a built-in field, or of what another extension gave.
pub fn plain_value(tag: &str, text: &str) -> Value {
    let parts = vec![Part::Own(text.to_owned())];
    value(tag, "", &Expansion { shown: parts.clone(), at_minute: parts, ..Expansion::default() })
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
        assert_eq!(plain_element("a", " x \t</a> & \"'\n"), "  <a>x &lt;/a> & \"'</a>");
        let halves = [Part::Output("<".into()), Part::Output("/a>".into())];
        assert_eq!(body("a", &halves), "&lt;/a>");
    }

    #[test]
    fn only_the_output_is_labelled_and_it_keeps_its_spaces() {
        let parts = |own: &str| [Part::Own(own.into()), Part::Output(" M  <b>\n".into())];
        assert_eq!(element("a", &parts("")), "  <a from=\"command output\"> M  <b></a>");
        assert_eq!(
            element("a", &parts("Do  not: ")),
            "  <a>Do not: <command_output> M  <b></command_output></a>"
        );
        assert!(
            has_own_words(&parts("禁止：")) && !has_own_words(&parts("v")) && !has_own_words(&parts("- "))
        );
    }

    #[test]
    fn lines_survive_and_colours_do_not() {
        assert_eq!(tidy("\r\n \x1b[31mM\x1b[0m a  \r\n\r\n\tb\0\n"), " M a\n\n\tb");
    }
}
