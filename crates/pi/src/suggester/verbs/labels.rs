//! The settings' values in words, for the menu and the status.

use base::wording::plain_value;
use serde_json::Value;

use super::configure::parse_value;
use crate::suggester::config::SESSION_DEFAULT;

/// How the user gives a key's value.
#[derive(Clone, Copy)]
pub enum Input {
    Model,
    Instruction,
    Number,
    /// Each value as it would be typed, with its label.
    OneOf(&'static [(&'static str, &'static str)]),
}

pub const THINKING: Input = Input::OneOf(&[
    (SESSION_DEFAULT, "default"),
    ("minimal", "minimal"),
    ("low", "low"),
    ("medium", "medium"),
    ("high", "high"),
    ("xhigh", "extra high"),
]);
pub const YES_OR_NO: Input = Input::OneOf(&[("true", "yes"), ("false", "no")]);
pub const PLACE: Input = Input::OneOf(&[("ghost", "in the editor"), ("widget", "below the editor")]);
pub const STRATEGY: Input =
    Input::OneOf(&[("compact", "a summary of the last turn"), ("transcript-steering", "the conversation")]);
pub const ACCEPT_KEYS: Input = Input::OneOf(&[
    (r#"["space","right","tab"]"#, "Space, Right or Tab"),
    (r#"["space"]"#, "Space"),
    (r#"["right"]"#, "Right"),
    (r#"["tab"]"#, "Tab"),
]);

impl Input {
    pub fn in_words(self, value: &Value) -> String {
        let label = match self {
            Self::Model if value == SESSION_DEFAULT => Some("the session's model"),
            Self::OneOf(options) => {
                options.iter().find(|(typed, _)| parse_value(typed) == *value).map(|(_, label)| *label)
            }
            _ => None,
        };
        label.map_or_else(|| plain_value(value), str::to_owned)
    }
}
