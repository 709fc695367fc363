//! The verbs that only read: `list`, `status`, `why`, `preview`, `config` and `validate`.

use serde_json::json;

use super::{Commands, Probe};
use crate::library::Selection;
use crate::profiles::config::{self, Configs};
use crate::profiles::files::Profile;
use crate::profiles::resolve::Resolution;
use crate::profiles::selection;
use crate::profiles::state::State;
use crate::profiles::survey;
use base::error::Problem;
use base::files::{Reader, Scope, Trust};
use base::ports::Level;
use base::report::Report;
use base::text::{one_line, sha256};

fn report(mut lines: Vec<String>, problems: &[Problem], json: serde_json::Value) -> Report {
    lines.extend(Problem::distinct(problems.to_vec()).iter().map(Problem::with_level));
    Report::new(lines.join("\n"), json)
}

impl Commands<'_> {
    fn is_enabled(&self) -> bool {
        self.context.settings().is_enabled(crate::profiles::NAME)
    }

    /// The resolution, and all that went wrong on the way to it.
    pub(super) fn resolve(&self, probe: Probe) -> (Resolution, Vec<Problem>) {
        let mut circumstances = selection::query(self.context);
        circumstances.model = probe.model.or(circumstances.model);
        circumstances.is_switched_off = !self.is_enabled();
        let mut reader = self.reader();
        let resolution = Resolution::new(&mut reader, &circumstances);
        let problems = [resolution.faults.clone(), reader.finish().problems].concat();
        (resolution, problems)
    }

    /// The configuration's description of a profile replaces the file's own.
    pub(super) fn described(&self, reader: &mut Reader) -> Vec<Profile> {
        let configs = Configs::load(reader, &self.folders);
        let mut profiles = self.folders.list(reader);
        for profile in &mut profiles {
            let configured =
                configs.metadata(&profile.reference).and_then(|metadata| metadata.description.clone());
            profile.description = configured.or(profile.description.take());
        }
        configs.faults.into_iter().for_each(|fault| reader.report(fault));
        profiles
    }

    pub(super) fn list(&self, scope: Option<Scope>) -> Report {
        let mut reader = self.reader();
        let mut profiles = self.described(&mut reader);
        profiles.retain(|profile| scope.is_none_or(|scope| scope == profile.reference.scope));
        let line = |Profile { reference, description, .. }: &Profile| {
            let parts = [
                Some(reference.to_string()),
                Some(self.folders.path(reference.scope, "profiles").display().to_string()),
                description.clone(),
            ];
            one_line(&parts.into_iter().flatten().collect::<Vec<_>>().join(" — "))
        };
        let mut lines: Vec<_> = profiles.iter().map(line).collect();
        if lines.is_empty() {
            lines.push("No profiles yet. Create one with /sp new <id>.".into());
        }
        let problems = reader.finish().problems;
        report(lines, &problems, json!({ "profiles": profiles, "problems": problems }))
    }

    pub(in crate::profiles) fn summary(&self) -> Vec<String> {
        let (resolution, _) = self.resolve(Probe::default());
        let profile =
            resolution.layers.first().map_or("no profile".to_owned(), |layer| layer.reference.to_string());
        vec![format!("{}: {profile}", resolution.mode)]
    }

    pub(super) fn status(&self, probe: Probe, explain: bool) -> Report {
        let (resolution, problems) = self.resolve(probe);
        let Resolution { mode, origin, model, selection, layers, binding, reason, discarded, faults, .. } =
            &resolution;
        let names: Vec<_> = layers.iter().map(|layer| layer.reference.to_string()).collect();
        let presence = self.memory.read(State::presence);
        let fields = [
            ("mode", Some(mode.to_string())),
            ("origin", Some(origin.to_string())),
            ("model", Some(model.clone().unwrap_or("none".into()))),
            ("selection", selection.pinned().map(ToString::to_string)),
            ("profile", names.first().cloned()),
            ("layers", (!names.is_empty()).then(|| names.join(" -> "))),
            ("binding", binding.clone()),
            ("last payload", presence.map(base::text::serde_name)),
        ];
        let mut lines: Vec<_> =
            fields.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))).collect();
        if !explain && !self.is_enabled() {
            lines.push(format!("info: {reason}"));
        }
        if explain {
            lines.push(format!("discarded rules:{}", if discarded.is_empty() { " none" } else { "" }));
            lines.extend(discarded.iter().map(|line| format!("  {line}")));
            lines.push(format!("info: {reason}"));
        }
        report(lines, if explain { &problems } else { faults }, json!(resolution))
    }

    pub(super) fn preview(&self, probe: Probe) -> Report {
        let (resolution, _) = self.resolve(probe);
        let text = resolution.text();
        let mut lines = vec![match resolution.layers.first() {
            Some(first) => format!(
                "{}: {} layer(s), {} bytes",
                first.reference,
                resolution.layers.len(),
                text.as_ref().map_or(0, String::len)
            ),
            None => format!("No profile applies: {}.", resolution.reason),
        }];
        let line = |layer: &Profile| {
            format!(
                "  {}: {} bytes, sha256 {}",
                layer.reference,
                layer.body.len(),
                &sha256(&layer.body)[..12]
            )
        };
        lines.extend(resolution.layers.iter().map(line));
        lines.extend(text.iter().map(|text| format!("\n{text}")));
        report(lines, &resolution.faults, json!({ "layers": resolution.layers, "text": text }))
    }

    pub(super) fn config(&self, scope: Scope) -> Report {
        let mut reader = self.reader();
        let configs = Configs::load(&mut reader, &self.folders);
        let raw =
            self.reader().text(scope, &self.folders.name(scope, config::FILE)).map(|source| source.text);
        let path = self.folders.path(scope, config::FILE);
        let inherits =
            configs.project.inherit_global_bindings.map(|inherits| (json!(inherits), Scope::Project));
        let settings = [
            (
                "selection",
                configs.setting(|it| it.selection.as_ref().map(|it| json!(it))),
                json!(Selection::Auto),
            ),
            (
                "defaultProfile",
                configs.setting(|it| it.default_profile.as_ref().map(|it| json!(it.0))),
                json!(null),
            ),
            (
                "subagents",
                configs.setting(|it| it.subagents.map(|it| json!(it))),
                json!(config::Subagents::default()),
            ),
            (
                "position",
                configs.setting(|it| it.position.map(|it| json!(it))),
                json!(config::Position::default()),
            ),
            ("inheritGlobalBindings", inherits, json!(true)),
        ]
        .map(|(key, set, default)| {
            (key, set.map_or((default, "default".to_owned()), |(value, scope)| (value, scope.to_string())))
        });
        let shown = raw.as_deref().map_or("(absent)".to_owned(), base::text::unix_line_ends);
        let mut lines = vec![path.display().to_string(), shown.trim_end().to_owned(), "\nIn effect:".into()];
        lines.extend(settings.iter().map(|(key, (value, origin))| format!("  {key}: {value} ({origin})")));
        let effective: serde_json::Value = settings
            .into_iter()
            .map(|(key, (value, origin))| (key, json!({ "value": value, "origin": origin })))
            .collect();
        let problems = [configs.faults, reader.finish().problems].concat();
        report(
            lines,
            &problems,
            json!({ "path": path, "raw": raw, "effective": effective, "problems": problems }),
        )
    }

    pub(super) fn validate(&self, probe: Probe) -> Report {
        let (resolution, mut problems) = self.resolve(probe);
        let mut reader = self.reader();
        survey::read_all(&mut reader);
        problems.extend(reader.finish().problems);
        let mut reader = self.reader();
        let (configs, references) =
            (Configs::load(&mut reader, &self.folders), self.folders.references(&mut reader));
        let scope_line = |scope: Scope| {
            let presence = if self.folders.path(scope, config::FILE).exists() { "present" } else { "absent" };
            let profiles = references.iter().filter(|reference| reference.scope == scope).count();
            format!(
                "{scope}: config.json {presence}, {profiles} profile(s), {} binding(s)",
                configs.of(scope).bindings.len()
            )
        };
        let resolved = resolution.layers.first().map(|layer| layer.reference.to_string());
        let is_trusted = self.context.workspace.trust() != Trust::Refused;
        let mut lines = Scope::BOTH.map(scope_line).to_vec();
        lines.push(format!("project trusted: {}", if is_trusted { "yes" } else { "no" }));
        lines.push(format!("resolved profile: {}", resolved.as_deref().unwrap_or("none")));
        let level =
            if problems.iter().any(|problem| !problem.is_warning) { Level::Error } else { Level::Info };
        report(lines, &problems, json!({ "trusted": is_trusted, "profile": resolved, "problems": problems }))
            .at(level)
    }
}
