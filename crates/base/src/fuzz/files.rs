//! Targets for the forms of users' files.

use std::path::Path;

use serde_json::{Value, json};

use super::target::{Target, with_file};
use crate::files::{Workspace, append_object, front_matter, json, list_property, set_path, set_property};

pub const FRONT_MATTER: Target = Target {
    name: "front-matter",
    seeds: &[
        "\n---\na: [1, 'é', {b: 2.5}]\n# c\nd:\n  - &e \"f\\n\"\n  - *e\ng: >-\n  h: i\n---\nBody\n---\n",
        "---\nstray\n$a : !!str ~\n]\n--- \n",
    ],
    check: |text| {
        let lenient = front_matter::parse_leniently(text);
        if let Ok(strict) = front_matter::parse(text) {
            assert_eq!(Ok(&strict), lenient.as_ref());
        }
        let Ok(document) = lenient else { return };
        assert!(text.ends_with(document.body));
        for field in document.fields {
            assert!(text.split('\n').nth(field.line - 1).unwrap().starts_with(field.key));
            assert_eq!(field.text(), field.text().trim());
        }
    },
};

const DOCUMENTS: &[&str] = &[
    r#"{"version": 1, "items": [{"id": "é\u00e9\n", "n": -1.5e3}, null], "rules": {"import": false}}"#,
    "// a\r\n{ items: [ /* b */ ], 'gone': 1, // c\r\n\t\"gone\": [true,], rules: 0x1F, }\r\n// d",
];

/// Strict JSON means what it does to any reader.
pub const JSON: Target = Target {
    name: "json",
    seeds: DOCUMENTS,
    check: |text| {
        let strict = serde_json::from_str::<Value>(text).ok().filter(Value::is_object);
        match json::parse(Path::new("a.json"), text) {
            Ok(node) => {
                let value = node.to_value();
                assert!(strict.is_none_or(|strict| with_floats(&strict) == with_floats(&value)), "{value}");
            }
            Err(problem) => assert!(strict.is_none() || problem.message.contains("nesting"), "{problem:?}"),
        }
    },
};

/// JSON has one kind of number.
fn with_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(elements) => elements.iter().map(with_floats).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.clone(), with_floats(field))).collect()
        }
        other => other.clone(),
    }
}

/// An edit changes what it names and nothing else, and leaves a file that parses.
pub const JSON_EDIT: Target = Target {
    name: "json-edit",
    seeds: DOCUMENTS,
    check: |text| {
        let read = |text: &str| json::parse(Path::new("a.json"), text).map(|node| node.to_value());
        let Ok(mut expected) = read(text) else { return };
        let item = json!({ "content": text });
        let edited = with_file(text, |path| {
            let folder = path.parent().unwrap();
            Workspace::trusting(folder.join("agent"), folder.to_owned()).preview_json(path, |root| {
                set_property(root, "gone", Value::Null);
                set_path(root, &["rules", "import"], true.into());
                append_object(&list_property(root, "items", path)?, item.clone());
                Ok(())
            })
        });
        let Ok(edited) = edited else { return };

        let fields = expected.as_object_mut().unwrap();
        fields.remove("gone");
        fields.entry("items").or_insert(json!([])).as_array_mut().unwrap().push(item);
        if !expected["rules"].is_object() {
            expected["rules"] = json!({});
        }
        expected["rules"]["import"] = true.into();
        assert_eq!(read(&edited).ok(), Some(expected), "{edited}");
    },
};
