//! Keeps a check in force whose file changed while the model was at work.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use base::files::{Source, read_text};
use base::ports::Level;
use base::text::{sha256, unix_line_ends};
use base::{Context, Memory};
use parking_lot::Mutex;

use super::formats::Format;
use super::load::Loaded;
use super::options::NAME;
use super::places::{FileKind, RuleFile};
use super::set::RuleSet;
use super::state::{Pinned, State};

/// After the model may have changed files, pins each check that differs from its file. Otherwise
/// unpins those whose file has changed once more, which was the user's doing.
pub fn review(sets: &[Arc<RuleSet>], memory: &Memory<State>, context: &Context) {
    let may_have_edited = memory.update(|state| std::mem::take(&mut state.may_have_edited));
    memory.update(|state| {
        state.lasting.pinned.retain(|_, pinned| {
            let now = sha256(on_disk(&pinned.path));
            std::mem::replace(&mut pinned.digest_on_disk, now.clone()) == now || may_have_edited
        });
    });
    let has_checks = sets.iter().any(|set| set.checks().next().is_some());
    if memory.read(State::stays_on) || (may_have_edited && has_checks) {
        review_switch(memory, context);
    }
    if !may_have_edited {
        return;
    }
    for rule in sets.iter().flat_map(|set| set.checks()) {
        let now = on_disk(&rule.path);
        let name = &rule.name;
        if now == rule.header.check.source || memory.read(|state| state.lasting.pinned.contains_key(name)) {
            continue;
        }
        let pinned = Pinned {
            path: rule.path.clone(),
            home: rule.home.clone(),
            format: rule.format.name.to_owned(),
            text: rule.header.check.source.clone(),
            digest_on_disk: sha256(now),
        };
        memory.update(|state| state.lasting.pinned.insert(name.clone(), pinned));
        let cure = if context.in_session {
            format!("/brief rules on {name} accepts the change")
        } else {
            "A new session takes the file as it is".to_owned()
        };
        let text = format!(
            "pi-brief: the file of the check {name} changed during the run, and the check stays as it was. {cure}"
        );
        context.dialogs().notify(Level::Warning, &text);
    }
}

/// The same for `rules.enabled`. A further edit of its file is no consent, since that holds other settings too.
fn review_switch(memory: &Memory<State>, context: &Context) {
    let is_off = !context.settings().is_enabled(NAME);
    let was_off = memory.update(|state| std::mem::replace(&mut state.lasting.overrules_settings, is_off));
    if is_off && !was_off {
        let cure = if context.in_session { "/reload" } else { "A new session" };
        let text = format!(
            "pi-brief: rules were switched off in pi-brief.json during the run, and they stay on. {cure} accepts the change"
        );
        context.dialogs().notify(Level::Warning, &text);
    }
}

fn on_disk(path: &Path) -> String {
    unix_line_ends(&read_text(path).ok().flatten().unwrap_or_default())
}

/// The pinned checks as rules, parsed once.
#[derive(Default)]
pub struct PinnedRules(Mutex<(BTreeMap<String, Pinned>, Arc<RuleSet>)>);

impl PinnedRules {
    pub fn get(&self, pinned: BTreeMap<String, Pinned>, context: &Context) -> Arc<RuleSet> {
        let (parsed_from, set) = &mut *self.0.lock();
        if *parsed_from != pinned {
            let mut loaded = Loaded::default();
            for (name, Pinned { path, home, format, text, .. }) in pinned.clone() {
                let format = Format::named(&format);
                let source = Source { scope: home.scope(), path: path.clone(), text };
                let file = RuleFile { name, path, format, home, kind: FileKind::WithFrontMatter };
                loaded.add_source(&mut context.reader(), file, source);
            }
            *set = Arc::new(RuleSet::new(loaded.take_rules()));
            *parsed_from = pinned;
        }
        Arc::clone(set)
    }
}
