//! Claude Code's log: a tree of rows, in which a rewind begins a branch and the turns that it drops remain.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::reading::{Pages, Reading, lines};
use crate::pages::ids_in;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Row<'a> {
    /// Only the rows of the conversation have one.
    pub uuid: &'a str,
    parent_uuid: Option<&'a str>,
    #[serde(rename = "type")]
    pub kind: &'a str,
    subtype: &'a str,
    prompt_id: Option<&'a str>,
    pub cwd: Option<PathBuf>,
    pub is_meta: bool,
    pub is_compact_summary: bool,
    pub message: Message<'a>,
    attachment: Attachment<'a>,
    compact_metadata: Compaction<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    pub stop_reason: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub text: String,
    #[serde(alias = "tool_use_id")]
    pub id: &'a str,
    pub name: &'a str,
    #[serde(borrow)]
    pub input: Option<&'a RawValue>,
    pub content: Option<&'a RawValue>,
    pub is_error: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Attachment<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    hook_event: &'a str,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Compaction<'a> {
    #[serde(borrow)]
    preserved_messages: Preserved<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Preserved<'a> {
    #[serde(borrow)]
    uuids: HashSet<&'a str>,
}

impl<'a> Row<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        serde_json::from_slice::<Self>(line).ok().filter(|row| !row.uuid.is_empty())
    }

    /// Content that is a plain string counts as one block of text.
    pub fn blocks(&self) -> Vec<Block<'a>> {
        let content = self.message.content.map_or("[]", RawValue::get);
        match serde_json::from_str(content) {
            Ok(text) => vec![Block { kind: "text", text, ..Block::default() }],
            Err(_) => serde_json::from_str(content).unwrap_or_default(),
        }
    }

    pub fn is_compaction(&self) -> bool {
        self.subtype == "compact_boundary"
    }

    /// A result hangs on its call instead, and that drops nothing.
    fn may_begin_branch(&self) -> bool {
        let is_prompt = self.kind == "user" && self.blocks().iter().all(|block| block.kind != "tool_result");
        is_prompt || self.attachment.hook_event == "SessionStart"
    }

    fn page_ids(&self) -> Vec<String> {
        match self.attachment.content {
            Some(content) if self.attachment.kind == "hook_additional_context" => ids_in(content.get()),
            _ => Vec::new(),
        }
    }
}

/// Where the last look ended.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Place {
    last_row: String,
    pub prompt_id: String,
}

impl Place {
    pub fn read(&mut self, path: &Path, offset: &mut u64) -> Reading {
        if *offset == 0 || self.last_row.is_empty() {
            return self.read_tree(path, offset);
        }
        let mut reading = Reading::default();
        let mut added = Vec::new();

        *offset = lines(path, *offset..u64::MAX, |line, _| {
            let Some(row) = Row::parse(line) else { return };
            reading.has_compaction |= row.is_compaction();
            reading.has_branch |= row.parent_uuid != Some(&self.last_row) && row.may_begin_branch();
            if row.kind == "assistant" {
                reading.replies.extend(row.blocks().into_iter().map(|block| block.text));
            }
            added.extend(row.page_ids());
            self.pass(&row);
        });
        let changes_past = reading.has_branch || reading.has_compaction;
        reading.pages = if changes_past { self.read_tree(path, offset).pages } else { Pages::Added(added) };
        reading
    }

    fn read_tree(&mut self, path: &Path, offset: &mut u64) -> Reading {
        let mut reading = Reading::default();
        let mut tree = Tree::default();
        self.last_row.clear();
        *offset = lines(path, 0..u64::MAX, |line, _| {
            let Some(row) = Row::parse(line) else { return };
            reading.has_compaction |= row.is_compaction();
            tree.add(&row, row.parent_uuid == Some(&self.last_row));
            self.pass(&row);
        });
        // A fork's file exists before its parent's rows have been copied.
        if !self.last_row.is_empty() {
            reading.pages = Pages::All(tree.held().into_iter().map(|page| page.id).collect());
        }
        reading
    }

    fn pass(&mut self, row: &Row) {
        row.uuid.clone_into(&mut self.last_row);
        if let Some(id) = row.prompt_id {
            id.clone_into(&mut self.prompt_id);
        }
    }
}

/// The pages of every branch. Each points to the one before it.
#[derive(Default)]
struct Tree {
    pages: Vec<LoggedPage>,
    newest: Option<usize>,
    newest_at_row: HashMap<String, Option<usize>>,
}

#[derive(Clone)]
struct LoggedPage {
    id: String,
    row: String,
    before: Option<usize>,
}

impl Tree {
    fn add(&mut self, row: &Row, follows_last_row: bool) {
        if row.is_compaction() {
            self.keep_only(&row.compact_metadata.preserved_messages.uuids);
        } else if !follows_last_row && row.may_begin_branch() {
            let at_parent = |parent| self.newest_at_row.get(parent).copied().unwrap_or(self.newest);
            self.newest = row.parent_uuid.and_then(at_parent);
        }
        for id in row.page_ids() {
            self.push(id, row.uuid.to_owned());
        }
        self.newest_at_row.insert(row.uuid.to_owned(), self.newest);
    }

    fn keep_only(&mut self, rows: &HashSet<&str>) {
        let held = self.held();
        self.newest = None;
        for page in held.into_iter().filter(|page| rows.contains(page.row.as_str())) {
            self.push(page.id, page.row);
        }
        // The conversation may go on from one of those, and is compacted all the same.
        self.newest_at_row.extend(rows.iter().map(|row| ((*row).to_owned(), self.newest)));
    }

    fn push(&mut self, id: String, row: String) {
        self.pages.push(LoggedPage { id, row, before: self.newest });
        self.newest = Some(self.pages.len() - 1);
    }

    fn held(&self) -> Vec<LoggedPage> {
        let places = std::iter::successors(self.newest, |place| self.pages[*place].before);
        let mut held: Vec<_> = places.map(|place| self.pages[place].clone()).collect();
        held.reverse();
        held
    }
}
