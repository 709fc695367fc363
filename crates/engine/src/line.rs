//! The line that tells the user what was delivered, as in `rules: sql (db/1.sql) · facts: branch`.

use base::feature::Declaration;
use base::settings::SettingsKey;
use base::text::one_line;
use serde::Deserialize;

/// Its key in the settings.
pub const NAME: &str = "transcript";
/// Of one feature in one line.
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

/// One text that was delivered or withdrawn.
pub struct Mention<'a> {
    pub feature: &'a str,
    pub name: &'a str,
    /// It follows in brackets.
    pub remark: Option<&'a str>,
}

pub fn describe(mentions: &[Mention], declarations: &[Declaration]) -> String {
    let mut features: Vec<&str> = Vec::new();
    for mention in mentions {
        if !features.contains(&mention.feature) {
            features.push(mention.feature);
        }
    }
    let describe = |feature: &str| {
        let declaration = declarations.iter().find(|declaration| declaration.name == feature);
        let label = declaration.and_then(|declaration| declaration.text_name).unwrap_or(feature);
        format!("{label}: {}", names(mentions.iter().filter(|mention| mention.feature == feature)))
    };
    one_line(&features.into_iter().map(describe).collect::<Vec<_>>().join(" · "))
}

/// As in `migrations, sql-style (db/1.sql)`. Neighbours share what follows in brackets.
fn names<'a>(mentions: impl Iterator<Item = &'a Mention<'a>>) -> String {
    let mut distinct: Vec<&Mention> = Vec::new();
    for mention in mentions {
        if distinct.iter().all(|other| other.name != mention.name) {
            distinct.push(mention);
        }
    }
    let hidden = distinct.len().saturating_sub(MOST_NAMES);
    distinct.truncate(MOST_NAMES);
    // A name without brackets comes last, or it would seem to share the next one's.
    distinct.sort_by_key(|mention| (mention.remark.is_none(), mention.remark));

    let mut groups = Vec::new();
    for group in distinct.chunk_by(|a, b| a.remark == b.remark) {
        let names = group.iter().map(|mention| mention.name).collect::<Vec<_>>().join(", ");
        groups.push(match group[0].remark {
            Some(remark) => format!("{names} ({remark})"),
            None => names,
        });
    }
    if hidden > 0 {
        groups.push(format!("and {hidden} more"));
    }
    groups.join(", ")
}
