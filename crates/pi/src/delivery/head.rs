//! Our part of the system prompt, frozen when the conversation begins.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use base::brief::{Key, Lifetime, Text, Value};
use base::brief::{LEADING_SECTION, LeadingText};
use base::files::Version;

pub const ENTRY_TYPE: &str = "pi-brief.head";

/// Stored as a session entry. Pi saves these same sections in the session, so nothing new is exposed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Head {
    version: Version<1>,
    pub mark: String,
    /// Names the store that holds this conversation's ledger texts. Forks share it.
    #[serde(rename = "vault")]
    pub store_id: String,
    values: Vec<Frozen>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Frozen {
    #[serde(flatten)]
    key: Key,
    #[serde(flatten)]
    value: Value,
}

/// The system prompt as the extensions have left it so far.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
pub struct SystemPrompt {
    /// Sections that extensions set.
    #[serde(deserialize_with = "base::files::lenient::or_default")]
    pub sections: BTreeMap<String, String>,
    /// Set when an extension returned a whole prompt. Pi then ignores the sections.
    pub forced: Option<String>,
    /// What stands in place of Pi's own prompt. It is given only as a run begins.
    pub custom: Option<String>,
}

/// What to add to the system prompt for one run.
#[derive(Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct HeadEdit {
    pub sections: Vec<(String, String)>,
    pub forced: Option<String>,
    pub custom: Option<String>,
}

impl SystemPrompt {
    /// A subagent's prompt may be a copy of its parent's, and so hold the sections that were meant for that.
    pub fn without_sections(&self, names: &[&str]) -> Option<String> {
        let mut custom = self.custom.clone()?;
        for name in names {
            let close = format!("\n</{name}>");
            if let Some(start) = custom.find(&format!("<{name}>\n"))
                && let Some(length) = custom[start..].find(&close)
            {
                custom.replace_range(start..start + length + close.len(), "");
            }
        }
        Some(custom)
    }

    pub(super) fn shows(&self, name: &str, body: &str) -> bool {
        match &self.forced {
            Some(forced) => forced.contains(body),
            None => self.sections.get(name).is_some_and(|section| section.contains(body)),
        }
    }
}

impl Head {
    pub fn freeze<'a>(mark: String, store_id: String, texts: impl IntoIterator<Item = &'a Text>) -> Self {
        let values = (texts.into_iter())
            .filter(|text| text.key.section.is_some() && text.lifetime != Lifetime::Unsaved)
            .filter_map(|text| Some(Frozen { key: text.key.clone(), value: text.value.clone()? }))
            .collect();
        Self { version: Version, mark, store_id, values }
    }

    /// Both end up in a prompt tag or a file name, and a session may come from anyone.
    pub fn is_well_formed(&self) -> bool {
        [&self.mark, &self.store_id]
            .iter()
            .all(|id| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }

    fn sections(&self) -> impl Iterator<Item = (&str, String, &[Frozen])> {
        self.values.chunk_by(|a, b| a.key.section == b.key.section).filter_map(|group| {
            let lines: Vec<&str> = group.iter().map(|frozen| frozen.value.markup.as_str()).collect();
            Some((group[0].key.section.as_deref()?, lines.join("\n"), group))
        })
    }

    /// Leaves alone a section that another extension has set.
    pub fn edit(&self, leading: Option<&LeadingText>, prompt: &SystemPrompt) -> HeadEdit {
        let mut sections: Vec<(String, String)> = (self.sections())
            .filter(|(name, ..)| !prompt.sections.contains_key(*name))
            .map(|(name, body, _)| (name.to_owned(), body))
            .collect();
        let append =
            |forced, (name, body): &(String, String)| format!("{forced}\n\n<{name}>\n{body}\n</{name}>");
        let mut forced = prompt.forced.clone().map(|forced| sections.iter().fold(forced, append));
        // As a section it survives a later extension that appends to the prompt. Each request moves it to the top.
        if let Some((leading, text)) = leading.and_then(|leading| Some((leading, leading.markup()?))) {
            let section = (LEADING_SECTION.to_owned(), text.to_owned());
            forced = forced.map(|forced| {
                if leading.is_on_top { format!("{text}\n\n{forced}") } else { append(forced, &section) }
            });
            sections.push(section);
        }
        HeadEdit { sections, forced, custom: None }
    }

    /// Whether the section holds another extension's text in place of ours.
    pub fn is_taken(&self, name: &str, prompt: &SystemPrompt) -> bool {
        let ours = self.sections().find(|section| section.0 == name).map(|section| section.1);
        prompt.sections.get(name).is_some_and(|section| ours.is_none_or(|ours| !section.contains(&ours)))
    }

    /// The frozen values that the final prompt shows, and the sections that it lost.
    pub fn in_prompt(&self, prompt: &SystemPrompt) -> (Vec<(&Key, &Value)>, Vec<&str>) {
        let (mut shown, mut lost) = (Vec::new(), Vec::new());
        for (name, body, group) in self.sections() {
            if prompt.shows(name, &body) {
                shown.extend(group.iter().map(|frozen| (&frozen.key, &frozen.value)));
            } else {
                lost.push(name);
            }
        }
        (shown, lost)
    }
}
