//! `bind` and `unbind`.

use serde_json::json;

use super::{Commands, Probe};
use crate::library::binding::{Binding, Pattern, Rule};
use crate::library::flows::{Library, pick_rule};
use crate::library::{Ref, Selection};
use crate::profiles::config::{self, Configs};
use base::error::{Error, Result};
use base::files::{Scope, append_object, list_property, objects_where, set_property};
use base::ports::{Choice, Level};
use base::report::Report;
use base::text::sha256;

/// pi-prompt-profiles refuses longer ids.
const LONGEST_ID: usize = 64;

#[derive(Debug, Default, clap::Args)]
pub struct Bind {
    profile: String,
    /// A name or a pattern with *
    #[arg(long)]
    provider: Option<Pattern>,
    /// An id or a pattern with *
    #[arg(long)]
    model: Option<Pattern>,
    /// The highest wins
    #[arg(long)]
    priority: Option<serde_json::Number>,
    /// A binding with this id is replaced
    #[arg(long)]
    id: Option<String>,
    /// By default the profile's own
    #[arg(long)]
    scope: Option<Scope>,
}

impl Bind {
    pub(super) async fn run(self, commands: &Commands<'_>) -> Result<Option<Report>> {
        let target = commands.usable(commands.folders.lookup(&self.profile))?;
        let dialogs = commands.context.dialogs();
        let rule = match (self.provider.clone(), self.model.clone()) {
            (None, None) if dialogs.are_available() => pick_rule(dialogs).await,
            (None, None) => return Err(Error::Invalid("give --provider, --model or both".into())),
            (provider, model) => {
                Some(Rule { provider: provider.unwrap_or_default(), model: model.unwrap_or_default() })
            }
        };
        rule.map(|rule| self.write(commands, &target, rule).map(|it| commands.changed(it))).transpose()
    }

    fn write(self, commands: &Commands, target: &Ref, rule: Rule) -> Result<Report> {
        let scope = self.scope.unwrap_or(target.scope);
        let id = match self.id.filter(|id| !id.is_empty()) {
            Some(id) => id,
            None => default_id(
                target,
                &rule,
                &Configs::load(&mut commands.reader(), &commands.folders).of(scope).bindings,
            ),
        };
        let mut binding = json!({ "id": id, "profile": target, "priority": self.priority, "match": [rule] });
        let path = commands.folders.path(scope, config::FILE);
        commands.edit_config(scope, |root| {
            let list = list_property(root, "bindings", &path)?;
            let mut same_id = objects_where(&list, |binding| binding["id"] == id).into_iter();
            let fields = binding
                .as_object_mut()
                .into_iter()
                .flatten()
                .map(|(key, value)| (key.clone(), value.clone()));
            match same_id.next() {
                Some(existing) => fields.for_each(|(key, value)| set_property(&existing, &key, value)),
                None => append_object(&list, fields.filter(|(_, value)| !value.is_null()).collect()),
            }
            same_id.for_each(|duplicate| duplicate.remove());
            Ok(())
        })?;

        let mut text = format!("Bound {rule} to {target} as \"{id}\" in {}.", path.display());
        let caveats = [
            (
                commands.resolve(Probe::default()).0.selection != Selection::Auto,
                "Bindings apply only in auto mode: run /sp auto.",
            ),
            (
                commands.context.model.as_ref().is_some_and(|model| !rule.matches(model)),
                "The current model does not match it.",
            ),
            (
                rule.provider.is_any() && rule.model.as_str().contains('/'),
                "--model takes the id alone; a provider goes in --provider.",
            ),
        ];
        caveats.iter().filter(|it| it.0).for_each(|(_, caveat)| text.extend(["\n", caveat]));
        Ok(Report::new(text, binding).at(if caveats.iter().any(|it| it.0) {
            Level::Warning
        } else {
            Level::Info
        }))
    }
}

/// Two rules can read alike as an id, as `qwen3:8b` and `qwen3-8b` do. The later one then gets a digest.
fn default_id(target: &Ref, rule: &Rule, existing: &[Binding]) -> String {
    let side =
        |pattern: &Pattern| if pattern.is_any() { "any".to_owned() } else { pattern.as_str().to_owned() };
    let full = format!("{}-{}-{}", target.id, side(&rule.provider), side(&rule.model));
    let safe = full.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "-");
    let is_same =
        |binding: &Binding| binding.target == *target && binding.rules == std::slice::from_ref(rule);
    let is_taken = |id: &str| existing.iter().any(|binding| binding.id == id && !is_same(binding));
    let with_digest =
        |of: &str| format!("{}-{}", base::text::excerpt(&safe, LONGEST_ID - 9), &sha256(of)[..8]);
    let plain = if safe.len() > LONGEST_ID { with_digest(&full) } else { safe.clone() };
    if is_taken(&plain) { with_digest(&json!([target, rule]).to_string()) } else { plain }
}

impl Commands<'_> {
    pub(super) fn remove_binding(&self, id: &str, only: Option<Scope>) -> Result<Report> {
        let mut count = 0;
        for scope in Scope::BOTH.into_iter().filter(|scope| only.is_none_or(|only| only == *scope)) {
            let path = self.folders.path(scope, config::FILE);
            if !path.exists() || (only.is_none() && self.ensure_writable(scope).is_err()) {
                continue;
            }
            // The error leaves a file without the binding untouched.
            let removed = self.edit_config(scope, |root| {
                let found =
                    objects_where(&list_property(root, "bindings", &path)?, |binding| binding["id"] == id);
                Some(found.into_iter().map(|it| it.remove()).count())
                    .filter(|count| *count > 0)
                    .ok_or(Error::Invalid(String::new()))
            });
            count += removed
                .or_else(|error| if matches!(error, Error::Invalid(_)) { Ok(0) } else { Err(error) })?;
        }
        match count {
            0 => Err(Error::Invalid(format!("no binding has the id \"{id}\""))),
            _ => Ok(Report::new(
                format_args!("Removed {count} binding(s) \"{id}\"."),
                json!({ "id": id, "count": count }),
            )),
        }
    }
}

impl Library for Commands<'_> {
    type Error = Error;

    fn choices(&self) -> Vec<(Choice, Ref)> {
        let choice = |profile: crate::profiles::files::Profile| {
            let choice = Choice::new(profile.reference.to_string(), profile.description.unwrap_or_default());
            (choice.previewing(&profile.body), profile.reference)
        };
        self.described(&mut self.reader()).into_iter().map(choice).collect()
    }

    fn bindings(&self) -> Result<Vec<Binding>> {
        let Configs { global, project, faults } = Configs::load(&mut self.reader(), &self.folders);
        faults
            .into_iter()
            .next()
            .map_or(Ok([project.bindings, global.bindings].concat()), |fault| Err(fault.into()))
    }

    fn bind(&self, target: &Ref, rule: Rule) -> Result<Report> {
        Bind::default().write(self, target, rule).map(|it| self.changed(it))
    }

    fn unbind(&self, binding: &Binding) -> Result<Report> {
        self.remove_binding(&binding.id, Some(binding.scope)).map(|it| self.changed(it))
    }
}
