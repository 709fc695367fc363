//! Values as people type them in front matter.

use base::files::front_matter::Field;
use base::patterns::split_commas;
use serde_json::Value;

/// A YAML list, or text with commas between its items. Globs such as `*.ts` are not valid YAML, so
/// what does not parse is split as it stands.
pub fn list(field: &Field) -> Vec<String> {
    if has_tag(field) {
        return as_it_stands(field.raw);
    }
    split(field, field.value())
}

/// The same as [`list`], without the time that YAML takes where it would change nothing.
pub fn globs(field: &Field) -> Vec<String> {
    let is_simple =
        !field.raw.contains(['\\', '#', '|', '>', '~', ':']) && split_commas(field.raw).len() == 1;
    if is_simple && field.raw.contains('*') { as_it_stands(field.raw) } else { list(field) }
}

fn split(field: &Field, value: Option<Value>) -> Vec<String> {
    let mut items: Vec<String> = match value {
        Some(Value::Array(items)) => items.iter().map(scalar_text).collect(),
        Some(Value::String(text)) => {
            text.lines().flat_map(split_commas).map(|item| item.trim().to_owned()).collect()
        }
        Some(Value::Null) => Vec::new(),
        _ => as_it_stands(field.raw),
    };
    items.retain(|item| !item.is_empty());
    items
}

/// Like [`list`], but a text in quotes or slashes is one pattern, commas and all.
pub fn patterns(field: &Field) -> Vec<String> {
    match field.value() {
        Some(Value::String(text)) if field.raw.trim_start().starts_with(['"', '\'', '/']) => {
            vec![text]
        }
        _ if has_tag(field) => as_it_stands(field.raw),
        value => split(field, value),
    }
}

/// Each item of a list, or the one value. Commas do not split them.
pub fn items(field: &Field) -> Result<Vec<Value>, String> {
    match field.value() {
        Some(Value::Array(items)) => Ok(items),
        Some(Value::Null) => Err("it is empty".to_owned()),
        Some(value) => Ok(vec![value]),
        None => Err("this is not valid YAML; put each item in single quotes".to_owned()),
    }
}

/// YAML takes an unquoted `!pattern` for a tag, and `&x` for an anchor, and drops them.
fn has_tag(field: &Field) -> bool {
    let mut items =
        field.raw.split(['\n', ',', '[']).map(|item| item.trim().trim_start_matches("- ").trim_start());
    let is_quoted = field.raw.trim_start().starts_with(['"', '\'']);
    !is_quoted && items.any(|item| item.starts_with(['!', '&']))
}

fn as_it_stands(raw: &str) -> Vec<String> {
    let lines = raw.lines().map(|line| line.split(" #").next().unwrap_or(line).trim());
    let joined = lines.filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join(",");
    let joined = joined.trim_matches(',');
    let inner = joined.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(joined);
    let items = split_commas(inner).into_iter().map(|item| item.trim().trim_start_matches("- ").trim());
    items.map(|item| item.trim_matches(['"', '\'']).to_owned()).filter(|item| !item.is_empty()).collect()
}

pub fn scalar(field: &Field) -> String {
    let word = field.raw.trim();
    if word != "null" && word.chars().all(|c| c.is_ascii_alphabetic()) {
        return word.to_owned();
    }
    match field.value() {
        Some(Value::Null) => String::new(),
        Some(value) => scalar_text(&value),
        None => field.text(),
    }
}

fn scalar_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned())
}
