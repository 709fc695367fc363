//! All the rules that are in force: those of the layers, and of each nested folder that has been touched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::action::Action;
use base::event::Prompt;
use base::files::Reader;
use base::{Context, Memory};
use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::load::Loaded;
use super::nested::Nested;
use super::options::Options;
use super::prompt_paths::named_files;
use super::rule::Rule;
use super::set::{Match, RuleSet};
use super::state::State;

pub const FOLDER_ENTRY: &str = "pi-brief.rule-folder";

/// Lets a resumed session find the rules that its notes came from.
#[derive(Serialize, Deserialize)]
pub struct FolderEntry {
    version: base::files::Version<1>,
    pub folder: PathBuf,
}

pub struct Rulebook {
    pub options: Options,
    pub layers: Arc<RuleSet>,
    pub loaded: Loaded,
    pub nested: Nested,
}

impl Rulebook {
    pub fn load(reader: &mut Reader, options: Options) -> Self {
        let mut loaded = Loaded::layers(reader, &options);
        Self {
            layers: Arc::new(RuleSet::new(loaded.take_rules())),
            loaded,
            options,
            nested: Nested::default(),
        }
    }

    /// The layers' first.
    pub fn sets(&self, memory: &Memory<State>, context: &Context) -> Vec<Arc<RuleSet>> {
        let folders = memory.read(|state| state.folders.clone());
        let root = &context.workspace.project.root;
        let nested =
            folders.iter().filter_map(|folder| self.nested.get(&root.join(folder), &self.options, context));
        [Arc::clone(&self.layers)].into_iter().chain(nested).collect()
    }

    pub fn for_action(&self, action: &Action, memory: &Memory<State>, context: &Context) -> Vec<Match> {
        self.enter(action.files(), memory, context);
        let sets = self.sets(memory, context);
        let matches = sets.iter().flat_map(|set| set.for_action(action, &context.workspace.project));
        matches.filter(|found| found.rule.fits(context.model.as_ref())).collect()
    }

    pub fn for_prompt(&self, prompt: Prompt, memory: &Memory<State>, context: &Context) -> Vec<Match> {
        let project = &context.workspace.project;
        let files = named_files(prompt.own_words, project, |word| self.layers.names_file(word));
        let files = || files.iter().map(PathBuf::as_path);
        self.enter(files(), memory, context);
        let sets = self.sets(memory, context);
        let matches = sets.iter().flat_map(|set| set.for_prompt(prompt.text, files(), project));
        matches.filter(|found| found.rule.fits(context.model.as_ref())).collect()
    }

    /// With only the rules of the system prompt planned.
    pub fn budget(&self, context: &Context) -> Budget<'_> {
        let model = context.model.as_ref();
        Budget::new(&self.layers, &self.loaded.sent_by_agent, self.options.budget(model), model)
    }

    /// What a request would carry now.
    pub fn plan<'a>(&'a self, sets: &'a [Arc<RuleSet>], state: &State, context: &Context) -> Budget<'a> {
        let mut budget = self.budget(context);
        budget.add_notes(&wanted(sets, state, context), &state.held);
        budget
    }

    fn enter<'a>(&self, files: impl Iterator<Item = &'a Path>, memory: &Memory<State>, context: &Context) {
        let root = &context.workspace.project.root;
        let folders: BTreeSet<&Path> = files.flat_map(|file| file.ancestors().skip(1)).collect();
        for folder in folders {
            let Ok(inside) = folder.strip_prefix(root) else { continue };
            if self.nested.get(folder, &self.options, context).is_some()
                && memory.update(|state| state.folders.insert(inside.to_owned()))
            {
                let entry = FolderEntry { version: base::files::Version, folder: inside.to_owned() };
                context.branch.append(FOLDER_ENTRY, entry);
            }
        }
    }
}

/// The triggered rules that the conversation holds or that are due, by rank.
pub fn wanted<'a>(sets: &'a [Arc<RuleSet>], state: &State, context: &Context) -> Vec<&'a Arc<Rule>> {
    let mut rules = Vec::new();
    for set in sets {
        let held = state.held.iter().filter_map(|tag| set.with_tag(tag.split(':').next()?));
        let due = state.due.union(&state.prompted).filter_map(|name| set.named(name));
        rules.extend(held.chain(due).filter(|rule| rule.is_note() && rule.fits(context.model.as_ref())));
    }
    rules.sort_by(|a, b| {
        a.rank(b).then_with(|| a.home.folder().cmp(&b.home.folder())).then_with(|| a.name.cmp(&b.name))
    });
    rules.dedup_by(|a, b| a.name == b.name);
    rules
}
