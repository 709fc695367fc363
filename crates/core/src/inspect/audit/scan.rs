//! Reads one session file line by line, skipping over message text without keeping it.

use std::borrow::Cow;
use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::inspect::miss::{CACHE_LIFE_MS, Expectation, Miss};
use crate::side_call::Usage;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    id: Option<&'a str>,
    parent_id: Option<&'a str>,
    timestamp: Option<&'a str>,
    #[serde(borrow)]
    custom_type: Option<Cow<'a, str>>,
    #[serde(rename = "kind")]
    usage_kind: Option<&'a str>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    role: &'a str,
    #[serde(borrow)]
    provider: Option<Cow<'a, str>>,
    #[serde(borrow)]
    model: Option<Cow<'a, str>>,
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
    while reader.read_until(b'\n', &mut bytes)? > 0 {
        progress.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        match serde_json::from_slice::<Line>(text) {
            Ok(line) if line.kind == "session" => scan.is_session = true,
            Ok(line) => {
                // Version 1 has no ids. The child of a damaged line most likely follows it too.
                let parent = line
                    .parent_id
                    .map(|id| branches.get(&FxBuildHasher.hash_one(id)).copied().unwrap_or(previous));
                previous = parent.unwrap_or(if line.id.is_some() { Branch::default() } else { previous });
                scan.requests.extend(previous.follow(&line));
                branches.extend(line.id.map(|id| (FxBuildHasher.hash_one(id), previous)));
            }
            Err(_) => scan.damaged_lines += usize::from(!text.is_empty()),
        }
        bytes.clear();
    }
    Ok(scan)
}

impl Branch {
    fn follow(&mut self, line: &Line) -> Option<Request> {
        let saved_ms = || {
            line.timestamp
                .and_then(|text| text.parse::<jiff::Timestamp>().ok())
                .map(jiff::Timestamp::as_millisecond)
        };
        let event = match (&*line.kind, &line.message, line.custom_type.as_deref()) {
            ("message", Some(message @ Message { role: "assistant", usage: Some(usage), .. }), _)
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
                        line.id,
                        line.timestamp,
                        began_ms,
                        usage.prompt_tokens().to_bits(),
                    )),
                    prompt_tokens: usage.prompt_tokens(),
                    read_tokens: usage.cache_read,
                    dollars: usage.cost.total,
                    miss: self.expectation.observe(usage).map(|miss| (cause, miss)),
                });
            }
            ("message", Some(Message { role: "system", tools_added: None, tools_removed: None, .. }), _) => {
                Cause::PromptChange
            }
            ("message", Some(Message { role: "system", .. }), _) => Cause::ToolChange,
            ("compaction", ..) => Cause::Compaction,
            ("context_edit", ..) => Cause::ContextEdit,
            ("thinking_level_change", ..) => Cause::ThinkingChange,
            ("custom", _, Some(crate::profiles::ENTRY_TYPE)) => Cause::PromptChange,
            ("custom", _, Some(custom)) if crate::prefill::ENTRY_TYPES.contains(&custom) => {
                Cause::ExampleChange
            }
            ("usage", ..) if line.usage_kind == Some("cache_warm") => {
                self.last_used_ms = saved_ms()?;
                return None;
            }
            _ => return None,
        };
        self.event = Some(self.event.map_or(event, |earlier| earlier.min(event)));
        None
    }
}
