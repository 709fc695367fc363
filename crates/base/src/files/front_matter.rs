//! The YAML header of a Markdown file.

use serde_json::Value;
use yaml_rust2::scanner::{Scanner, Token, TokenType};
use yaml_rust2::{Yaml, YamlLoader};

const MOST_DEPTH: usize = 64;

#[derive(Debug, PartialEq)]
pub struct Document<'a> {
    pub fields: Vec<Field<'a>>,
    pub body: &'a str,
}

#[derive(Debug, PartialEq)]
pub struct Field<'a> {
    pub key: &'a str,
    pub line: usize,
    /// What follows the colon, continuation lines included.
    pub raw: &'a str,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Malformed {
    #[error("the front matter has no closing ---")]
    Unclosed,
    #[error("this line of the front matter is not `key: value`")]
    Stray(usize),
}

impl Field<'_> {
    /// Each field is parsed alone, so that one which is not valid YAML leaves the others readable.
    pub fn value(&self) -> Option<Value> {
        // Aliases can multiply the size of a small text, and deep nesting would overflow the stack.
        let may_be_deep = self.raw.matches(['[', '{', '-', ':', '?']).count() > MOST_DEPTH;
        if (may_be_deep || self.raw.contains('&')) && !is_plain(self.raw) {
            return None;
        }
        let document = YamlLoader::load_from_str(&format!("value:{}", self.raw)).ok()?.pop()?;
        to_json(document.into_hash()?.pop_front()?.1)
    }

    /// Prose is often not valid YAML, as with a second colon, and is then taken as typed.
    pub fn text(&self) -> String {
        let parsed = self.value().and_then(|value| Some(value.as_str()?.to_owned()));
        parsed.as_deref().unwrap_or(self.raw).trim().to_owned()
    }
}

fn is_plain(raw: &str) -> bool {
    let mut depth = 0_usize;
    for Token(_, token) in Scanner::new(format!("value:{raw}").chars()) {
        match token {
            TokenType::Anchor(_) => return false,
            TokenType::FlowSequenceStart
            | TokenType::FlowMappingStart
            | TokenType::BlockSequenceStart
            | TokenType::BlockMappingStart => depth += 1,
            TokenType::FlowSequenceEnd | TokenType::FlowMappingEnd | TokenType::BlockEnd => {
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
        if depth > MOST_DEPTH {
            return false;
        }
    }
    true
}

fn to_json(yaml: Yaml) -> Option<Value> {
    Some(match yaml {
        Yaml::String(text) => text.into(),
        Yaml::Integer(number) => number.into(),
        Yaml::Real(_) => yaml.as_f64()?.into(),
        Yaml::Boolean(value) => value.into(),
        Yaml::Null => Value::Null,
        Yaml::Array(items) => items.into_iter().map(to_json).collect::<Option<_>>()?,
        Yaml::Hash(fields) => {
            let field = |(key, value): (Yaml, Yaml)| Some((key.into_string()?, to_json(value)?));
            Value::Object(fields.into_iter().map(field).collect::<Option<_>>()?)
        }
        Yaml::Alias(_) | Yaml::BadValue => return None,
    })
}

/// Expects Unix line ends. A text without a header is all body.
pub fn parse(text: &str) -> Result<Document<'_>, Malformed> {
    read(text, |line| Err(Malformed::Stray(line)))
}

/// The same, but passes over the lines that are not `key: value`.
pub fn parse_leniently(text: &str) -> Result<Document<'_>, Malformed> {
    read(text, |_| Ok(()))
}

fn read(text: &str, on_stray: impl Fn(usize) -> Result<(), Malformed>) -> Result<Document<'_>, Malformed> {
    let is_fence = |line: &str| line.trim_end() == "---";
    let mut end = 0;
    let spans = text.split_inclusive('\n').map(|line| {
        end += line.len();
        (line, end)
    });
    let mut lines = spans.zip(1..).skip_while(|((line, _), _)| line.trim().is_empty());
    if !lines.next().is_some_and(|((line, _), _)| is_fence(line)) {
        return Ok(Document { fields: Vec::new(), body: text });
    }
    let mut fields: Vec<Field> = Vec::new();
    let mut value_start = 0;
    for ((line, end), number) in lines {
        if is_fence(line) {
            return Ok(Document { fields, body: &text[end..] });
        }
        let is_key = |key: &str| {
            key.starts_with(|c: char| c != '-')
                && key.chars().all(|c| c.is_alphanumeric() || "_-$".contains(c))
        };
        match (line.split_once(':').filter(|(key, _)| is_key(key.trim_end())), fields.last_mut()) {
            (Some((key, raw)), _) => {
                value_start = end - raw.len();
                fields.push(Field { key: key.trim_end(), line: number, raw });
            }
            _ if line.trim().is_empty() || line.starts_with('#') => {}
            (None, Some(field)) if line.starts_with([' ', '\t', '-', ']']) => {
                field.raw = &text[value_start..end]
            }
            _ => on_stray(number)?,
        }
    }
    Err(Malformed::Unclosed)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn fields_have_lines_and_survive_each_other() {
        let document =
            parse("---\n# note\nglobs: *.ts\npaths:\n- a\n- 'b'\ndescription: a: b\n---\nbody\n").unwrap();
        let fields: Vec<_> =
            document.fields.iter().map(|field| (field.key, field.line, field.value())).collect();
        assert_eq!(
            fields,
            [("globs", 3, None), ("paths", 4, Some(json!(["a", "b"]))), ("description", 7, None)]
        );
        assert_eq!((document.fields[2].text().as_str(), document.body), ("a: b", "body\n"));
        assert_eq!(parse("---\nSome prose.\n---\n"), Err(Malformed::Stray(2)));
        assert_eq!(parse("---\na: b\n"), Err(Malformed::Unclosed));
    }

    #[test]
    fn aliases_and_deep_nesting_are_not_yaml_here() {
        let value = |raw: &str| Field { key: "", line: 1, raw }.value();
        assert_eq!(value(" [&a [x, x], [*a, *a]]"), None);
        assert_eq!(value(&format!("\n{}", "- ".repeat(100_000))), None);
        assert_eq!(value(" a && b"), Some(json!("a && b")));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn the_body_is_the_end_of_the_text(text in r"(---\n|é: |[a \n\[\]&*#'-]){0,24}") {
            if let Ok(document) = parse(&text) {
                prop_assert!(text.ends_with(document.body));
                prop_assert!(document.fields.iter().all(|field| field.text().len() <= text.len()));
            }
        }
    }
}
