//! The dim lines that show in Pi's transcript what was delivered or stopped. They hold names, never values.

use base::brief::Key;
use base::feature::Declaration;
use base::files::Version;
use base::judgement::{Stop, StopKind};
use base::ports::Entry;
use base::settings::SettingsKey;
use base::text::one_line;
use serde::{Deserialize, Serialize};

pub const NAME: &str = "transcript";
pub const ENTRY_TYPE: &str = "pi-brief.line";
/// Of one feature in one line. The expanded view has them all.
const MOST_NAMES: usize = 12;

#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(feature = "describe", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Options {
    /// Show a line in the transcript for each delivery, and for each call that was held or blocked.
    pub enabled: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { enabled: true }
    }
}

pub fn declare() -> Declaration {
    let key = SettingsKey::without_switch::<Options>(NAME).with_sample(r#"{ "enabled": false }"#);
    Declaration { settings: vec![key], ..Declaration::new(NAME) }
}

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
        let mut features: Vec<&str> = Vec::new();
        for item in &items {
            if !features.contains(&item.feature.as_str()) {
                features.push(&item.feature);
            }
        }
        let describe = |feature: &str| {
            let declaration = declarations.iter().find(|declaration| declaration.name == feature);
            let label = declaration.and_then(|declaration| declaration.text_name).unwrap_or(feature);
            format!("{label}: {}", names(items.iter().filter(|item| item.feature == feature)))
        };
        let text = features.into_iter().map(describe).collect::<Vec<_>>().join(" · ");
        Self { version: Version, text: one_line(&text), items }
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

/// As in `migrations, sql-style (db/1.sql)`. Neighbours share what follows in brackets.
fn names<'a>(items: impl Iterator<Item = &'a Item>) -> String {
    let mut distinct: Vec<&Item> = Vec::new();
    for item in items {
        if distinct.iter().all(|other| other.name != item.name) {
            distinct.push(item);
        }
    }
    let hidden = distinct.len().saturating_sub(MOST_NAMES);
    distinct.truncate(MOST_NAMES);
    // A name without brackets comes last, or it would seem to share the next one's.
    distinct.sort_by_key(|item| (item.remark().is_none(), item.remark()));

    let mut groups = Vec::new();
    for group in distinct.chunk_by(|a, b| a.remark() == b.remark()) {
        let names = group.iter().map(|item| item.name.as_str()).collect::<Vec<_>>().join(", ");
        groups.push(match group[0].remark() {
            Some(remark) => format!("{names} ({remark})"),
            None => names,
        });
    }
    if hidden > 0 {
        groups.push(format!("and {hidden} more"));
    }
    groups.join(", ")
}

impl Item {
    fn remark(&self) -> Option<&str> {
        if self.is_withdrawn { Some("withdrawn") } else { self.trigger.as_deref() }
    }
}
