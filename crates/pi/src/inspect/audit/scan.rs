//! Reads one session file line by line, skipping over message text without keeping it.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::inspect::miss::{CACHE_LIFE_MS, Expectation, Miss};
use crate::side_call::Usage;

/// A longer line is parsed as it is read, which is slower.
const MOST_BUFFERED_BYTES: u64 = 4 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    #[serde(rename = "type")]
    kind: String,
    id: Option<String>,
    parent_id: Option<String>,
    timestamp: Option<String>,
    custom_type: Option<String>,
    #[serde(rename = "kind")]
    usage_kind: Option<String>,
    message: Option<Message>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    role: String,
    provider: Option<String>,
    model: Option<String>,
    timestamp: Option<f64>,
    usage: Option<Usage>,
    tools_added: Option<IgnoredAny>,
    tools_removed: Option<IgnoredAny>,
}

/// What an entry inherits from its parent.
#[derive(Clone, Copy, Default)]
struct Branch {
    expectation: Expectation,
    model: u64,
    last_used_ms: i64,
    /// The weightiest thing that has happened since the last request.
    event: Option<Cause>,
}

/// Weightiest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    ModelSwitch,
    Compaction,
    Expiry,
    ToolChange,
    PromptChange,
    ExampleChange,
    ContextEdit,
    ThinkingChange,
    Unknown,
}

pub struct Request {
    /// The same in a fork, which copies its parent's entries.
    pub identity: u64,
    pub prompt_tokens: f64,
    pub read_tokens: f64,
    pub dollars: f64,
    pub miss: Option<(Cause, Miss)>,
}

#[derive(Default)]
pub struct Scan {
    pub is_session: bool,
    pub damaged_lines: usize,
    pub requests: Vec<Request>,
}

pub fn scan(path: &Path, progress: &AtomicU64) -> io::Result<Scan> {
    let mut reader = BufReader::with_capacity(1 << 18, File::open(path)?);
    let (mut scan, mut bytes, mut previous) = (Scan::default(), Vec::new(), Branch::default());
    let mut branches = FxHashMap::<u64, Branch>::default();
    while reader.by_ref().take(MOST_BUFFERED_BYTES).read_until(b'\n', &mut bytes)? > 0 {
        progress.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes).trim_ascii_start();
        let line = if bytes.len() as u64 == MOST_BUFFERED_BYTES && !bytes.ends_with(b"\n") {
            let mut rest = RestOfLine { reader: &mut reader, progress, has_ended: false };
            let line = serde_json::from_reader(BufReader::new(text.chain(&mut rest)));
            io::copy(&mut rest, &mut io::sink())?;
            line
        } else {
            serde_json::from_slice::<Line>(text)
        };
        match line {
            Ok(line) if line.kind == "session" => scan.is_session = true,
            Ok(line) => {
                // Version 1 has no ids. The child of a damaged line most likely follows it too.
                let parent = line
                    .parent_id
                    .as_ref()
                    .map(|id| branches.get(&FxBuildHasher.hash_one(id)).copied().unwrap_or(previous));
                previous = parent.unwrap_or(if line.id.is_some() { Branch::default() } else { previous });
                scan.requests.extend(previous.follow(&line));
                branches.extend(line.id.as_ref().map(|id| (FxBuildHasher.hash_one(id), previous)));
            }
            Err(_) => scan.damaged_lines += usize::from(!text.is_empty()),
        }
        bytes.clear();
    }
    Ok(scan)
}

struct RestOfLine<'a> {
    reader: &'a mut BufReader<File>,
    progress: &'a AtomicU64,
    has_ended: bool,
}

impl Read for RestOfLine<'_> {
    fn read(&mut self, mut into: &mut [u8]) -> io::Result<usize> {
        let (mut part, room) = (Vec::new(), if self.has_ended { 0 } else { into.len() });
        self.reader.take(room as u64).read_until(b'\n', &mut part)?;
        self.has_ended |= part.ends_with(b"\n");
        self.progress.fetch_add(part.len() as u64, Ordering::Relaxed);
        io::Write::write(&mut into, &part)
    }
}

impl Branch {
    fn follow(&mut self, line: &Line) -> Option<Request> {
        let saved_ms = || {
            line.timestamp
                .as_ref()
                .and_then(|text| text.parse::<jiff::Timestamp>().ok())
                .map(jiff::Timestamp::as_millisecond)
        };
        let subtype = line.message.as_ref().map(|message| &message.role).or(line.custom_type.as_ref());
        let event = match (&*line.kind, &line.message, subtype.map(String::as_str)) {
            ("message", Some(message @ Message { usage: Some(usage), .. }), Some("assistant"))
                if usage.prompt_tokens() > 0.0 =>
            {
                let began_ms =
                    message.timestamp.map(|ms| ms as i64).or_else(saved_ms).unwrap_or(self.last_used_ms);
                let model = FxBuildHasher.hash_one((&message.provider, &message.model));
                let seen = [
                    (model != self.model).then_some(Cause::ModelSwitch),
                    (began_ms - self.last_used_ms > CACHE_LIFE_MS).then_some(Cause::Expiry),
                ];
                let cause =
                    seen.into_iter().chain([self.event.take()]).flatten().min().unwrap_or(Cause::Unknown);
                (self.model, self.last_used_ms) = (model, saved_ms().unwrap_or(began_ms).max(began_ms));
                return Some(Request {
                    identity: FxBuildHasher.hash_one((
                        &line.id,
                        &line.timestamp,
                        began_ms,
                        usage.prompt_tokens().to_bits(),
                    )),
                    prompt_tokens: usage.prompt_tokens(),
                    read_tokens: usage.cache_read,
                    dollars: usage.cost.total,
                    miss: self.expectation.observe(usage).map(|miss| (cause, miss)),
                });
            }
            ("message", Some(Message { tools_added: None, tools_removed: None, .. }), Some("system")) => {
                Cause::PromptChange
            }
            ("message", _, Some("system")) => Cause::ToolChange,
            ("compaction", ..) => Cause::Compaction,
            ("context_edit", ..) => Cause::ContextEdit,
            ("thinking_level_change", ..) => Cause::ThinkingChange,
            ("custom", _, Some(features::Profiles::ENTRY_TYPE)) => Cause::PromptChange,
            ("custom", _, Some(custom)) if features::Prefill::ENTRY_TYPES.contains(&custom) => {
                Cause::ExampleChange
            }
            ("usage", ..) if line.usage_kind.as_deref() == Some("cache_warm") => {
                self.last_used_ms = saved_ms()?;
                return None;
            }
            _ => return None,
        };
        self.event = Some(self.event.map_or(event, |earlier| earlier.min(event)));
        None
    }
}
