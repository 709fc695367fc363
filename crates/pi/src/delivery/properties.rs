//! Seeded sequences of value changes and session events, judged only by what the model would read.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::outline::{Role, Stamp};
use super::*;
use base::brief::{Body, Brief, Key, Lifetime, Origin, Text, Value};
use base::model::Model;
use base::ports::Entry;
use base::testing::Scratch;
use engine::planner::SHARE_TOKENS;

/// What each key is, by its number. The standing ones belong to a prompt section.
const LIFETIMES: [Lifetime; KEYS] = [
    Lifetime::Standing,
    Lifetime::Standing,
    Lifetime::Recent,
    Lifetime::Recent,
    Lifetime::Recent,
    Lifetime::Note,
    Lifetime::Unsaved,
    Lifetime::Recent,
];
const KEYS: usize = 8;
/// Two copies of its value are over one value's share of the conversation.
const LARGE: usize = 4;
const NOTE: usize = 5;
const UNSAVED: usize = 6;
/// Only the first of its many lines ever changes.
const MANY_LINES: usize = 7;
/// Stands for [`RECENT_TOKENS`], in messages.
const RECENT_MESSAGES: usize = 12;

#[derive(Debug, Clone)]
enum Event {
    Set(usize, Option<u8>),
    Prompt { same_millisecond: bool },
    ToolResults(usize),
    Retry,
    Resume,
    Compact { keep: usize },
    Move { to: usize },
    LoseTexts,
    ReplacePrompt(bool),
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let event = prop_oneof![
        8 => (0..KEYS, prop::option::weighted(0.8, 0..3u8)).prop_map(|(key, value)| Event::Set(key, value)),
        5 => any::<bool>().prop_map(|same_millisecond| Event::Prompt { same_millisecond }),
        5 => (1..4usize).prop_map(Event::ToolResults),
        2 => Just(Event::Retry),
        2 => Just(Event::Resume),
        1 => (0..8usize).prop_map(|keep| Event::Compact { keep }),
        1 => (0..60usize).prop_map(|to| Event::Move { to }),
        1 => Just(Event::LoseTexts),
        1 => any::<bool>().prop_map(Event::ReplacePrompt),
    ];
    prop::collection::vec(event, 0..60)
}

enum OnBranch {
    Message(Stamp),
    Entry(Entry),
    Compaction { first_kept: usize },
}

struct World {
    scratch: Scratch,
    delivery: Delivery,
    branch: Vec<OnBranch>,
    values: [Option<u8>; KEYS],
    now: i64,
    prompt_replaced: bool,
    /// The last request, while the next one has to extend it.
    previous: Option<Vec<String>>,
    /// The unsaved end of the last request.
    tail: Option<String>,
    /// The large value at the last request, if nothing has been reopened since.
    last_large: Option<u8>,
}

impl World {
    fn new() -> Self {
        let scratch = Scratch::new(&[]);
        let delivery = Delivery::new(&scratch.context(), Storage::File, &[]);
        let values = [Some(0); KEYS];
        Self {
            scratch,
            delivery,
            branch: vec![],
            values,
            now: 0,
            prompt_replaced: false,
            previous: None,
            tail: None,
            last_large: None,
        }
    }

    fn apply(&mut self, event: Event) {
        match event {
            Event::Set(key, value) => self.values[key] = value,
            Event::Prompt { same_millisecond } => {
                if !self.delivery.is_frozen() {
                    self.delivery.freeze(&Brief { texts: self.texts(), ..Brief::default() });
                }
                self.now += i64::from(!same_millisecond);
                self.send(Role::User, 1);
            }
            Event::ToolResults(count) if self.delivery.is_frozen() => self.send(Role::ToolResult, count),
            Event::Retry if self.previous.is_some() => {
                let failed = self.branch.pop();
                assert_eq!(
                    Some(self.request(Vec::new())),
                    self.previous,
                    "a retry differs from its first attempt"
                );
                self.branch.extend(failed);
            }
            Event::ToolResults(_) | Event::Retry => {}
            Event::Resume => self.reopen(),
            Event::Compact { keep } => {
                self.branch.push(OnBranch::Compaction { first_kept: self.branch.len().saturating_sub(keep) });
                (self.previous, self.now) = (None, self.now + 1);
            }
            Event::Move { to } => {
                self.branch.truncate(to);
                (self.previous, self.now) = (None, self.now + 1);
                self.reopen();
            }
            Event::LoseTexts => {
                let _ = std::fs::remove_dir_all(self.scratch.context().workspace.state_path("ledger"));
                self.previous = None;
                self.reopen();
            }
            Event::ReplacePrompt(replaced) => (self.prompt_replaced, self.previous) = (replaced, None),
        }
    }

    fn reopen(&mut self) {
        let entry =
            |item: &OnBranch| if let OnBranch::Entry(entry) = item { Some(entry.clone()) } else { None };
        let entries: Vec<_> = self.branch.iter().filter_map(entry).collect();
        self.delivery = Delivery::new(&self.scratch.context(), Storage::File, &entries);
        self.last_large = None;
    }

    fn texts(&self) -> Vec<Text> {
        let mut texts = Vec::new();
        for (index, value) in self.current() {
            let lifetime = LIFETIMES[index];
            let section = (lifetime == Lifetime::Standing).then(|| "facts".to_owned());
            texts.push(Text {
                key: Key { section, tag: format!("k{index}") },
                value: Some(value_of(index, value)),
                lifetime,
                origin: Origin::built_in("test", ""),
            });
        }
        texts
    }

    fn current(&self) -> BTreeMap<usize, u8> {
        self.values.iter().enumerate().filter_map(|(key, value)| Some((key, (*value)?))).collect()
    }

    fn store_entries(&mut self) {
        self.branch.extend(self.scratch.host.entries.lock().drain(..).map(OnBranch::Entry));
    }

    fn send(&mut self, role: Role, count: usize) {
        self.store_entries();
        let unsent = vec![Stamp(role, self.now); count];
        self.branch.extend(unsent.iter().copied().map(OnBranch::Message));
        let request = self.request(unsent);
        self.branch.push(OnBranch::Message(Stamp(Role::Assistant, self.now)));

        let mut expected = self.current();
        let unsaved: BTreeMap<_, _> = expected.remove_entry(&UNSAVED).into_iter().collect();
        assert_eq!(belief(self.tail.as_slice()), unsaved);

        let believed = belief(&request);
        let has_settled = role == Role::User && self.last_large == self.values[LARGE];
        if !has_settled && !believed.contains_key(&LARGE) {
            // It may be held back, as long as the model does not take an old one for current.
            expected.remove(&LARGE);
        }
        self.last_large = self.values[LARGE];
        assert_eq!(believed, expected, "{request:#?}");

        let recent = belief(&request[request.len().saturating_sub(RECENT_MESSAGES)..]);
        for key in expected.keys().filter(|key| LIFETIMES[**key] == Lifetime::Recent) {
            assert!(recent.contains_key(key), "{key} has fallen behind: {request:#?}");
        }
        assert_eq!(self.delivery.notes().len(), usize::from(expected.contains_key(&NOTE)));
        if let Some(previous) = self.previous.replace(request.clone()) {
            assert!(request.starts_with(&previous), "{previous:#?} {request:#?}");
        }
    }

    /// The system prompt, then each message with its records.
    fn request(&mut self, unsent: Vec<Stamp>) -> Vec<String> {
        let first_kept = |item: &OnBranch| {
            if let OnBranch::Compaction { first_kept } = item { Some(*first_kept) } else { None }
        };
        let message = |item: &OnBranch| if let OnBranch::Message(stamp) = item { Some(*stamp) } else { None };
        let from = self.branch.iter().rev().find_map(first_kept).unwrap_or(0);
        let messages: Vec<_> = self.branch[from..].iter().filter_map(message).collect();
        let outline = Outline {
            recent_from: messages.len().saturating_sub(RECENT_MESSAGES),
            messages,
            unsent,
            tokens: Vec::new(),
        };

        let sections: BTreeMap<_, _> =
            self.delivery.begin_run(None, &SystemPrompt::default()).sections.into_iter().collect();
        let prompt = SystemPrompt {
            forced: self.prompt_replaced.then(|| "another prompt".into()),
            sections,
            custom: None,
        };
        let brief = Brief { texts: self.texts(), ..Brief::default() };
        let plan = self.delivery.prepare(brief, &outline, &prompt, &Model::default());
        futures_util::FutureExt::now_or_never(self.delivery.write_texts()).unwrap();
        self.store_entries();
        self.tail = plan.tail.map(|(_, text)| text);

        let mut request: Vec<_> = outline.messages.iter().map(|stamp| format!("{stamp:?}")).collect();
        for (index, text, _) in plan.records {
            request[index] += &format!("\n{text}");
        }
        request.insert(
            0,
            prompt.forced.unwrap_or_else(|| prompt.sections.into_values().collect::<Vec<_>>().join("\n")),
        );
        request
    }
}

fn value_of(key: usize, number: u8) -> Value {
    let text = match key {
        LARGE => format!("{number}{}", " ".repeat(SHARE_TOKENS * 3)),
        MANY_LINES => format!("{number}{}", "\nthis line stays".repeat(20)),
        _ => number.to_string(),
    };
    let value = Value::new(format!("  <k{key}>{text}</k{key}>"));
    let body = Body { text, is_known: true, ..Body::default() };
    Value { body: (key != NOTE).then_some(body), ..value }
}

/// Reads a request as the model is told to: the latest word on each tag wins.
fn belief(request: &[String]) -> BTreeMap<usize, u8> {
    let digit = |text: &str| text[..1].parse::<u8>().unwrap();
    let mut belief = BTreeMap::new();
    let mut lines = request.iter().flat_map(|message| message.lines());
    while let Some(line) = lines.next() {
        let Some(rest) = line.strip_prefix("  <k").or(line.strip_prefix("The k")) else { continue };
        let key = usize::from(digit(rest));
        let value = rest.split_once('>').or(rest.split_once("is now: "));
        if let Some((_, value)) = value.filter(|(_, value)| *value != "unknown") {
            belief.insert(key, digit(value));
        } else if rest.ends_with("in these lines only.") {
            let old = digit(lines.next().unwrap().strip_prefix("Was: ").unwrap());
            let new = digit(lines.next().unwrap().strip_prefix("Is now: ").unwrap());
            // Changed lines tell nothing without the value that they change.
            if belief.remove(&key) == Some(old) {
                belief.insert(key, new);
            }
        } else {
            belief.remove(&key);
        }
    }
    belief
}

proptest! {
    #![proptest_config(base::testing::seeded(400))]

    #[test]
    fn the_model_has_the_current_values_and_each_request_extends_the_last(events in events()) {
        let mut world = World::new();
        for event in events {
            world.apply(event);
        }
    }
}
