use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::plurals::Plurals;
use crate::facts::expand::{Part, expand};
use crate::facts::item::{Defaults, Spec};
use crate::facts::library::{FILE, Item, Items};
use crate::facts::markup::as_text;
use crate::facts::names::{NAME, SWITCHED_OFF};
use crate::facts::runner::Runner;
use crate::facts::state::State as FactsState;
use base::error::{Location, Problem};
use base::files::{Reader, Scope};
use base::report::Table;
use base::settings::Settings;
use base::{Context, Memory};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    items_file: PathBuf,
    project_file: Option<PathBuf>,
    overridden: Vec<String>,
    items: Vec<Row>,
    problems: Vec<Problem>,
    #[serde(skip)]
    plurals: Plurals,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    spec: Spec,
    source: Scope,
    #[serde(flatten)]
    state: State,
}

#[derive(Serialize)]
#[serde(tag = "state", content = "value", rename_all = "camelCase")]
enum State {
    Ok(String),
    Failed,
    NotApproved,
}

pub async fn run(context: &Context, plurals: Plurals) -> Listing {
    let workspace = &context.workspace;
    let mut reader = Reader::new(workspace);
    let settings = Settings::load(&mut reader, &context.settings_keys);
    let defaults: Defaults = settings.get(NAME);
    let library = Items::load(&mut reader);
    let findings = reader.finish();
    let mut problems = findings.problems.clone();
    problems.extend(findings.refusals());
    problems.extend(findings.reminders(context.allow_with()));
    if !settings.is_enabled(NAME) {
        problems.push(Location::file(base::settings::FILE).problem(SWITCHED_OFF));
    }

    let memory = Memory::<FactsState>::default();
    Runner { memory: &memory, context }.run_all(&library, &defaults).await;
    memory.update(|state| state.open(context.now()));

    let row = |item: &Item, state| Row { spec: item.spec.clone(), source: item.scope, state };
    let zone = base::time_zone();
    let mut items = Vec::new();
    for item in &library.items {
        let parts = memory.read(|state| expand(item, item.spec.policy(&defaults), state, &zone)).shown;
        let mut state = State::Ok(as_text(&parts));
        for part in &parts {
            if let Part::Failed { line, failure } = part {
                problems.push(item.at.problem(format_args!("`{line}` {failure}")));
                state = State::Failed;
            }
        }
        items.push(row(item, state));
    }
    items.extend(library.unapproved.iter().map(|item| row(item, State::NotApproved)));
    Listing {
        items_file: workspace.path(Scope::Global, FILE),
        project_file: Some(workspace.find(Scope::Project, FILE)).filter(|path| path.exists()),
        overridden: library.overridden,
        items,
        problems,
        plurals,
    }
}

impl Row {
    fn cells(&self) -> [String; 5] {
        let Spec { id, channel, content, priority, providers, active_tools, refresh, watch, saved, .. } =
            &self.spec;
        let list =
            |name, values: &[String]| (!values.is_empty()).then(|| format!("{name}={}", values.join(",")));
        let policy = [
            priority.as_ref().map(|priority| format!("priority={priority}")),
            list("providers", providers),
            list("tools", active_tools),
            refresh.map(|refresh| format!("refresh={refresh}")),
            list("watch", watch),
            saved.map(|saved| format!("saved={saved}")),
            self.spec.timeout_ms.map(|millis| format!("timeoutMs={millis}")),
            self.spec.wait_ms.map(|millis| format!("waitMs={millis}")),
            self.spec.max_bytes.map(|bytes| format!("maxBytes={bytes}")),
        ];
        let policy =
            policy.into_iter().flatten().reduce(|all, next| format!("{all} {next}")).unwrap_or("-".into());
        let shown = match &self.state {
            State::Ok(value) => value.clone(),
            State::Failed => "(failed)".to_owned(),
            State::NotApproved => format!("(not approved) {content}"),
        };
        [id.clone(), channel.to_string(), self.source.to_string(), policy, shown]
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "items file: {}", self.items_file.display())?;
        if let Some(path) = &self.project_file {
            writeln!(f, "project file: {}", path.display())?;
        }
        if !self.overridden.is_empty() {
            writeln!(f, "overriding global: {}", self.overridden.join(", "))?;
        }
        if self.items.is_empty() {
            writeln!(f, "\nno declarative items")?;
        } else {
            let heading = ["ID", "CHANNEL", "SOURCE", "POLICY", "CONTENT"];
            write!(f, "\n{}", Table::new(heading, self.items.iter().map(Row::cells)))?;
        }
        if !self.problems.is_empty() {
            writeln!(f, "\n{} in the items files:", self.plurals.counted(self.problems.len(), "problem"))?;
        }
        self.problems.iter().try_for_each(|problem| writeln!(f, "  {problem}"))
    }
}
