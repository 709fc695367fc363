//! JSON as people write it, with the line of every value.

use std::collections::HashSet;
use std::path::Path;

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, ast};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::causes::plain_cause;
use super::lenient::{Decoded, decode};
use super::read::read_text;
use crate::error::{Location, Problem};

const MAX_DEPTH: usize = 64;

#[derive(Debug, Clone)]
pub struct Node {
    pub line: usize,
    shape: Shape,
}

#[derive(Debug, Clone)]
enum Shape {
    Leaf(Value),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

pub(super) fn options() -> ParseOptions {
    // A missing comma is more often a slip that joins two things than a style.
    ParseOptions { allow_missing_commas: false, ..ParseOptions::default() }
}

/// Every token with its offset, up to the first that is malformed.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (Token<'_>, std::ops::Range<usize>)> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    std::iter::from_fn(move || Some((scanner.scan().ok()??, scanner.token_start()..scanner.token_end())))
}

/// Parses a file whose root is an object. A file with no value at all counts as an empty one.
pub fn parse(path: &Path, text: &str) -> Result<Node, Problem> {
    let breaks: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let line_of = |offset: usize| breaks.partition_point(|&end| end < offset) + 1;
    let at = |offset: usize| Location::line(path, line_of(offset));

    let mut depth = 0usize;
    for (token, range) in tokens(text) {
        match token {
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(at(range.start)
                .problem(format_args!("nesting is over the limit of {MAX_DEPTH} levels"))
                .coded("invalid-json"));
        }
    }
    match jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options()).map(|parsed| parsed.value)
    {
        Ok(Some(root @ ast::Value::Object(_))) => Ok(Node::from_ast(root, &line_of)),
        Ok(Some(other)) => {
            Err(at(other.start()).problem("the file must hold a JSON object").coded("not-object"))
        }
        Ok(None) => Ok(Node { line: 1, shape: Shape::Object(Vec::new()) }),
        Err(error) => {
            let offset = error.range().start;
            let rest = text.get(offset..).unwrap_or("");
            let cause = if rest.starts_with(['“', '”', '„', '‘', '’']) {
                "quotes must be straight".to_owned()
            } else if rest.starts_with("```") {
                "remove the ``` lines around it".to_owned()
            } else {
                error.kind().to_string()
            };
            Err(at(offset).problem(format_args!("invalid JSON: {cause}")).coded("invalid-json"))
        }
    }
}

/// Reads a file that a program wrote, where any fault voids the whole.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Problem> {
    let Some(text) = read_text(path)? else { return Ok(None) };
    serde_json::from_value(parse(path, &text)?.to_value())
        .map_err(|error| Location::file(path).problem(plain_cause(error)))
}

/// In JSON, `4000.0` and `4e3` are the whole number 4000.
fn without_idle_point(value: Value) -> Value {
    const LARGEST_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    match value.as_f64() {
        Some(number) if number.fract() == 0.0 && number.abs() < LARGEST_EXACT => (number as i64).into(),
        _ => value,
    }
}

impl Node {
    fn from_ast(value: ast::Value, line_of: &impl Fn(usize) -> usize) -> Self {
        let line = line_of(value.start());
        let shape = match value {
            ast::Value::Array(array) => Shape::List(
                array.elements.into_iter().map(|element| Self::from_ast(element, line_of)).collect(),
            ),
            ast::Value::Object(object) => Shape::Object(
                (object.properties.into_iter())
                    .map(|property| (property.name.into_string(), Self::from_ast(property.value, line_of)))
                    .collect(),
            ),
            leaf => Shape::Leaf(without_idle_point(leaf.into())),
        };
        Self { line, shape }
    }

    /// Of repeated keys the last counts, as in JavaScript.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.fields()?.iter().rev().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    pub fn fields(&self) -> Option<&[(String, Self)]> {
        if let Shape::Object(fields) = &self.shape { Some(fields) } else { None }
    }

    /// Takes a key out of an object.
    pub fn take(&mut self, key: &str) -> Option<Self> {
        let Shape::Object(fields) = &mut self.shape else { return None };
        fields.extract_if(.., |(name, _)| name == key).last().map(|(_, node)| node)
    }

    /// The first key that an object at any depth repeats, and its line.
    pub fn repeated_key(&self) -> Option<(&str, usize)> {
        let mut seen = HashSet::new();
        let fields = self.fields().unwrap_or_default();
        let own =
            fields.iter().find(|(key, _)| !seen.insert(key)).map(|(key, node)| (key.as_str(), node.line));
        let mut children = fields.iter().map(|(_, node)| node).chain(self.list().unwrap_or_default());
        own.or_else(|| children.find_map(Self::repeated_key))
    }

    pub fn list(&self) -> Option<&[Self]> {
        if let Shape::List(elements) = &self.shape { Some(elements) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Shape::Leaf(value) = &self.shape { value.as_str() } else { None }
    }

    pub fn to_value(&self) -> Value {
        match &self.shape {
            Shape::Leaf(value) => value.clone(),
            Shape::List(elements) => elements.iter().map(Self::to_value).collect(),
            Shape::Object(fields) => {
                fields.iter().map(|(name, node)| (name.clone(), node.to_value())).collect()
            }
        }
    }

    /// [`decode`], with a line on each fault.
    pub fn decode<T: DeserializeOwned>(&self) -> Decoded<T> {
        let mut decoded = decode::<T>(self.to_value());
        for fault in &mut decoded.faults {
            let step = |node: &mut &Self, key: &String| {
                *node = node.get(key).or_else(|| node.list()?.get(key.parse::<usize>().ok()?))?;
                Some(node.line)
            };
            fault.line = fault.path.iter().scan(self, step).last().unwrap_or(self.line);
        }
        decoded
    }
}

/// Merges objects key by key. Anything else is replaced.
pub fn overlay(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                overlay(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, over) => *base = over,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Sample {
        id: String,
        #[serde(default)]
        tags: Vec<String>,
    }

    fn read(text: &str) -> Result<Node, String> {
        parse(Path::new("f"), text).map_err(|problem| problem.to_string())
    }

    #[test]
    fn a_whole_number_may_have_a_point_or_an_exponent() {
        let value = read(r#"{"a": [4000.0, 4e3, -1.0, 1.5, 9007199254740993]}"#).unwrap().to_value();
        assert_eq!(value["a"].to_string(), "[4000,4000,-1,1.5,9007199254740993]");
    }

    #[test]
    fn a_fence_that_was_copied_along_is_named() {
        assert!(read("```json\n{}\n```").unwrap_err().ends_with("remove the ``` lines around it"));
    }

    #[test]
    fn a_wrong_field_is_dropped_and_named_with_its_line() {
        let decoded =
            read("{\n\"id\": \"a\", // note\n\"tags\": [\n1],\n\"extra\": 0,\n}").unwrap().decode::<Sample>();
        assert_eq!(decoded.value, Some(Sample { id: "a".into(), tags: vec![] }));
        let faults: Vec<_> = decoded.faults.iter().map(|fault| (fault.line, fault.to_string())).collect();
        assert_eq!(
            faults,
            [(4, "\"tags.0\": it must be a string, not 1".into()), (5, "unknown key \"extra\"".into())]
        );
    }

    #[test]
    fn nesting_stops_at_the_limit() {
        let nested = |depth: usize| format!("{{\"a\":{}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1));
        assert!(read(&nested(64)).is_ok());
        assert_eq!(read(&nested(65)).unwrap_err(), "f:1: nesting is over the limit of 64 levels");
    }
}
