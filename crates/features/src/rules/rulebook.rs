//! All the rules that are in force: those of the layers, and of each nested folder that has been touched.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::action::Action;
use base::event::Prompt;
use base::files::Reader;
use base::pack::{Pack, Packer, Spot};
use base::{Context, Memory};
use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::entries;
use super::hits::{Hit, Hits};
use super::load::Loaded;
use super::nested::Nested;
use super::options::Options;
use super::pinned::PinnedRules;
use super::prompt_paths::{ANY_FILE, named_files};
use super::rule::Rule;
use super::set::{RuleSet, TextKind};
use super::state::State;

pub struct Rulebook {
    pub options: Options,
    pub layers: Arc<RuleSet>,
    pub loaded: Loaded,
    pub nested: Nested,

    pinned: PinnedRules,
}

#[derive(Serialize, Deserialize)]
struct Packed {
    options: Options,
    layers: Spot,
    loaded: Spot,
    nested: Spot,
}

impl Rulebook {
    pub fn load(reader: &mut Reader, options: Options) -> Self {
        let mut loaded = Loaded::layers(reader, &options);
        let layers = Arc::new(RuleSet::new(loaded.take_rules()));
        Self { layers, loaded, options, nested: Nested::default(), pinned: PinnedRules::default() }
    }

    pub fn pack(&self, packer: &mut Packer) -> Option<Spot> {
        let packed = Packed {
            options: self.options.clone(),
            layers: self.layers.pack(packer)?,
            loaded: packer.put(&self.loaded)?,
            nested: self.nested.pack(packer)?,
        };
        packer.put(&packed)
    }

    pub fn unpack(pack: &Pack, spot: Spot) -> Option<Self> {
        let Packed { options, layers, loaded, nested } = pack.get(spot)?;
        Some(Self {
            options,
            layers: Arc::new(RuleSet::unpack(pack, layers)?),
            loaded: pack.get(loaded)?,
            nested: Nested::unpack(pack, nested)?,
            pinned: PinnedRules::default(),
        })
    }

    pub fn pinned(&self, memory: &Memory<State>, context: &Context) -> Option<Arc<RuleSet>> {
        let pinned = memory.read(|state| state.lasting.pinned.clone());
        (!pinned.is_empty()).then(|| self.pinned.get(pinned, context))
    }

    /// Of two rules with one name, that of the earlier set counts.
    pub fn sets(&self, memory: &Memory<State>, context: &Context) -> Vec<Arc<RuleSet>> {
        let mut sets = Vec::from_iter(self.pinned(memory, context));
        sets.push(Arc::clone(&self.layers));
        for folder in memory.read(|state| state.folders.clone()) {
            sets.extend(self.nested.get(
                &context.workspace.project.root.join(folder),
                &self.options,
                context,
            ));
        }
        sets
    }

    pub fn for_action(&self, action: &Action, memory: &Memory<State>, context: &Context) -> Vec<Hit> {
        // A command that runs in a folder brings that folder's rules into force.
        let in_folders: Vec<_> = action.folders.iter().map(|folder| folder.join(ANY_FILE)).collect();
        self.enter(in_folders.iter().map(PathBuf::as_path), memory, context);
        let mentioned = action.mentions.iter().flat_map(|mentions| mentions.files());
        self.enter(action.files().chain(mentioned), memory, context);
        self.hits(memory, context, |hits, set| hits.of_action(set, action))
    }

    pub fn for_prompt(&self, prompt: Prompt, memory: &Memory<State>, context: &Context) -> Vec<Hit> {
        let files =
            named_files(prompt.own_words, &context.workspace.project, |word| self.layers.names_file(word));
        self.enter(files.iter().map(PathBuf::as_path), memory, context);
        self.hits(memory, context, |hits, set| hits.of_prompt(set, prompt.text, &files))
    }

    pub fn for_text(
        &self,
        kind: TextKind,
        text: &str,
        memory: &Memory<State>,
        context: &Context,
    ) -> Vec<Hit> {
        self.hits(memory, context, |hits, set| hits.of_text(set, kind, text))
    }

    /// With only the rules of the system prompt planned.
    pub fn budget(&self, state: &State, context: &Context) -> Budget<'_> {
        let limit = self.options.budget(context.model.as_ref());
        Budget::new(&self.layers, &self.loaded.sent_by_agent, limit, |rule| is_in_force(rule, state, context))
    }

    /// What a request would carry now.
    pub fn plan<'a>(&'a self, sets: &'a [Arc<RuleSet>], state: &State, context: &Context) -> Budget<'a> {
        let mut budget = self.budget(state, context);
        budget.add_notes(&wanted(sets, state, context), &state.held);
        budget
    }

    fn hits(
        &self,
        memory: &Memory<State>,
        context: &Context,
        find: impl for<'s> Fn(&mut Hits<'s>, &'s RuleSet),
    ) -> Vec<Hit> {
        let sets = self.sets(memory, context);
        let mut hits = Hits::new(&context.workspace.project);
        for set in &sets {
            find(&mut hits, set);
        }
        let counts =
            |rule: &Arc<Rule>| named(&sets, &rule.name).is_some_and(|first| Arc::ptr_eq(first, rule));
        memory
            .read(|state| hits.all.retain(|hit| counts(&hit.rule) && is_in_force(&hit.rule, state, context)));
        hits.all
    }

    /// Finds the nested rules above these files.
    pub fn enter<'a>(
        &self,
        files: impl Iterator<Item = &'a Path>,
        memory: &Memory<State>,
        context: &Context,
    ) {
        let root = &context.workspace.project.root;
        let mut seen = HashSet::new();
        let mut found = BTreeSet::new();
        for file in files {
            for folder in
                file.ancestors().skip(1).take_while(|folder| *folder != root && seen.insert(*folder))
            {
                let Ok(inside) = folder.strip_prefix(root) else { break };
                if self.nested.get(folder, &self.options, context).is_some() {
                    found.insert(inside);
                }
            }
        }
        for folder in found {
            if memory.update(|state| state.folders.insert(folder.to_owned())) {
                entries::add_folder(folder, context);
            }
        }
    }
}

pub fn named<'a>(sets: &'a [Arc<RuleSet>], name: &str) -> Option<&'a Arc<Rule>> {
    sets.iter().find_map(|set| set.named(name))
}

pub fn is_in_force(rule: &Rule, state: &State, context: &Context) -> bool {
    rule.fits(context.model.as_ref()) && !state.switched_off.contains(&rule.name)
}

/// The triggered rules that the conversation holds or that are due, by rank.
pub fn wanted<'a>(sets: &'a [Arc<RuleSet>], state: &State, context: &Context) -> Vec<&'a Arc<Rule>> {
    let with_tag = |tag: &String| {
        let tag = tag.trim_end_matches(":file").trim_end_matches(":also");
        sets.iter().find_map(|set| set.with_tag(tag))
    };
    let due = state.due.union(&state.run.prompted).filter_map(|name| named(sets, name));
    let mut rules: Vec<_> = state.held.iter().filter_map(with_tag).chain(due).collect();
    rules.retain(|rule| rule.is_note() && is_in_force(rule, state, context));
    rules.sort_by(|a, b| {
        a.rank(b).then_with(|| a.home.folder().cmp(&b.home.folder())).then_with(|| a.name.cmp(&b.name))
    });
    rules.dedup_by(|a, b| a.name == b.name);
    rules
}
