//! Which of the rules that apply fit into `rules.budget`.

use base::Context;
use base::brief::{Brief, Key, Origin, Skipped};
use base::ports::Level;
use base::text::estimate_tokens;

use super::library::RuleSet;
use super::rule::{Mode, Rule};
use super::state::{Firing, State};
use super::{NAME, markup};

const ALWAYS_ON: &str = "always on";

pub struct Budget<'a> {
    pub set: &'a RuleSet,
    pub limit: usize,
    pub state: &'a mut State,
    pub context: &'a Context,
}

impl<'a> Budget<'a> {
    /// Returns whether the rule is due: the model lacks it, and it fits.
    pub fn fire(&mut self, rule: &Rule, reason: &str) -> bool {
        if self.state.held.contains(&rule.name) {
            return false;
        }
        let is_due = self.state.due.contains(&rule.name) || self.admit(&rule.name, &rule.body);
        if is_due {
            self.state.due.insert(rule.name.clone());
        }
        let firing = Firing { reason: reason.to_owned(), is_over_budget: !is_due };
        self.state.fired.insert(rule.name.clone(), firing);
        is_due
    }

    /// The rules for a request that already holds these notes.
    pub fn fill(&mut self, held_notes: &[Key]) -> Brief {
        let mut brief = Brief { expects_texts: !self.set.rules.is_empty(), ..Brief::default() };
        self.state.held.clear();
        self.state.used_tokens = 0;
        let held = held_notes.iter().filter_map(|key| self.set.with_tag(&key.tag));
        for rule in held.filter(|rule| rule.mode == Mode::Triggered && rule.fits(self.context.model.as_ref()))
        {
            self.state.used_tokens += estimate_tokens(&rule.body);
            self.include(rule, &mut brief);
        }

        // Always-on rules first: once in the system prompt, dropping one would free nothing.
        let mut wanted: Vec<&Rule> = self.of_mode(Mode::Always).collect();
        let due = &std::mem::take(&mut self.state.due) | &self.state.prompted;
        if !due.is_empty() {
            let is_new = |rule: &&Rule| due.contains(&rule.name) && !self.state.held.contains(&rule.name);
            wanted.extend(self.of_mode(Mode::Triggered).filter(is_new));
        }
        for rule in wanted {
            if self.admit(&rule.name, &rule.body) {
                self.include(rule, &mut brief);
            }
        }
        self.add_index(&mut brief);
        brief.texts.sort_by_key(|text| text.key.section.is_none());

        for (name, firing) in &self.state.fired {
            if firing.is_over_budget && !self.state.held.contains(name) {
                let origin = Origin::new(NAME, "", "it does not fit rules.budget");
                brief.skipped.push(Skipped { name: name.clone(), origin });
            }
        }
        brief
    }

    fn of_mode(&self, mode: Mode) -> impl Iterator<Item = &'a Rule> + use<'a> {
        let model = self.context.model.as_ref();
        self.set.rules.iter().filter(move |rule| rule.mode == mode && rule.fits(model))
    }

    fn include(&mut self, rule: &Rule, brief: &mut Brief) {
        let reason = match self.state.fired.get(&rule.name) {
            _ if rule.mode == Mode::Always => ALWAYS_ON,
            Some(firing) => &firing.reason,
            None => "it fired earlier",
        };
        brief.texts.push(markup::text(rule, reason.to_owned()));
        self.state.held.insert(rule.name.clone());
    }

    /// The list of the rules that the model reads when it sees fit.
    fn add_index(&mut self, brief: &mut Brief) {
        let mut lines = Vec::new();
        for rule in self.of_mode(Mode::OnDemand) {
            let line = markup::index_line(rule);
            if self.admit(&rule.name, &line) {
                lines.push(line);
            }
        }
        if !lines.is_empty() {
            brief.texts.push(markup::index(&lines));
        }
    }

    fn admit(&mut self, name: &str, text: &str) -> bool {
        let tokens = estimate_tokens(text);
        if self.state.used_tokens + tokens <= self.limit {
            self.state.used_tokens += tokens;
            return true;
        }
        let never_fired = Firing { reason: ALWAYS_ON.into(), is_over_budget: true };
        self.state.fired.entry(name.to_owned()).or_insert(never_fired).is_over_budget = true;
        let text =
            format!("the rule {name} (~{tokens} tokens) is left out: rules.budget is {} tokens", self.limit);
        self.context.notices.once(Level::Warning, &format!("budget {name}"), text);
        false
    }
}
