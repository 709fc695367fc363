//! Goes through a session's entries, which form a tree, and collects what was paid for.

use std::hash::BuildHasher;

use base::feature::{Declaration, HeadPart};
use rustc_hash::FxBuildHasher;

use super::cause::Cause;
use super::entry::{Entry, Kind, Message, Name, Role};
use super::model::ModelUse;
use super::request::{Extra, HeadChange, Interval, Request};
use crate::delivery::LOST_ENTRY_TYPE;
use crate::usage::Usage;

const WARMING: &str = "cache_warm";

#[derive(Default)]
pub struct Walk<'a> {
    features: &'a [Declaration],
    /// `None` without a header.
    pub folder: Option<String>,
    pub extras: Vec<Extra>,
    pub(super) requests: Vec<Request>,
    pub(super) models: Vec<ModelUse>,
    /// When a fork was made, until its first own entry.
    forked_ms: Option<i64>,
    last_id: Option<Name>,
    /// After the last entry.
    branch: Branch,
    /// After each earlier one. Only a move in the tree looks here.
    earlier: Vec<(Name, Branch)>,
}

/// What an entry inherits from its parent.
#[derive(Clone, Default)]
struct Branch {
    since: Interval,
    thinking: Option<Name>,
    thinking_at_request: Option<Name>,
}

impl<'a> Walk<'a> {
    pub fn new(features: &'a [Declaration]) -> Self {
        Self { features, ..Self::default() }
    }

    /// `bytes` is the length of its line.
    pub fn follow(&mut self, entry: &Entry, bytes: usize) {
        let saved_ms = entry.timestamp.and_then(|time| time.0);
        if entry.kind == Kind::Session {
            self.folder = Some(entry.cwd.clone().unwrap_or_default());
            self.forked_ms = saved_ms.filter(|_| entry.parent_session.is_some());
            self.branch.thinking = entry.thinking_level;
            return;
        }
        self.move_to_parent(entry);
        if self.forked_ms.take_if(|forked_ms| saved_ms >= Some(*forked_ms)).is_some() {
            self.branch.since.has_restart = true;
        }
        let at_ms = saved_ms.unwrap_or(self.branch.since.renewed_ms);
        let since = &mut self.branch.since;
        match entry.kind {
            Kind::Message => {
                if let Some(message) = &entry.message {
                    self.message(entry, message, at_ms, bytes);
                }
            }
            Kind::Usage => {
                let kind = entry.usage_kind.as_deref().unwrap_or("other");
                if kind == WARMING {
                    since.renewed_ms = at_ms;
                    since.warming_dollars += entry.usage.map_or(0.0, |usage| usage.cost.total);
                }
                self.extra(entry, entry.usage, at_ms, if kind == WARMING { "cache warming" } else { kind });
            }
            Kind::Compaction | Kind::BranchSummary => {
                since.has_compaction |= entry.kind == Kind::Compaction;
                self.extra(entry, entry.usage, at_ms, "summaries");
            }
            Kind::ContextEdit => since.has_context_edit = true,
            Kind::CustomMessage => since.has_prompt |= since.tool_results == 0,
            Kind::ThinkingLevelChange => {
                // Pi records a level that is no change only as it opens a session.
                since.has_restart |= self.branch.thinking == entry.thinking_level;
                self.branch.thinking = entry.thinking_level;
            }
            Kind::Custom => self.own_entry(entry.custom_type.as_deref().unwrap_or_default()),
            Kind::Session | Kind::Other => {}
        }
    }

    /// The indices of the requests on the branch that ends with this entry, oldest first.
    pub fn branch_to(&self, leaf_id: &str) -> Vec<usize> {
        let last = self.after(Name::of(leaf_id)).unwrap_or(&self.branch).since.previous;
        let mut indices: Vec<_> =
            std::iter::successors(last, |index| self.requests[*index].since.previous).collect();
        indices.reverse();
        indices
    }

    fn after(&self, id: Name) -> Option<&Branch> {
        self.earlier.iter().rfind(|(earlier, _)| *earlier == id).map(|(_, branch)| branch)
    }

    fn move_to_parent(&mut self, entry: &Entry) {
        // Version 1 has no ids.
        let Some(id) = entry.id else { return };
        let last_id = self.last_id.replace(id);
        if let Some(last_id) = last_id {
            self.earlier.push((last_id, self.branch.clone()));
        }
        match entry.parent_id {
            parent if parent == last_id => {}
            None => self.branch = Branch::default(),
            Some(parent) => {
                // The child of a damaged line most likely follows the line before that.
                if let Some(branch) = self.after(parent) {
                    self.branch = branch.clone();
                }
            }
        }
    }

    fn message(&mut self, entry: &Entry, message: &Message, at_ms: i64, bytes: usize) {
        let since = &mut self.branch.since;
        match (message.role, message.usage) {
            (Role::System, _) => return self.change_head(head_change(message)),
            (Role::Assistant, Some(usage)) if usage.prompt_tokens() > 0.0 => {
                return self.request(entry, message, usage, at_ms);
            }
            (Role::User, _) => since.has_prompt = true,
            (Role::ToolResult, _) => since.tool_results += 1,
            _ => {}
        }
        since.message_bytes += bytes;
        let purpose = if message.role == Role::ToolResult { "tools" } else { "other" };
        self.extra(entry, message.usage, at_ms, purpose);
    }

    fn request(&mut self, entry: &Entry, message: &Message, usage: Usage, at_ms: i64) {
        let index = self.requests.len();
        let began_ms = message.timestamp.map_or(at_ms, |ms| ms as i64);
        let model = self.model_of(message);
        self.models[model].learn(&usage);

        let requests = self.branch.since.requests + 1;
        let next = Interval { previous: Some(index), requests, renewed_ms: began_ms, ..Interval::default() };
        let mut since = std::mem::replace(&mut self.branch.since, next);
        since.has_thinking_change = self.branch.thinking != self.branch.thinking_at_request;
        self.branch.thinking_at_request = self.branch.thinking;
        let identity = FxBuildHasher.hash_one((entry.id, at_ms, began_ms, usage.prompt_tokens().to_bits()));
        self.requests.push(Request { identity, began_ms, usage, model, since });
    }

    fn model_of(&mut self, message: &Message) -> usize {
        let provider = message.provider.as_deref().unwrap_or_default();
        let id = message.response_model.as_deref().or(message.model.as_deref()).unwrap_or_default();
        if let Some(index) = self.models.iter().position(|model| model.id == id && model.provider == provider)
        {
            return index;
        }
        let mut model = ModelUse::new(provider, id);
        model.is_claude = message.api == Some(Name::of("anthropic-messages")) || id.contains("claude");
        self.models.push(model);
        self.models.len() - 1
    }

    fn extra(&mut self, entry: &Entry, usage: Option<Usage>, at_ms: i64, purpose: &str) {
        let Some(dollars) = usage.map(|usage| usage.cost.total).filter(|dollars| *dollars != 0.0) else {
            return;
        };
        let identity = FxBuildHasher.hash_one((entry.id, at_ms, dollars.to_bits()));
        self.extras.push(Extra { identity, at_ms, purpose: purpose.to_owned(), dollars });
    }

    fn own_entry(&mut self, custom_type: &str) {
        self.branch.since.has_lost_records |= custom_type == LOST_ENTRY_TYPE;
        let feature = self.features.iter().find(|feature| feature.entries.contains(&custom_type));
        let Some(part) = feature.and_then(|feature| feature.entries_change) else { return };
        let cause = match part {
            HeadPart::SystemPrompt => Cause::PromptChange,
            HeadPart::Example => Cause::ExampleChange,
        };
        self.change_head(HeadChange { cause, names: "".into() });
    }

    fn change_head(&mut self, change: HeadChange) {
        let known = &mut self.branch.since.head_change;
        if known.as_ref().is_none_or(|known| change.cause <= known.cause) {
            *known = Some(change);
        }
    }
}

fn head_change(message: &Message) -> HeadChange {
    let tools = message.tools_added.iter().chain(&message.tools_removed).flatten();
    let mut names: Vec<_> = tools.map(|tool| tool.name.as_str()).collect();
    let mut cause = Cause::ToolChange;
    if names.is_empty() {
        cause = Cause::PromptChange;
        names.extend(message.sections.iter().flat_map(|sections| sections.keys()).map(String::as_str));
    }
    names.sort_unstable();
    names.dedup();
    HeadChange { cause, names: names.join(", ").into() }
}
