//! Lists, globs and expressions as people type them in front matter.

use globset::{Glob, GlobBuilder};
use serde_json::Value;

use super::rule::Dialect;
use base::files::front_matter::Field;

/// A YAML list, or text with commas between its items. Globs such as `*.ts` are not valid YAML, so
/// what does not parse is split as it stands.
pub fn list(field: &Field) -> Vec<String> {
    let unquoted =
        |item: &str| item.trim().trim_start_matches("- ").trim().trim_matches(['"', '\'']).to_owned();
    let items: Vec<String> = match field.value() {
        Some(Value::Array(items)) => {
            items.iter().map(|item| item.as_str().map_or_else(|| item.to_string(), str::to_owned)).collect()
        }
        Some(Value::String(text)) => {
            split_commas(&text).into_iter().map(|item| item.trim().to_owned()).collect()
        }
        Some(Value::Null) if !field.raw.trim().starts_with(['!', '&']) => Vec::new(),
        _ => {
            let raw = field
                .raw
                .lines()
                .map(|line| line.split(" #").next().unwrap_or(line))
                .collect::<Vec<_>>()
                .join(",");
            let raw = raw.trim_matches([' ', ',']);
            split_commas(raw.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(raw))
                .into_iter()
                .map(unquoted)
                .collect()
        }
    };
    items.into_iter().filter(|item| !item.is_empty()).collect()
}

/// Not at those inside brackets, as in `*.{ts,tsx}`.
fn split_commas(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |c| {
        match c {
            '{' | '(' | '[' => depth += 1,
            '}' | ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    text.split(is_separator).collect()
}

pub fn glob(typed: &str, dialect: Dialect) -> Result<Glob, String> {
    if typed.starts_with('!') {
        return Err(format!("\"{typed}\": a pattern cannot exclude"));
    }
    let path = typed.trim_start_matches("./").trim_start_matches('/');
    // In Claude Code a bare name means the project's root only.
    let anywhere = if dialect != Dialect::Claude && !typed.contains('/') { "**/" } else { "" };
    let below = if path.ends_with('/') { "**" } else { "" };
    GlobBuilder::new(&format!("{anywhere}{path}{below}"))
        .literal_separator(true)
        .build()
        .map_err(|error| error.to_string())
}

/// Plain words match whole, with `*` for anything between. Any other special character makes it a
/// regular expression, which runs in linear time.
pub fn expression(typed: &str, flags: &str) -> Result<String, String> {
    let slashed =
        typed.strip_prefix('/').and_then(|rest| rest.strip_suffix('/').or_else(|| rest.strip_suffix("/i")));
    let is_plain = !typed.contains(['\\', '^', '$', '|', '(', '[', '?', '{'])
        && !typed.contains(".*")
        && !typed.contains(".+");
    if slashed.is_none() && is_plain {
        let edge =
            |c: Option<char>| if c.is_some_and(|c| c.is_ascii_alphanumeric()) { r"(?-u:\b)" } else { "" };
        let words: Vec<_> = typed
            .split_whitespace()
            .map(|word| word.split('*').map(regex::escape).collect::<Vec<_>>().join(".*"))
            .collect();
        return Ok(format!(
            "{flags}{}{}{}",
            edge(typed.chars().next()),
            words.join(r"(?-u:\s)+"),
            edge(typed.chars().last())
        ));
    }
    let expression = format!("(?m){flags}{}", slashed.unwrap_or(typed));
    let compiled = regex::RegexBuilder::new(&expression).size_limit(1 << 20).build();
    compiled
        .map(|_| expression)
        .map_err(|error| format!("\"{typed}\": {}", error.to_string().lines().last().unwrap_or("")))
}
