//! `rules test`.

use std::fmt;
use std::path::PathBuf;

use base::error::Problem;
use base::files::resolve;
use base::report::Table;
use base::{Context, Memory};
use serde::Serialize;

use crate::rules::hits::{Effect, Hit, Hits};
use crate::rules::markup::required_commands;
use crate::rules::options::{NAME, Options};
use crate::rules::prompt_paths::named_files;
use crate::rules::rulebook::Rulebook;
use crate::rules::state::State;
use crate::rules::trial::Trial;

#[derive(Serialize)]
pub struct Tested {
    enabled: bool,
    rules: Vec<Fired>,
    /// The checks that would look at the lines of this write, which the trial does not give.
    #[serde(skip)]
    untried: Vec<String>,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Fired {
    name: String,
    path: PathBuf,
    effect: Effect,
    reason: String,
    lines: Vec<String>,
    #[serde(skip)]
    consequence: String,
}

pub fn run(trial: &Trial, session: &Memory<State>, context: &Context) -> Tested {
    let workspace = &context.workspace;
    let settings = context.settings();
    let mut reader = context.reader();
    let book = Rulebook::load(&mut reader, Options::of(&settings));

    let actions = trial.actions(workspace);
    let named = named_files(trial.prompt.as_deref().unwrap_or(""), &workspace.project, |_| false);
    let files = actions.iter().flat_map(|action| action.files()).chain(named.iter().map(PathBuf::as_path));
    let memory = Memory::<State>::default();
    let pinned = session.read(|state| state.lasting.pinned.clone());
    memory.update(|state| state.lasting.pinned = pinned);
    let detached = context.detached();
    book.enter(files, &memory, &detached);
    let sets = book.sets(&memory, &detached);

    let mut hits = Hits::new(&workspace.project);
    for set in &sets {
        trial.run(&mut hits, set, workspace);
    }
    hits.all.retain(|hit| context.model.is_none() || hit.rule.fits(context.model.as_ref()));
    session.read(|state| hits.all.retain(|hit| !state.switched_off.contains(&hit.rule.name)));
    hits.all.sort_by_key(|hit| hit.effect);
    let mut untried = Vec::new();
    if let (Some(path), None) = (&trial.path, &trial.content) {
        let file = resolve(&workspace.cwd, path);
        let checks =
            sets.iter().flat_map(|set| set.checks()).filter(|rule| !rule.header.check.content.is_empty());
        untried.extend(
            checks.filter(|rule| rule.checks_path(&file, &workspace.project)).map(|rule| rule.name.clone()),
        );
    }
    let findings = reader.finish();
    let mut problems = findings.problems.clone();
    problems
        .extend(findings.refusals().chain(findings.reminders(context.allow_with())).map(Problem::warning));
    Tested {
        enabled: settings.is_enabled(NAME) || session.read(State::stays_on),
        rules: hits.all.into_iter().map(Fired::of).collect(),
        untried,
        problems,
    }
}

impl Fired {
    fn of(hit: Hit) -> Self {
        let consequence = match hit.effect {
            Effect::Block => "the call is blocked".to_owned(),
            Effect::Ask => "you are asked first".to_owned(),
            Effect::Hold => "the call is held until the model has the rule".to_owned(),
            Effect::ShowLines => "the write lands, and the model is shown the lines".to_owned(),
            Effect::Deliver if hit.rule.header.guards_paths() && hit.file.is_some() => {
                "the model is told the rule; only a write is stopped".to_owned()
            }
            Effect::Remind | Effect::Deliver => "the model is told the rule".to_owned(),
            Effect::Require => format!("{} must succeed before the run ends", required_commands(&hit.rule)),
            Effect::Satisfy => "it counts as the required command".to_owned(),
        };
        let Hit { rule, effect, reason, lines, .. } = hit;
        Self { name: rule.name.clone(), path: rule.path.clone(), effect, reason, lines, consequence }
    }
}

impl fmt::Display for Tested {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.enabled {
            writeln!(f, "Rules are switched off in pi-brief.json. If they were on:")?;
        }
        if self.rules.is_empty() {
            writeln!(f, "No rule fires.")?;
        } else {
            let cells = |fired: &Fired| [fired.name.clone(), fired.reason.clone(), fired.consequence.clone()];
            write!(f, "{}", Table::new(["RULE", "WHY", "WHAT HAPPENS"], self.rules.iter().map(cells)))?;
        }
        if !self.untried.is_empty() {
            writeln!(f, "Add --content to try what looks at the lines: {}.", self.untried.join(", "))?;
        }
        self.problems.iter().try_for_each(|problem| writeln!(f, "{}", problem.with_level()))
    }
}
