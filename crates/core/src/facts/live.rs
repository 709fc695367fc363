//! The facts of a running session: which apply to a request, and their values at that moment.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;

use super::clock::Clock;
use super::contributions::{Evaluations, Registries};
use super::environment::{self, Machine};
use super::expand::{Part, expand, jobs};
use super::item::{Channel, Policy, Settings, Spec};
use super::library::{FILE, Item, Library};
use super::round::Round;
use super::runner::{OnFailure, Runner};
use super::shell::Shell;
use super::{FEATURE, SECTION, markup};
use crate::delivery::{Brief, Key, Lifetime, Origin, Skipped, Text, Timing, Value};
use crate::host::Level;
use crate::notices::Notices;
use crate::store::{Reader, Scope, Workspace};

/// Who the next request is for.
pub struct Audience<'a> {
    pub provider: Option<&'a str>,
    pub active_tools: &'a [String],
    pub at_terminal: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// Only what goes into the system prompt.
    Section,
    Everything,
}

pub struct Facts {
    notices: Arc<Notices>,
    machine: Machine,
    settings: Settings,
    library: Library,
    runner: Runner,
    evaluations: Evaluations,
    round: Round,
    clock: Clock,
}

/// A file's item, or a contribution when `item` is `None`.
struct Candidate<'a> {
    spec: &'a Spec,
    item: Option<&'a Item>,
    policy: Policy,
}

impl Facts {
    pub fn new(
        notices: Arc<Notices>,
        machine: Machine,
        shell: Shell,
        workspace: Workspace,
        cancel: tokio_util::sync::CancellationToken,
    ) -> Self {
        let (settings, library, evaluations, round) = Default::default();
        let (runner, clock) = (Runner::new(shell, workspace, cancel), Clock::new(Timestamp::now()));
        Self { notices, machine, settings, library, runner, evaluations, round, clock }
    }

    pub fn set_shell(&mut self, shell: Shell) {
        self.runner.shell = shell;
    }

    pub fn load(&mut self, reader: &mut Reader, settings: Settings) {
        self.library = if settings.is_enabled() { Library::load(reader) } else { Library::default() };
        // A dry run writes no preset, and a read-only disk takes none.
        if settings.is_enabled() && reader.workspace.path(Scope::Global, FILE).symlink_metadata().is_err() {
            self.library.add_preset();
        }
        self.settings = settings;
        let items = self.library.items.iter();
        let wanted: HashSet<_> =
            items.flat_map(|item| jobs(&item.template, item.spec.policy(&self.settings))).collect();
        self.runner.retain(|job| wanted.contains(job));

        let from_project = || self.library.items.iter().filter(|item| item.scope == Scope::Project);
        let loaded = from_project().next().map(|first| {
            format!("loaded {} project item(s) from {}", from_project().count(), first.at.path.display())
        });
        self.notices.condition(Level::Info, "project items", loaded);
        self.announce_replaced("replaced items", &self.library.overridden);
    }

    pub fn has_commands(&self) -> bool {
        self.library.items.iter().any(Item::has_commands)
    }

    pub fn next_round(&mut self, begins_prompt: bool) {
        self.round = self.round.next(begins_prompt);
        if begins_prompt {
            self.runner.begin_prompt(self.round);
        }
        self.clock.advance(Timestamp::now(), begins_prompt);
    }

    /// Starts the commands that are due, without waiting for any.
    pub fn start_commands(&mut self, audience: &Audience) {
        for item in &self.library.items {
            if item.spec.obstacle(audience.provider, audience.active_tools).is_none() {
                for job in jobs(&item.template, item.spec.policy(&self.settings)) {
                    self.runner.refresh(&job, self.round, announce_failure(&self.notices, item, &job.line));
                }
            }
        }
    }

    /// The user has begun to type a prompt.
    pub fn start_slow_commands(&mut self, audience: &Audience) {
        for item in &self.library.items {
            if item.spec.obstacle(audience.provider, audience.active_tools).is_none() {
                for job in jobs(&item.template, item.spec.policy(&self.settings)) {
                    self.runner.start_ahead(&job, announce_failure(&self.notices, item, &job.line));
                }
            }
        }
    }

    fn announce_replaced(&self, topic: &'static str, keys: &[String]) {
        let text = format!("this project replaces your own fact(s): {}", keys.join(", "));
        self.notices.condition(Level::Warning, topic, (!keys.is_empty()).then_some(text));
    }

    /// Asking twice in one round neither runs nor waits twice.
    pub async fn gather(&mut self, need: Need, audience: &Audience<'_>, registries: &Registries) -> Brief {
        let mut brief = Brief::default();
        if !self.settings.is_enabled() {
            return brief;
        }
        self.start_commands(audience);
        let contributed = registries.specs(&self.notices);
        self.evaluations.retain(&contributed);

        let from_project = self.library.items.iter().filter(|item| item.scope == Scope::Project);
        let is_built_in =
            |spec: &Spec| spec.channel == Channel::Section && environment::TAGS.contains(&spec.id.as_str());
        let replaces = |spec: &&Spec| {
            is_built_in(spec)
                || contributed.iter().any(|other| (other.channel, &other.id) == (spec.channel, &spec.id))
        };
        let replaced: Vec<_> = from_project.map(|item| &item.spec).filter(replaces).map(Spec::key).collect();
        self.announce_replaced("replaced contributions", &replaced);
        let mut candidates = candidates(&self.library, &contributed, &self.settings);
        candidates.retain(|candidate| {
            let obstacle = candidate.spec.obstacle(audience.provider, audience.active_tools);
            brief.skipped.extend(obstacle.clone().map(|obstacle| candidate.skipped(obstacle)));
            let is_frozen = candidate.spec.channel == Channel::Section && candidate.policy.saved;
            obstacle.is_none() && (need == Need::Everything || is_frozen)
        });
        let callbacks = candidates.iter().filter(|candidate| candidate.item.is_none());
        let callbacks: Vec<_> =
            callbacks.map(|candidate| (candidate.spec, candidate.policy.refresh)).collect();
        self.evaluations.refresh(&callbacks, self.round, &self.notices).await;
        for (item, policy) in
            candidates.iter().filter_map(|candidate| Some((candidate.item?, candidate.policy)))
        {
            for job in jobs(&item.template, policy) {
                let began = std::time::Instant::now();
                self.runner.settle(&job, self.round, audience.at_terminal).await;
                let ran_ms = self.runner.took(&job).map(|took| took.as_secs_f64() * 1e3);
                brief.timings.push(Timing {
                    // In RPC mode the timings go into the session file.
                    name: if policy.saved { job.line } else { item.spec.id.clone() },
                    is_command: true,
                    added_ms: began.elapsed().as_secs_f64() * 1e3,
                    ran_ms,
                });
            }
        }

        brief.texts.extend(self.built_in(&candidates, audience));
        let mut keys = HashSet::new();
        let mut warnings = Vec::new();
        for candidate in &candidates {
            let key = candidate.unique_key(&mut keys);
            let Some(item) = candidate.item else {
                match self.evaluations.value(candidate.spec) {
                    Ok(value) => {
                        let value = Value::new(markup::plain_element(&key.tag, &value));
                        brief.texts.push(candidate.text(key, Some(value)));
                    }
                    Err(reason) => brief.skipped.push(candidate.skipped(reason)),
                }
                continue;
            };
            let refresh = candidate.policy.refresh;
            let expansion = expand(
                &item.template,
                candidate.policy,
                &self.runner,
                self.clock.shown(refresh),
                self.clock.minute(refresh),
            );
            let has_value = markup::has_own_words(&expansion.shown)
                || !expansion.shown.iter().any(|part| matches!(part, Part::Pending));
            let value = Value::with_essence(
                markup::element(&key.tag, &expansion.shown),
                &markup::element(&key.tag, &expansion.at_minute),
            );
            if expansion.is_behind {
                warnings.push(candidate.behind(&key.tag, self.round.prompt));
            }
            brief.texts.push(candidate.text(key, has_value.then_some(value)));
        }
        brief.texts.extend(warnings);
        brief.skipped.extend(self.library.unapproved.iter().map(|item| Skipped {
            name: item.spec.id.clone(),
            origin: Origin {
                feature: FEATURE,
                source: item.at.to_string(),
                reason: "it is not approved".into(),
            },
        }));
        brief
    }

    /// A section item named like a built-in field takes its place.
    fn built_in(&self, candidates: &[Candidate], audience: &Audience) -> impl Iterator<Item = Text> {
        let replaced =
            |tag| candidates.iter().any(|c| c.spec.channel == Channel::Section && c.spec.id == tag);
        let fields = environment::fields(
            &self.machine,
            &self.runner.shell,
            audience.active_tools,
            &self.settings.omit,
        );
        fields.filter(move |(tag, _)| !replaced(*tag)).map(|(tag, value)| Text {
            key: Key { section: Some(SECTION.to_owned()), tag: tag.to_owned() },
            value: Some(Value::new(markup::plain_element(tag, &value))),
            lifetime: Lifetime::Standing,
            origin: Origin { feature: FEATURE, source: "built in".into(), reason: "always".into() },
        })
    }

    pub async fn drained(&self) {
        self.runner.drained().await;
    }
}

/// In reading order. A file's item wins over a contribution with the same channel and id.
fn candidates<'a>(library: &'a Library, contributed: &'a [Spec], settings: &Settings) -> Vec<Candidate<'a>> {
    let from_files = library.items.iter().map(|item| (&item.spec, Some(item)));
    let mut taken = HashSet::new();
    let mut all: Vec<_> = (from_files.chain(contributed.iter().map(|spec| (spec, None))))
        .filter(|(spec, _)| taken.insert((spec.channel, &spec.id)))
        .map(|(spec, item)| Candidate { spec, item, policy: spec.policy(settings) })
        .collect();
    let alphabet =
        |spec: &'a Spec| spec.id.chars().flat_map(char::to_lowercase).map(|c| (c.is_alphanumeric(), c));
    all.sort_by(|Candidate { spec: a, .. }, Candidate { spec: b, .. }| {
        ((a.channel == Channel::Trailing).cmp(&(b.channel == Channel::Trailing)))
            .then(a.priority().total_cmp(&b.priority()))
            .then_with(|| alphabet(a).cmp(alphabet(b)))
            .then_with(|| b.id.cmp(&a.id))
    });
    all
}

impl Candidate<'_> {
    /// Two ids can normalise to one tag, and the model would take the second for an update of the first.
    fn unique_key(&self, taken: &mut HashSet<Key>) -> Key {
        let section = (self.spec.channel == Channel::Section).then(|| SECTION.to_owned());
        let base = markup::tag(&self.spec.id, self.spec.channel);
        let mut key = Key { section, tag: base.clone() };
        for number in 2.. {
            if taken.insert(key.clone()) {
                break;
            }
            key.tag = format!("{base}-{number}");
        }
        key
    }

    fn origin(&self, reason: String) -> Origin {
        let source = self.item.map_or_else(|| "an extension".to_owned(), |item| item.at.to_string());
        Origin { feature: FEATURE, source, reason }
    }

    /// Tells the model, once for each prompt, that its value is not current.
    fn behind(&self, tag: &str, prompt: u64) -> Text {
        let key = Key { section: None, tag: format!("{tag}:pending") };
        let markup = markup::plain_element(&key.tag, &markup::behind(tag));
        let value = Value::with_essence(markup, &format!("{prompt}"));
        let lifetime = if self.policy.saved { Lifetime::Instruction } else { Lifetime::Unsaved };
        Text {
            key,
            value: Some(value),
            lifetime,
            origin: self.origin("its command is still running".to_owned()),
        }
    }

    fn skipped(&self, reason: String) -> Skipped {
        Skipped { name: self.spec.id.clone(), origin: self.origin(reason) }
    }

    fn text(&self, key: Key, value: Option<Value>) -> Text {
        let lifetime = match (self.policy.saved, self.spec.channel) {
            (false, _) => Lifetime::Unsaved,
            (true, Channel::Trailing) => Lifetime::Recent,
            (true, Channel::Section) => Lifetime::Standing,
        };
        let reason = match (&self.spec.providers[..], &self.spec.active_tools[..]) {
            ([], []) => "always",
            (_, []) => "its provider is active",
            ([], _) => "its tools are active",
            _ => "its provider and tools are active",
        };
        Text { key, value, lifetime, origin: self.origin(reason.to_owned()) }
    }
}

fn announce_failure(notices: &Arc<Notices>, item: &Item, line: &str) -> OnFailure {
    let notices = Arc::clone(notices);
    let subject = format!("\"{}\" ({}) could not be read: `{line}`", item.spec.id, item.at);
    Box::new(move |failure, pause| match pause {
        None => notices.once(Level::Warning, &subject, format_args!("{subject} {failure}")),
        Some(pause) => {
            let text = format!("{subject} keeps timing out, and backs off for {} s or more", pause.as_secs());
            notices.once(Level::Warning, &format!("{subject} pause"), text);
        }
    })
}
