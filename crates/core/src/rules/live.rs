//! Rules in a running session: which have fired, and which of those the budget allows.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::library::{self, Library};
use super::markup::{TAG_PREFIX, index, text};
use super::matcher::{in_project, named_paths};
use super::rule::{Mode, Rule};
use super::{FEATURE, Settings};
use crate::commands::Context;
use crate::delivery::{Brief, Key, Origin, Skipped};
use crate::gate::ToolCall;
use crate::host::Level;
use crate::session::InSession;
use crate::store::{Findings, Reader, Workspace};
use crate::text::{escape_xml, estimate_tokens, plain_line};

/// By rule name: what last made it fire, and whether the budget kept it out.
pub type Fired = BTreeMap<String, (String, bool)>;

type Loaded = Option<(u64, Library, Findings)>;

#[derive(Default)]
pub struct Rules {
    library: Arc<Library>,
    /// Each rule's index by its tag.
    by_tag: HashMap<String, usize>,
    signature: Option<u64>,
    loading: Option<JoinHandle<Loaded>>,
    /// Cancelled once `loading` is over.
    loaded: CancellationToken,
    budget: usize,
    /// The names of the rules that the next request has to carry.
    due: HashSet<String>,
    /// Those that this run's prompts fired. They stay due, since no later step can fire them again.
    prompted: HashSet<String>,
    /// The tokens of the rules in the last request, and of those due since.
    used: usize,
    /// The names of the triggered rules in the last request.
    held: HashSet<String>,
}

impl Rules {
    /// Loads in the background, if any file has changed.
    pub fn begin_loading(&mut self, workspace: &Workspace, settings: &Settings) {
        let (workspace, settings, known) = (workspace.clone(), settings.clone(), self.signature);
        let done = self.loaded.clone().drop_guard();
        self.loading = Some(tokio::task::spawn_blocking(move || {
            let _done = done;
            load(&workspace, &settings, known)
        }));
    }

    pub fn loaded(&self) -> impl Future<Output = ()> + use<> {
        self.loaded.clone().cancelled_owned()
    }

    /// Gives what reading turned up, if anything was read.
    pub async fn refresh(
        &mut self,
        context: &Context,
        session: &InSession,
        settings: &Settings,
    ) -> Option<Findings> {
        let early = match self.loading.take() {
            Some(loading) => loading.await.ok().flatten(),
            None => None,
        };
        self.budget = settings.budget;
        let known = early.as_ref().map(|it| it.0).or(self.signature);
        let (signature, library, findings) = load(&context.workspace, settings, known).or(early)?;
        self.by_tag = library.rules.iter().enumerate().map(|(index, rule)| (rule.tag(), index)).collect();
        let cwd = &context.workspace.cwd;
        let count = library
            .rules
            .iter()
            .filter(|rule| {
                rule.at.path.starts_with(cwd) && !rule.at.path.starts_with(&context.workspace.agent_dir)
            })
            .count();
        session.notices.condition(
            Level::Info,
            "project rules",
            (count > 0).then(|| format!("loaded {count} rule(s) of this project; see /brief rules")),
        );
        let replaced = (!library.replaced.is_empty())
            .then(|| format!("this project replaces your own rule(s): {}", library.replaced.join(", ")));
        session.notices.condition(Level::Warning, "replaced rules", replaced);
        (self.signature, self.library) = (Some(signature), Arc::new(library));
        Some(findings)
    }

    pub fn hint(context: &Context, session: &InSession, settings: &Settings) {
        if settings.enabled.0
            && !settings.import
            && context.dialogs().are_available()
            && library::has_importable(&context.workspace)
        {
            session.notices.hint(
                &context.workspace,
                "rules",
                "this project has rules for Claude Code or Cursor. /brief rules import uses them too",
            );
        }
    }

    pub fn is_empty(&self) -> bool {
        self.library.rules.is_empty()
    }

    pub fn leave_branch(&mut self, session: &InSession) {
        self.due.clear();
        self.prompted.clear();
        session.fired.lock().clear();
    }

    pub fn begin_run(&mut self) {
        self.prompted.clear();
    }

    pub fn on_prompt(&mut self, context: &Context, session: &InSession, prompt: &str) {
        if self.is_empty() {
            return;
        }
        let library = Arc::clone(&self.library);
        let paths = named_paths(prompt).filter_map(|typed| in_project(&context.workspace.cwd, typed));
        let by_path = paths.flat_map(|path| {
            library
                .matcher
                .path(&path)
                .map(move |rule| (rule, format!("the prompt names {}", path.display())))
        });
        let by_words = library.matcher.prompt(prompt).map(|rule| (rule, "the prompt matches".to_owned()));
        for (index, why) in
            by_path.chain(by_words).filter(|(index, _)| library.rules[*index].fits(context.model.as_ref()))
        {
            // The budget is applied when the request is planned, a moment from now.
            self.prompted.insert(library.rules[index].name.clone());
            session.fired.lock().insert(library.rules[index].name.clone(), (why, false));
        }
    }

    /// Returns whether the call matches a rule that the model does not have yet.
    pub fn on_call(&mut self, context: &Context, session: &InSession, call: &ToolCall) -> bool {
        let library = Arc::clone(&self.library);
        let mut is_due = false;
        for (index, why) in library.matches(&context.workspace.cwd, call) {
            let rule = &library.rules[index];
            if !rule.fits(context.model.as_ref()) || self.held.contains(&rule.name) {
                continue;
            }
            let is_admitted = self.due.contains(&rule.name) || self.admit(rule, session);
            if is_admitted {
                self.due.insert(rule.name.clone());
            }
            session.fired.lock().insert(rule.name.clone(), (why, !is_admitted));
            is_due |= is_admitted;
        }
        is_due
    }

    fn admit(&mut self, rule: &Rule, session: &InSession) -> bool {
        let tokens = estimate_tokens(&rule.body);
        if self.used + tokens <= self.budget {
            self.used += tokens;
            return true;
        }
        session.fired.lock().entry(rule.name.clone()).or_insert(("always on".into(), true)).1 = true;
        let text = format!(
            "the rule {} (~{tokens} tokens) is left out: rules.budget is {} tokens",
            rule.name, self.budget
        );
        session.notices.once(Level::Warning, &format!("budget {}", rule.name), text);
        false
    }

    /// `notes` are the keys of the notes that the request already holds.
    pub fn brief(&mut self, context: &Context, session: &InSession, notes: &[Key]) -> Brief {
        let (library, mut brief) = (Arc::clone(&self.library), Brief::default());
        let applies = |rule: &&Rule| rule.fits(context.model.as_ref());
        let (mut held, mut gone) = (Vec::new(), Vec::new());
        for key in notes.iter().filter(|key| key.tag.starts_with(TAG_PREFIX)) {
            match self
                .by_tag
                .get(&key.tag)
                .map(|index| &library.rules[*index])
                .filter(applies)
                .filter(|rule| rule.mode == Mode::Triggered)
            {
                Some(rule) => held.push(rule),
                None => gone.push(key.clone()),
            }
        }
        self.held = held.iter().map(|rule| rule.name.clone()).collect();
        self.used = held.iter().map(|rule| estimate_tokens(&rule.body)).sum();
        let why = |rule: &Rule| {
            session.fired.lock().get(&rule.name).map_or("it fired earlier".to_owned(), |(why, _)| why.clone())
        };
        brief.texts.extend(held.iter().map(|rule| text(rule, why(rule))));

        // Always-on rules first: once in the system prompt, dropping one would free nothing.
        let due = &std::mem::take(&mut self.due) | &self.prompted;
        let of_mode = |mode| library.rules.iter().filter(applies).filter(move |rule| rule.mode == mode);
        let fresh: Vec<_> = of_mode(Mode::Triggered)
            .filter(|rule| due.contains(&rule.name) && !self.held.contains(&rule.name))
            .collect();
        for rule in of_mode(Mode::Always).chain(fresh) {
            if self.admit(rule, session) {
                brief
                    .texts
                    .push(text(rule, if rule.mode == Mode::Always { "always on".into() } else { why(rule) }));
                self.held.insert(rule.name.clone());
            }
        }
        let entry = |rule: &Rule| Rule {
            body: escape_xml(&format!("- {}: {}", rule.at, plain_line(&rule.description))),
            ..rule.clone()
        };
        let lines: Vec<_> = of_mode(Mode::OnDemand)
            .map(entry)
            .filter(|entry| self.admit(entry, session))
            .map(|entry| entry.body)
            .collect();
        brief.texts.extend((!lines.is_empty()).then(|| index(&lines)));
        brief.texts.sort_by_key(|text| text.key.section.is_none());
        brief.withdrawn = gone;

        let fired = session.fired.lock();
        let dropped =
            fired.iter().filter(|(name, (_, is_dropped))| *is_dropped && !self.held.contains(*name));
        let origin = || Origin {
            feature: FEATURE,
            source: String::new(),
            reason: "it does not fit rules.budget".into(),
        };
        brief.skipped.extend(dropped.map(|(name, _)| Skipped { name: name.clone(), origin: origin() }));
        brief
    }
}

fn load(workspace: &Workspace, settings: &Settings, known: Option<u64>) -> Loaded {
    let signature =
        Some(library::signature(workspace, settings)).filter(|signature| Some(*signature) != known)?;
    let mut reader = Reader::new(workspace);
    Some((signature, Library::load(&mut reader, settings), reader.finish()))
}
