//! Rules as the model reads them.

use super::rule::{Mode, Rule};
use super::{NAME, SECTION};
use base::brief::{ENVELOPE_TAG, Key, Lifetime, Origin, Text, Value};
use base::text::{defuse, escape_xml, plain_line, sha256, tag_name};

const TAG_PREFIX: &str = "rule-";
const INDEX_TAG: &str = "rules_on_demand";

impl Rule {
    /// A name that is not a valid tag as it stands gets a digest, which keeps it apart from its neighbours.
    pub fn tag(&self) -> String {
        match tag_name(&self.name) {
            plain if plain == self.name => format!("{TAG_PREFIX}{plain}"),
            plain => format!("{TAG_PREFIX}{plain}-{}", &sha256(&self.name)[..4]),
        }
    }
}

pub fn text(rule: &Rule, reason: String) -> Text {
    let (tag, is_always) = (rule.tag(), rule.mode == Mode::Always);
    let body = defuse(&rule.body, &[TAG_PREFIX, ENVELOPE_TAG, SECTION]);
    let globs: Vec<_> = rule.paths.iter().map(|glob| glob.glob()).collect();
    let scope = if globs.is_empty() || is_always {
        String::new()
    } else {
        format!(" files=\"{}\"", escape_xml(&globs.join(" ")))
    };
    let markup = |attribute| format!("<{tag}{scope}{attribute}>\n{body}\n</{tag}>");
    Text {
        value: Some(
            Value::new(markup("")).or_when_replacing(markup(" supersedes=\"the earlier copy of this rule\"")),
        ),
        key: Key { section: is_always.then(|| SECTION.to_owned()), tag },
        lifetime: if is_always { Lifetime::Instruction } else { Lifetime::Note },
        origin: Origin::new(NAME, &rule.at, reason),
    }
}

pub fn index_line(rule: &Rule) -> String {
    escape_xml(&format!("- {}: {}", rule.at, plain_line(&rule.description)))
}

pub fn index(lines: &[String]) -> Text {
    Text {
        key: Key { section: Some(SECTION.to_owned()), tag: INDEX_TAG.to_owned() },
        value: Some(Value::new(format!(
            "<{INDEX_TAG}>\nRead and follow one of these when it fits the task:\n{}\n</{INDEX_TAG}>",
            lines.join("\n")
        ))),
        lifetime: Lifetime::Instruction,
        origin: Origin::built_in(NAME, "they have only a description"),
    }
}
