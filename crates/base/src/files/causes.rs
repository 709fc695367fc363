//! Serde's complaints about a value, in words for whoever wrote the file.

use std::fmt::Display;

use crate::wording::aside;

pub(super) const IS_MISSING: &str = "is missing";

/// A complaint that is none of serde's own stays as it is.
pub fn plain_cause(error: impl Display) -> String {
    let cause = error.to_string();
    reworded(&cause).unwrap_or(cause)
}

fn reworded(cause: &str) -> Option<String> {
    if let Some(key) = cause.strip_prefix("missing field ") {
        return Some(format!("{} {IS_MISSING}", key.replace('`', "\"")));
    }
    if cause.starts_with("data did not match any variant") {
        return Some("it has none of the forms that are allowed here".to_owned());
    }
    let (found, expected) = cause.rsplit_once(", expected ")?;
    let choices = || expected.split('`').skip(1).step_by(2);
    if let Some(typed) = found.strip_prefix("unknown variant `").and_then(|it| it.strip_suffix('`')) {
        return Some(format!("it cannot be \"{typed}\"{}", aside(typed, choices())));
    }
    if let Some(typed) = found.strip_prefix("unknown field `").and_then(|it| it.strip_suffix('`')) {
        return Some(format!("unknown key \"{typed}\"{}", aside(typed, choices())));
    }
    if found.starts_with("invalid length ") {
        return Some(format!("it must be {}, not a list", wanted(expected)));
    }
    let found = found.strip_prefix("invalid type: ").or_else(|| found.strip_prefix("invalid value: "))?;
    Some(format!("it must be {}, not {}", wanted(expected), given(found)))
}

fn wanted(expected: &str) -> &str {
    match expected {
        "u8" => "a whole number from 0 to 255",
        "u16" | "u32" | "u64" | "usize" => "a whole number from 0 up",
        "i32" | "i64" => "a whole number",
        "f32" | "f64" | "a JSON number" => "a number",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        "a map" => "an object",
        "string or map" | "map with a single key" | "variant identifier" | "path string" => "a string",
        _ if expected.starts_with("a nonzero ") => "a whole number from 1 up",
        _ if expected.starts_with("enum ") => "a string",
        _ if expected.starts_with("struct ") || expected.contains("tagged enum ") => "an object",
        _ => expected,
    }
}

fn given(found: &str) -> String {
    if let Some(text) = found.strip_prefix("string ") {
        return text.replace("\\n", " ↵ ");
    }
    match found {
        "sequence" => "a list",
        "map" => "an object",
        "unit value" => "null",
        // Such as "integer `1`".
        _ => found.split('`').nth(1).unwrap_or(found),
    }
    .to_owned()
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use serde_json::json;

    use crate::files::lenient::decode;

    #[derive(serde::Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Colour {
        Green,
        Blue,
    }

    #[derive(serde::Deserialize)]
    #[expect(dead_code, reason = "only the faults are looked at")]
    struct Sample {
        steps: Option<NonZeroUsize>,
        colour: Option<Colour>,
        parts: Option<Vec<Sample>>,
    }

    #[test]
    fn each_fault_says_what_would_do() {
        for (input, fault) in [
            (json!({ "steps": 0 }), r#""steps": it must be a whole number from 1 up, not 0"#),
            (json!({ "steps": "x" }), r#""steps": it must be a whole number from 1 up, not "x""#),
            (json!({ "colour": "gren" }), r#""colour": it cannot be "gren" (did you mean "green"?)"#),
            (json!({ "colour": "red" }), r#""colour": it cannot be "red" (choose from: green, blue)"#),
            (json!({ "colour": 1 }), r#""colour": it must be a string, not 1"#),
            (json!({ "parts": {} }), r#""parts": it must be a list, not an object"#),
            (json!({ "parts": [true] }), r#""parts.0": it must be an object, not true"#),
            (json!({ "parts": [{ "color": 1 }] }), r#"unknown key "parts.0.color" (did you mean "colour"?)"#),
        ] {
            assert_eq!(decode::<Sample>(input).faults[0].to_string(), fault);
        }
    }
}
