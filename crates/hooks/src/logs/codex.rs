//! Codex's log. After a fork or a rewind it goes on in a new file, which points to a place in the old one.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use walkdir::WalkDir;

use super::reading::{Pages, Reading, lines};
use crate::agent::Agent;
use crate::input::text_of;
use crate::pages::ids_in;

/// Files that point to each other in a circle must not keep us.
const MOST_ANCESTORS: usize = 200;
const MOST_FAILURES_KEPT: usize = 32;

#[derive(Deserialize)]
pub struct Row<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    #[serde(borrow)]
    pub payload: Payload<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub id: Option<&'a str>,
    pub turn_id: Option<&'a str>,
    pub role: Option<&'a str>,
    pub name: Option<&'a str>,
    pub call_id: Option<&'a str>,
    pub cwd: Option<PathBuf>,
    #[serde(borrow)]
    pub content: Option<&'a RawValue>,
    pub input: Option<&'a RawValue>,
    pub arguments: Option<&'a RawValue>,
    pub output: Option<&'a RawValue>,
    pub message: Option<&'a RawValue>,
    pub item: Item<'a>,
    replacement_history: Option<Vec<Payload<'a>>>,
    history_base: Option<Base>,
}

/// Something that has ended, such as a command.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Item<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub id: &'a str,
    status: Option<&'a str>,
    exit_code: Option<i64>,
    pub cwd: Option<String>,
    #[serde(borrow)]
    pub command: Option<&'a RawValue>,
    pub changes: Option<&'a RawValue>,
    pub content: Option<&'a RawValue>,
    pub aggregated_output: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Base {
    thread_id: String,
    end_byte_offset: u64,
}

impl Item<'_> {
    pub fn has_failed(&self) -> bool {
        self.exit_code.is_some_and(|code| code != 0) || matches!(self.status, Some("failed" | "declined"))
    }
}

impl Payload<'_> {
    /// A reason at `Stop` is logged as the user's message.
    fn page_ids(&self) -> Vec<String> {
        let content = self.content.map_or("", RawValue::get);
        let is_from_hook =
            self.role == Some("developer") || (self.role == Some("user") && content.contains("<hook_prompt"));
        if is_from_hook { ids_in(content) } else { Vec::new() }
    }
}

pub fn value(raw: Option<&RawValue>) -> Value {
    raw.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

/// Where the last look ended.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Place {
    /// The log shows the model's replies, so that we can tell one from the next.
    pub shows_replies: bool,
    /// The model has not written anything since it was last given something.
    awaits_reply: bool,
    /// Of the latest reply.
    pub script: Option<Script>,
    /// The ids of the latest calls that failed.
    pub failures: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Script {
    pub id: String,
    /// Until it has been judged.
    pub code: Option<String>,
}

impl Place {
    pub fn read(&mut self, path: &Path, offset: &mut u64) -> Reading {
        let is_first_look = *offset == 0;
        let mut reading = Reading::default();
        *offset = lines(path, *offset..u64::MAX, |line, at| {
            let Ok(row) = serde_json::from_slice::<Row>(line) else { return };
            if at == 0 {
                reading.pages = Pages::All(inherited(&row, MOST_ANCESTORS));
            }
            reading.has_compaction |= row.kind == "compacted";
            follow_pages(&row, &mut reading.pages);
            self.follow_replies(&row, &mut reading);
        });
        if is_first_look {
            reading.replies.clear();
        }
        reading
    }

    fn follow_replies(&mut self, Row { kind, payload }: &Row, reading: &mut Reading) {
        if payload.item.has_failed() {
            self.failures.insert(0, payload.item.id.to_owned());
            self.failures.truncate(MOST_FAILURES_KEPT);
        }
        if *kind != "response_item" {
            return;
        }
        let is_models = payload.role == Some("assistant")
            || payload.kind == "reasoning"
            || payload.kind.ends_with("_call");
        if !is_models {
            self.awaits_reply |= payload.role != Some("developer");
            return;
        }
        self.shows_replies = true;
        if std::mem::take(&mut self.awaits_reply) {
            reading.has_new_reply = true;
            self.script = None;
        }
        if payload.role == Some("assistant") {
            reading.replies.push(text_of(&value(payload.content)));
        } else if let (Some("exec"), Some(id)) = (payload.name, payload.call_id) {
            let code = text_of(&value(payload.input));
            // A hook does not say which script its call is from, so those of one reply are judged as one.
            match self.script.as_mut().and_then(|script| script.code.as_mut()) {
                Some(earlier) => earlier.extend(["\n", &code]),
                None => self.script = Some(Script { id: id.to_owned(), code: Some(code) }),
            }
        }
    }
}

fn follow_pages(row: &Row, pages: &mut Pages) {
    // Earlier versions rewound within one file.
    if row.kind == "compacted" || row.payload.kind == "thread_rolled_back" {
        *pages = Pages::All(
            row.payload.replacement_history.iter().flatten().flat_map(Payload::page_ids).collect(),
        );
    } else if row.kind == "response_item" {
        let (Pages::Added(ids) | Pages::All(ids)) = pages;
        ids.extend(row.payload.page_ids());
    }
}

/// The pages that a file begins with, given its first row.
fn inherited(first: &Row, depth: usize) -> Vec<String> {
    let Some(base) = first.payload.history_base.as_ref().filter(|_| depth > 0) else { return Vec::new() };
    let Some(path) = find_log(&base.thread_id) else { return Vec::new() };
    let mut pages = Pages::default();
    lines(&path, 0..base.end_byte_offset, |line, at| match serde_json::from_slice::<Row>(line) {
        Ok(row) if at == 0 => pages = Pages::All(inherited(&row, depth - 1)),
        Ok(row) => follow_pages(&row, &mut pages),
        Err(_) => {}
    });
    let (Pages::Added(ids) | Pages::All(ids)) = pages;
    ids
}

pub fn folders() -> [PathBuf; 2] {
    ["sessions", "archived_sessions"].map(|name| Agent::Codex.home().join(name))
}

fn find_log(thread_id: &str) -> Option<PathBuf> {
    let ending = format!("{thread_id}.jsonl");
    let newest_first = |folder| WalkDir::new(folder).sort_by(|a, b| b.file_name().cmp(a.file_name()));
    let mut entries = folders().into_iter().flat_map(newest_first).flatten();
    entries
        .find(|entry| entry.file_name().to_string_lossy().ends_with(&ending))
        .map(walkdir::DirEntry::into_path)
}
