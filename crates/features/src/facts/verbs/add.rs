use std::fmt;
use std::path::PathBuf;

use jsonc_parser::cst::CstArray;
use serde::Serialize;
use serde_json::{Number, Value, json};

use super::edit::{edit_items, named, scope};
use super::preset::seed;
use crate::facts::item::{Channel, Refresh, Spec, without_blanks};
use crate::facts::library::{FILE, validate, watch_warning};
use crate::facts::names::{NAME, SWITCHED_OFF};
use crate::facts::watch::Watch;
use base::Context;
use base::error::{Error, Result};
use base::files::{append_object, set_property};
use base::patterns::split_commas;

/// What `add` states in full. A replaced item keeps every other key that is not given.
const STATED_KEYS: [&str; 3] = ["priority", "providers", "activeTools"];

#[derive(Debug, clap::Args)]
pub struct Add {
    /// Becomes the tag that the model sees
    id: String,
    /// Text, with {{datetime}} and {{exec:COMMAND}} expanded
    #[arg(required = true)]
    content: Vec<String>,
    #[arg(long, default_value = "trailing")]
    channel: Channel,
    /// Lower comes first
    #[arg(long, value_name = "N", value_parser = number)]
    priority: Option<Number>,
    /// Only for these providers
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    providers: Vec<String>,
    /// Only while all of these tools are active
    #[arg(long, alias = "active-tools", value_name = "X,Y", value_delimiter = ',')]
    tools: Vec<String>,
    /// How often the value is worked out again
    #[arg(long)]
    refresh: Option<Refresh>,
    /// Run its commands again only when a matching file may have changed; "" removes the patterns
    #[arg(long, value_name = "PATTERN,…")]
    watch: Vec<String>,
    /// With false, the value is sent with every request and stored nowhere
    #[arg(long)]
    saved: Option<bool>,
    /// When a command is killed
    #[arg(long, value_name = "N")]
    timeout_ms: Option<u32>,
    /// How long a request waits for a command
    #[arg(long, value_name = "N")]
    wait_ms: Option<u32>,
    /// Where a command's output is cut
    #[arg(long, value_name = "N")]
    max_bytes: Option<u32>,
    /// Write to .pi/pi-persist.json instead of the global file
    #[arg(long)]
    project: bool,
}

fn number(text: &str) -> Result<Number, &'static str> {
    (text.parse::<i64>().ok().map(Number::from))
        .or_else(|| Number::from_f64(text.parse().ok()?))
        .ok_or("it must be a number")
}

#[derive(Serialize)]
pub struct Added {
    id: String,
    channel: Channel,
    path: PathBuf,
    replaced: bool,
    warnings: Vec<String>,
}

impl Add {
    pub fn run(self, context: &Context) -> Result<Added> {
        let watch = without_blanks(self.watch.iter().flat_map(|list| split_commas(list)));
        Watch::new(&watch, None).map_err(Error::Invalid)?;
        let has_other_refresh = self.refresh.is_some_and(|refresh| refresh != Refresh::Change);
        if has_other_refresh && !watch.is_empty() {
            return Err(Error::Invalid("--watch goes only with --refresh change".into()));
        }
        // Patterns that were kept would overrule the new --refresh.
        let replaces_watch = has_other_refresh || !self.watch.is_empty();
        let spec = Spec {
            id: self.id.trim().to_owned(),
            channel: self.channel,
            content: self.content.join(" "),
            priority: self.priority,
            providers: without_blanks(self.providers),
            active_tools: without_blanks(self.tools),
            refresh: if watch.is_empty() { self.refresh } else { Some(Refresh::Change) },
            watch,
            saved: self.saved,
            timeout_ms: self.timeout_ms,
            wait_ms: self.wait_ms,
            max_bytes: self.max_bytes,
        };
        let template = validate(&spec).map_err(Error::Invalid)?;
        let mut warnings = Vec::from_iter(watch_warning(&spec, &template));
        warnings.extend(template.warnings);
        if !context.settings().is_enabled(NAME) {
            warnings.push(SWITCHED_OFF.to_owned());
        }
        let (workspace, scope) = (&context.workspace, scope(self.project));
        if !self.project {
            // Once the file exists, no start gives it the clock.
            seed(workspace)?;
        }
        let replaced = edit_items(&workspace.editor()?, scope, &workspace.path(scope, FILE), |items| {
            if replaces_watch && spec.watch.is_empty() {
                for existing in named(items, &spec.id, Some(spec.channel)) {
                    set_property(&existing, "watch", Value::Null);
                }
            }
            Ok(put(items, &spec))
        })?;
        let path = workspace.path(scope, FILE);
        Ok(Added { id: spec.id, channel: spec.channel, path, replaced, warnings })
    }
}

/// Returns whether an item was replaced.
pub fn put(items: &CstArray, spec: &Spec) -> bool {
    let mut fields = json!(spec).as_object().cloned().unwrap_or_default();
    fields.retain(|_, value| !value.is_null() && *value != json!([]));
    let Some(existing) = named(items, &spec.id, Some(spec.channel)).into_iter().next() else {
        append_object(items, fields.into());
        return false;
    };
    for key in STATED_KEYS {
        fields.entry(key).or_insert(Value::Null);
    }
    for (key, value) in fields {
        set_property(&existing, &key, value);
    }
    true
}

impl fmt::Display for Added {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.replaced { "replaced" } else { "added" };
        writeln!(f, "{verb} {} item \"{}\" in {}", self.channel, self.id, self.path.display())?;
        writeln!(f, "Takes effect at the next prompt.")?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "warning: {warning}"))
    }
}
