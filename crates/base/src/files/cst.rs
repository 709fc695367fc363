//! Changes to a JSON file's syntax tree, which keep its comments and order.

use std::collections::HashMap;
use std::path::Path;

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstObjectProp};
use jsonc_parser::tokens::Token;
use serde_json::Value;

use super::json;
use crate::error::{Location, Problem};

/// The property that reading sees when a key is repeated.
fn last_property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|property| property.decoded_name().as_deref() == Some(key))
}

/// Sets a key in place, or removes it for `null`.
pub fn set_property(object: &CstObject, key: &str, value: Value) {
    match (last_property(object, key), value) {
        (None, Value::Null) => {}
        (Some(property), Value::Null) => {
            property.remove();
            set_property(object, key, Value::Null);
        }
        (Some(property), value) if property.to_serde_value().as_ref() == Some(&value) => {}
        (Some(property), value) => property.set_value(to_cst(value)),
        (None, value) => drop(object.append(key, to_cst(value))),
    }
}

/// Like [`set_property`], below objects that are added as needed.
pub fn set_path(object: &CstObject, path: &[&str], value: Value) {
    match path {
        [] => {}
        [key] => set_property(object, key, value),
        [key, rest @ ..] => {
            let inner = last_property(object, key)
                .map_or_else(|| object.object_value_or_set(key), |it| it.object_value_or_set());
            set_path(&inner, rest, value);
        }
    }
}

fn to_cst(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => value.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(elements) => CstInputValue::Array(elements.into_iter().map(to_cst).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(key, v)| (key, to_cst(v))).collect())
        }
    }
}

/// The list under a key, which is added if absent.
pub fn list_property(object: &CstObject, key: &str, path: &Path) -> Result<CstArray, Problem> {
    let property =
        last_property(object, key).unwrap_or_else(|| object.append(key, CstInputValue::Array(Vec::new())));
    property
        .array_value()
        .ok_or_else(|| Location::file(path).problem(format_args!("\"{key}\" is not a list")))
}

/// A list's objects that satisfy `matches`, whether or not they would load.
pub fn objects_where(list: &CstArray, matches: impl Fn(&Value) -> bool) -> Vec<CstObject> {
    let objects = list.elements().into_iter().filter_map(|element| element.as_object());
    objects.filter(|object| object.to_serde_value().is_some_and(|value| matches(&value))).collect()
}

pub fn append_object(list: &CstArray, object: Value) {
    list.ensure_multiline();
    list.append(to_cst(object));
}

/// Removing a value takes the comments on its lines along. They go to the end of the file instead.
pub(super) fn keep_comments(before: &str, mut after: String) -> String {
    fn comments(text: &str) -> impl Iterator<Item = &str> {
        let is_comment = |token: &Token| matches!(token, Token::CommentLine(_) | Token::CommentBlock(_));
        json::tokens(text).filter(move |(token, _)| is_comment(token)).map(|(_, range)| &text[range])
    }
    let mut kept = HashMap::<String, isize>::new();
    for comment in comments(&after) {
        *kept.entry(comment.to_owned()).or_default() += 1;
    }
    let newline = if before.contains("\r\n") { "\r\n" } else { "\n" };
    for comment in comments(before) {
        let copies = kept.entry(comment.to_owned()).or_default();
        *copies -= 1;
        if *copies < 0 {
            after = [after.trim_end(), newline, comment, newline].concat();
        }
    }
    after
}
