//! What the audit reads of one line of a session file.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::usage::Usage;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    #[serde(rename = "type")]
    pub kind: String,
    pub id: Option<String>,
    pub parent_id: Option<String>,
    pub timestamp: Option<String>,
    pub custom_type: Option<String>,
    #[serde(rename = "kind")]
    pub usage_kind: Option<String>,
    pub message: Option<Message>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub role: String,
    pub provider: Option<String>,
    pub model: Option<String>,
    pub timestamp: Option<f64>,
    pub usage: Option<Usage>,
    pub tools_added: Option<IgnoredAny>,
    pub tools_removed: Option<IgnoredAny>,
}

impl Line {
    pub fn saved_ms(&self) -> Option<i64> {
        let time: jiff::Timestamp = self.timestamp.as_ref()?.parse().ok()?;
        Some(time.as_millisecond())
    }
}
