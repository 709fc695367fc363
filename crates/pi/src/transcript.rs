//! The dim lines that show in Pi's transcript what was delivered or stopped. They hold names, never values.

use base::brief::Key;
use base::feature::Declaration;
use base::files::Version;
use base::judgement::{Stop, StopKind};
use base::ports::Entry;

use base::text::one_line;
use engine::line::{self, Mention};
use serde::{Deserialize, Serialize};

pub const ENTRY_TYPE: &str = "pi-brief.line";

/// A session entry.
#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    version: Version<1>,
    /// Pi draws a resumed transcript before the core has opened, so the entry holds its own words.
    text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Item>,
}

/// One text that was delivered or withdrawn.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub feature: String,
    pub name: String,
    #[serde(flatten)]
    pub key: Key,
    /// The file that made it due.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trigger: Option<String>,
    /// The id of the record that has its text. An unsaved item has none.
    pub record: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_withdrawn: bool,
}

impl Line {
    pub fn of_delivery(items: Vec<Item>, declarations: &[Declaration]) -> Self {
        let mentions: Vec<_> = items.iter().map(Item::mention).collect();
        Self { version: Version, text: line::describe(&mentions, declarations), items }
    }

    pub fn of_stop(Stop { kind, by }: &Stop) -> Self {
        let verb = match kind {
            StopKind::Held => "held by",
            StopKind::Blocked => "blocked by",
            StopKind::NotAllowed => "not allowed, asked by",
        };
        Self { version: Version, text: one_line(&format!("{verb} {}", by.join(", "))), items: Vec::new() }
    }

    pub fn into_entry(self) -> Entry {
        Entry::new(ENTRY_TYPE, self)
    }
}

impl Item {
    fn mention(&self) -> Mention<'_> {
        let remark = if self.is_withdrawn { Some("withdrawn") } else { self.trigger.as_deref() };
        Mention { feature: &self.feature, name: &self.name, remark }
    }
}
