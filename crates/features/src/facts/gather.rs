//! Which facts apply to a request, and their values at that moment.

use std::time::Instant;

use base::brief::{Brief, Key, Lifetime, Need, Origin, Skipped, Text, Timing};
use base::ports::Level;
use base::{Context, Memory};
use jiff::tz::TimeZone;

use super::candidate::{Candidate, candidates, unique_keys};
use super::expand::{Part, expand};
use super::item::{Channel, Defaults, Refresh, Spec};
use super::library::{Item, Items};
use super::names::{NAME, SECTION};
use super::runner::Runner;
use super::state::State;
use super::{contributions, environment, markup};

pub struct Gathering<'a> {
    pub items: &'a Items,
    pub defaults: &'a Defaults,
    pub zone: &'a TimeZone,
    pub memory: &'a Memory<State>,
    pub context: &'a Context,
}

impl Gathering<'_> {
    /// Asking twice in one round neither runs nor waits twice.
    pub async fn run(&self, need: Need<'_>) -> Brief {
        let mut brief = Brief::default();
        let mut jobs = self.items.items.iter().flat_map(|item| item.jobs(self.defaults));
        if jobs.any(|job| job.policy.refresh == Refresh::Request) {
            // Starting many programs would take the cores from the loop.
            base::event_loop::leave().await;
        }
        self.runner().start_due(self.items, self.defaults);
        let contributed = contributions::specs(self.context);
        self.announce_replaced_contributions(&contributed);

        let mut wanted = Vec::new();
        for candidate in candidates(self.items, &contributed, self.defaults) {
            if let Some(obstacle) = candidate.spec.obstacle(self.defaults, self.context) {
                brief.skipped.push(candidate.skipped(&obstacle));
            } else if matches!(need, Need::Request { .. }) || candidate.goes_in_system_prompt() {
                wanted.push(candidate);
            }
        }
        self.evaluate(&wanted, &contributed).await;
        for item in wanted.iter().filter_map(|candidate| candidate.item) {
            self.settle(item, &mut brief.timings).await;
        }

        brief.texts = self.built_in(&wanted);
        self.memory.read(|state| {
            for candidate in &mut wanted {
                let jobs = candidate.item.into_iter().flat_map(|item| item.jobs(self.defaults));
                candidate.changes_seen = jobs.filter_map(|job| state.runs.get(&job)?.changes_seen()).sum();
            }
            add_values(&wanted, state, self.zone, &mut brief);
        });
        for item in &self.items.unapproved {
            let origin = Origin::new(NAME, &item.at, "it is not approved").titled(&item.spec.id);
            brief.skipped.push(Skipped { name: item.spec.id.clone(), origin });
        }
        brief
    }

    fn runner(&self) -> Runner<'_> {
        Runner { memory: self.memory, context: self.context }
    }

    async fn evaluate(&self, wanted: &[Candidate<'_>], registered: &[Spec]) {
        let due: Vec<&Spec> = self.memory.update(|state| {
            state.evaluations.retain(registered);
            let callbacks = wanted.iter().filter(|candidate| candidate.item.is_none());
            let due =
                callbacks.filter(|it| state.evaluations.is_due(it.spec, it.policy.refresh, state.round));
            due.map(|candidate| candidate.spec).collect()
        });
        if due.is_empty() {
            return;
        }
        let handles = due.iter().map(|spec| spec.content.clone()).collect();
        let results = self.context.conversation.evaluate(handles).await.unwrap_or_default();
        for (spec, result) in due.into_iter().zip(results) {
            if let Some(error) = &result.error {
                let text = format!("contribution \"{}\" threw and is skipped: {error}", spec.id);
                self.context.notices.once(Level::Warning, &format!("threw {}", spec.key()), text);
            }
            self.memory.update(|state| state.evaluations.record(spec, result, state.round));
        }
    }

    async fn settle(&self, item: &Item, timings: &mut Vec<Timing>) {
        for job in item.jobs(self.defaults) {
            let began = Instant::now();
            self.runner().settle(&job).await;
            let took = self.memory.read(|state| state.runs.get(&job)?.took);
            timings.push(Timing {
                // The timings may be stored with the session.
                name: if job.policy.saved { job.line } else { item.spec.id.clone() },
                is_command: true,
                added_ms: began.elapsed().as_secs_f64() * 1e3,
                ran_ms: took.map(|took| took.as_secs_f64() * 1e3),
            });
        }
    }

    /// A section item named like a built-in field takes its place.
    fn built_in(&self, wanted: &[Candidate]) -> Vec<Text> {
        let mut texts = Vec::new();
        for field in environment::FIELDS.into_iter().filter(|field| !self.defaults.omit.contains(field)) {
            let tag = field.tag();
            if !wanted
                .iter()
                .any(|candidate| candidate.spec.channel == Channel::Section && candidate.spec.id == tag)
            {
                texts.push(Text {
                    key: Key::in_section(SECTION, tag),
                    value: Some(markup::plain_value(tag, field.value(&self.context.agent))),
                    lifetime: Lifetime::Standing,
                    origin: Origin { is_private: true, ..Origin::built_in(NAME, "always") },
                });
            }
        }
        texts
    }

    fn announce_replaced_contributions(&self, contributed: &[Spec]) {
        let mut replaced = Vec::new();
        for Item { spec, .. } in self.items.of_project() {
            let is_field = environment::FIELDS.iter().any(|field| field.tag() == spec.id);
            let is_contributed =
                contributed.iter().any(|other| other.channel == spec.channel && other.id == spec.id);
            if is_contributed || (is_field && spec.channel == Channel::Section) {
                replaced.push(spec.key());
            }
        }
        announce_replaced(self.context, "replaced contributions", &replaced);
    }
}

fn add_values(wanted: &[Candidate], state: &State, zone: &TimeZone, brief: &mut Brief) {
    let mut warnings = Vec::new();
    for (candidate, key) in wanted.iter().zip(unique_keys(wanted)) {
        let Some(item) = candidate.item else {
            match state.evaluations.value(candidate.spec) {
                Ok(value) => {
                    let value = markup::plain_value(&key.tag, &value);
                    brief.texts.push(candidate.text(key, Some(value)));
                }
                Err(reason) => brief.skipped.push(candidate.skipped(reason)),
            }
            continue;
        };
        let expansion = expand(item, candidate.policy, state, zone);
        if expansion.is_behind {
            warnings.push(candidate.behind(&key.tag, state.round.prompt));
        }
        let is_pending = expansion.shown.iter().any(|part| matches!(part, Part::Pending));
        let mut value = None;
        if !is_pending || markup::has_own_words(&expansion.shown) {
            value = Some(markup::value(&key.tag, &item.spec.content, &expansion));
        }
        brief.texts.push(candidate.text(key, value));
    }
    brief.texts.extend(warnings);
}

pub fn announce_replaced(context: &Context, topic: &str, keys: &[String]) {
    let text =
        (!keys.is_empty()).then(|| format!("this project replaces facts of your own: {}", keys.join(", ")));
    context.notices.condition(Level::Warning, topic, text);
}
