//! `config`: one file as it is written, and the settings that all files add up to.

use std::fmt;
use std::path::PathBuf;

use base::error::Problem;
use base::files::Scope;
use base::text::unix_line_ends;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::configure::in_words;
use super::invocation::{Invocation, write_problems};
use crate::choosing::selection::Selection;
use crate::profiles::config::{Position, Scoped, Subagents};
use crate::profiles::configs::Configs;
use crate::profiles::folders::CONFIG_FILE;

#[derive(Serialize)]
pub struct ConfigReport {
    path: PathBuf,
    raw: Option<String>,
    #[serde(serialize_with = "by_key")]
    effective: Vec<InEffect>,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct InEffect {
    #[serde(skip)]
    key: &'static str,
    value: Value,
    /// A scope, or `default`.
    origin: String,
}

impl InEffect {
    fn new(key: &'static str, set: Option<Scoped<impl Serialize>>, default: impl Serialize) -> Self {
        match set {
            Some(set) => Self { key, value: json!(set.value), origin: set.scope.to_string() },
            None => Self { key, value: json!(default), origin: "default".to_owned() },
        }
    }
}

fn by_key<S: Serializer>(settings: &[InEffect], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(settings.iter().map(|setting| (setting.key, setting)))
}

pub fn show(sp: &Invocation, scope: Scope) -> ConfigReport {
    let mut reader = sp.context.reader();
    let configs = Configs::load(&mut reader);
    let mut problems = configs.faults();
    problems.extend(reader.finish().problems);

    let default_profile = configs.setting(|config| Some(config.default_profile.clone()?.reference));
    let effective = vec![
        InEffect::new("selection", configs.setting(|config| config.selection.clone()), <Selection>::Auto),
        InEffect::new("defaultProfile", default_profile, Value::Null),
        InEffect::new("subagents", configs.setting(|config| config.subagents), Subagents::default()),
        InEffect::new("position", configs.setting(|config| config.position), Position::default()),
        InEffect::new(
            "inheritGlobalBindings",
            configs.setting(|config| config.inherit_global_bindings),
            true,
        ),
    ];
    let source = sp.folders.text(&mut sp.context.reader(), scope, CONFIG_FILE).unwrap_or_default();
    let raw = source.map(|source| source.text);
    ConfigReport { path: sp.folders.path(scope, CONFIG_FILE), raw, effective, problems }
}

impl fmt::Display for ConfigReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.path.display())?;
        writeln!(f, "{}", unix_line_ends(self.raw.as_deref().unwrap_or("(absent)")).trim_end())?;
        writeln!(f, "\nIn effect:")?;
        for InEffect { key, value, origin } in &self.effective {
            writeln!(f, "  {key}: {} ({origin})", in_words(value))?;
        }
        write_problems(f, &self.problems)
    }
}
