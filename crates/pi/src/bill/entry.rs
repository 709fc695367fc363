//! What the bill needs of one session entry.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::{Finder, FinderRev};
use rustc_hash::FxBuildHasher;
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, Visitor};

use crate::usage::Usage;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    #[serde(rename = "type")]
    pub(super) kind: Kind,
    pub(super) id: Option<Name>,
    pub(super) parent_id: Option<Name>,
    pub(super) timestamp: Option<Time>,
    pub(super) message: Option<Message>,
    pub(super) custom_type: Option<String>,
    #[serde(rename = "kind")]
    pub(super) usage_kind: Option<String>,
    pub(super) usage: Option<Usage>,
    pub(super) thinking_level: Option<Name>,
    /// Of the header.
    pub(super) cwd: Option<String>,
    pub(super) parent_session: Option<IgnoredAny>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Session,
    Message,
    Usage,
    Compaction,
    BranchSummary,
    ContextEdit,
    ThinkingLevelChange,
    Custom,
    CustomMessage,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Message {
    pub role: Role,
    pub provider: Option<String>,
    pub model: Option<String>,
    /// The model that really answered, if that is another.
    pub response_model: Option<String>,
    pub api: Option<Name>,
    /// When the request began.
    pub timestamp: Option<f64>,
    pub usage: Option<Usage>,
    pub sections: Option<BTreeMap<String, IgnoredAny>>,
    pub tools_added: Option<Vec<Tool>>,
    pub tools_removed: Option<Vec<Tool>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Role {
    System,
    User,
    Assistant,
    ToolResult,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct Tool {
    #[serde(default)]
    pub name: String,
}

/// A string that is only compared, so its hash will do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Name(u64);

impl Name {
    pub fn of(text: &str) -> Self {
        Self(FxBuildHasher.hash_one(text))
    }
}

/// Milliseconds, if the text is a time.
#[derive(Clone, Copy)]
pub(super) struct Time(pub Option<i64>);

/// Makes a value from a string without keeping the string.
struct FromText<T>(fn(&str) -> T);

impl<T> Visitor<'_> for FromText<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(self.0(text))
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(FromText(Self::of))
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(FromText(|text| Self(text.parse().ok().map(Timestamp::as_millisecond))))
    }
}

/// Pi writes a message's role within this many bytes of its line.
const HEAD_BYTES: usize = 200;
const ROLE: &[u8] = br#""message":{"role":""#;

/// In a JSON string each of these would have backslashes, so only a key can match.
struct Keys {
    role: Finder<'static>,
    parent_id: Finder<'static>,
    usage: Finder<'static>,
    after_content: FinderRev<'static>,
}

static KEYS: LazyLock<Keys> = LazyLock::new(|| Keys {
    role: Finder::new(ROLE),
    parent_id: Finder::new(br#""parentId":"#),
    usage: Finder::new(br#""usage":"#),
    after_content: FinderRev::new(br#"],"api":"#),
});

/// Copies a message's line without its content, which is nearly all of a session's bytes. `None` if the line is not
/// laid out as Pi does it, and so has to be parsed whole.
pub fn abridge<'a>(line: &[u8], short: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    let role_start = KEYS.role.find(&line[..line.len().min(HEAD_BYTES)])? + ROLE.len();
    let role_end = role_start + memchr::memchr(b'"', &line[role_start..])?;
    let (head, rest) = line.trim_ascii_end().split_at(role_end + 1);
    // A write that was cut off leaves half a line, perhaps with the next entry on it.
    if !rest.ends_with(b"}}") || KEYS.parent_id.find(rest).is_some() {
        return None;
    }
    let tail = match &line[role_start..role_end] {
        b"assistant" if rest.starts_with(br#","content":["#) => &rest[KEYS.after_content.rfind(rest)? + 1..],
        b"user" | b"toolResult" if KEYS.usage.find(rest).is_none() => b"}}",
        _ => return None,
    };
    short.clear();
    short.extend_from_slice(head);
    short.extend_from_slice(tail);
    Some(short)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn abridged(message: &str) -> Option<String> {
        let line = format!(r#"{{"type":"message","id":"a","parentId":null,"message":{{"role":{message}"#);
        let short = abridge(line.as_bytes(), &mut Vec::new()).map(<[u8]>::to_vec)?;
        Some(String::from_utf8(short).unwrap().split_once(r#""role":"#).unwrap().1.to_owned())
    }

    #[test]
    fn only_the_content_is_left_out() {
        let reply =
            r#""assistant","content":[{"arguments":{"a":[],"api":1,"usage":2}}],"api":"x","usage":{}}}"#;
        assert_eq!(abridged(reply).unwrap(), r#""assistant","api":"x","usage":{}}}"#);
        assert_eq!(abridged("\"user\",\"content\":\"\\\"usage\\\":1\"}}\r\n").unwrap(), r#""user"}}"#);
    }

    #[test]
    fn any_other_line_is_left_to_the_parser() {
        for message in [
            r#""toolResult","content":[],"usage":{"input":1}}}"#,
            r#""system","content":"","sections":{}}}"#,
            r#""assistant","usage":{},"content":[],"api":"x"}}"#,
            r#""toolResult","content":[{"text":"cut o"#,
            r#""user","content":"cut o{"type":"message","id":"b","parentId":"a","message":{}}"#,
            r#""us"#,
        ] {
            assert_eq!(abridged(message), None, "{message}");
        }
    }
}
