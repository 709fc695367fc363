//! The checks that `init` offers, less those that the project has already.

use std::collections::BTreeSet;

use base::files::{Workspace, is_repository};
use base::setup::{Change, Inventory, Proposal};
use base::wording::counted;

use super::cover::cover;
use super::suites::{self, Suite};
use super::{generated, lock_files, paths};
use crate::rules::draft::Draft;
use crate::rules::formats::OWN_FOLDER;
use crate::rules::hits::{Effect, Hits};
use crate::rules::rule::Home;
use crate::rules::set::RuleSet;
use crate::rules::texts;
use crate::rules::trial::Trial;

/// The model reads a rule's patterns, so they must not run to pages.
const MOST_PATTERNS: usize = 60;
const FORCE_PUSHES: [&str; 4] =
    ["git push --force", "git push --force-*", "git push --mirror", "git push +*"];

pub struct Guards<'a> {
    pub inventory: &'a Inventory,
    pub existing: &'a RuleSet,
    pub workspace: &'a Workspace,
}

impl Guards<'_> {
    pub fn lock_files(&self) -> Option<Proposal> {
        let mut files = lock_files::find(self.inventory);
        files.retain(|file| !self.is_guarded(file));
        files.truncate(MOST_PATTERNS);
        // By their whole paths, since `rm -rf node_modules` removes files of the same names.
        let patterns: Vec<_> = files.iter().filter_map(|file| paths::exact_pattern(file)).collect();
        if patterns.is_empty() {
            return None;
        }
        let names = Vec::from_iter(files.iter().map(|file| paths::name(file)).collect::<BTreeSet<_>>());
        let summary = match &names[..] {
            [_] | [_, _] => format!("Block hand edits of {}", names.join(" and ")),
            _ => format!("Block hand edits of {}", counted(files.len(), "lock file")),
        };
        let draft = Draft::default().list("paths", &patterns).word("action", "block").word("except", "git");
        self.rule("lock-files", summary, draft.with_body(texts::LOCK_FILES))
    }

    pub fn generated_files(&self) -> Option<Proposal> {
        const NAME: &str = "generated-files";
        if self.existing.named(NAME).is_some() {
            return None;
        }
        let mut found = generated::find(self.inventory);
        found.files.retain(|file| !self.is_guarded(file));
        let mut groups = cover(&found, self.inventory, &self.workspace.project);
        groups.truncate(MOST_PATTERNS);
        let count: usize = groups.iter().map(|group| group.files).sum();
        if count == 0 {
            return None;
        }
        let mut summary = format!("Block hand edits of {}", counted(count, "generated file"));
        if count < found.files.len() || found.is_cut_short {
            summary += "; there may be more";
        }
        let patterns: Vec<_> = groups.into_iter().map(|group| group.pattern).collect();
        let draft =
            Draft::default().list("paths", &patterns).word("action", "block").word("except", "git, rm");
        self.rule(NAME, summary, draft.with_body(texts::GENERATED_FILES))
    }

    pub fn force_push(&self) -> Option<Proposal> {
        let is_checked = self.has_effect(FORCE_PUSHES[0], &[Effect::Ask, Effect::Block]);
        if is_checked || !is_repository(&self.workspace.project.root) {
            return None;
        }
        let draft = Draft::default().list("commands", &FORCE_PUSHES).word("action", "ask");
        self.rule("force-push", "Ask you before a force-push".to_owned(), draft.with_body(texts::FORCE_PUSH))
    }

    pub fn tests(&self) -> Vec<Proposal> {
        let mut suites = suites::find(self.inventory);
        suites.retain(|suite| !self.is_required(suite));
        let propose = |suite: &Suite| {
            let command = &suite.commands[0];
            let place = if suite.folder.is_empty() { String::new() } else { format!(" in {}", suite.folder) };
            let draft = Draft::default().list("paths", &[&suite.sources]).list("require", &suite.commands);
            let summary = format!("Require `{command}`{place} after a change to the code");
            self.rule(&suite.name, summary, draft.with_body(&texts::run_tests(command, &suite.folder)))
        };
        suites.iter().filter_map(propose).collect()
    }

    /// `None` if a rule has that name, since this one could take its place.
    fn rule(&self, name: &str, summary: String, text: String) -> Option<Proposal> {
        self.existing.named(name).is_none().then(|| Proposal {
            name: name.to_owned(),
            summary,
            file: format!("{OWN_FOLDER}/{name}.md"),
            change: Change::Create(text),
        })
    }

    /// The user's own rules do not count, here or below: the rest of the team lacks them.
    fn is_guarded(&self, file: &str) -> bool {
        let path = self.inventory.folder.join(file);
        self.existing.path_candidates(&path).any(|rule| {
            rule.header.guards_paths()
                && rule.home != Home::User
                && rule.matches_path(&path, &self.workspace.project)
        })
    }

    /// One command may serve several folders, and only their names tell those apart.
    fn is_required(&self, suite: &Suite) -> bool {
        suite.folder.is_empty() && suite.commands.iter().any(|line| self.has_effect(line, &[Effect::Satisfy]))
    }

    fn has_effect(&self, command: &str, effects: &[Effect]) -> bool {
        let mut hits = Hits::new(&self.workspace.project);
        let trial = Trial { command: Some(command.to_owned()), ..Trial::default() };
        trial.run(&mut hits, self.existing, self.workspace);
        hits.all.iter().any(|hit| hit.rule.home != Home::User && effects.contains(&hit.effect))
    }
}
