//! The `/prefill` menu of the TUI.

use base::Context;
use base::command::Outcome;
use base::error::{Problem, Result};
use base::files::{Scope, Workspace};
use base::ports::Choice;
use base::report::Report;
use base::text::reversible;

use super::verb::{Id, Verb};
use super::{bind, list, write};
use crate::choosing::binding::Binding;
use crate::choosing::dialogs::{Bindable, manage_bindings, pick_target};
use crate::choosing::model_filter::ModelFilter;
use crate::choosing::selection::{Ref, Selection};
use crate::prefill::catalog::Catalog;
use crate::prefill::config::PrefillConfig;
use crate::prefill::folder::root;
use crate::prefill::recorded;

const MOST_BINDINGS_IN_SUMMARY: usize = 5;

#[derive(Clone, Copy)]
enum MenuItem {
    Choose,
    Automatic,
    Bindings,
    Create,
    Edit,
    Preview,
    Status,
    Off,
    Reload,
    HowTo,
    Close,
}

pub async fn open(context: &Context) -> Outcome {
    let examples = Examples(context);
    let pick_id = async |title| Some(pick_target(context.dialogs(), &examples, title).await?.id);
    loop {
        // `None` leads back to the menu.
        let verb = match pick_item(context).await.unwrap_or(MenuItem::Close) {
            MenuItem::Choose => pick_id("Choose an example").await.map(Verb::choose),
            MenuItem::Automatic => Some(Verb::Auto),
            MenuItem::Bindings => {
                manage_bindings(context.dialogs(), &examples).await;
                None
            }
            MenuItem::Create => return write::create(context).await,
            MenuItem::Edit => match pick_id("Edit which example?").await {
                Some(id) => return write::edit(context, &id).await,
                None => None,
            },
            MenuItem::Preview => pick_id("Preview which example?").await.map(|id| Verb::Preview(Id::new(id))),
            MenuItem::Status => Some(Verb::Status),
            MenuItem::Off => Some(Verb::Off),
            MenuItem::Reload => Some(Verb::Reload),
            MenuItem::HowTo => return Ok(Some(Report::of(&how_to(&context.workspace)))),
            MenuItem::Close => return Ok(None),
        };
        if let Some(verb) = verb {
            return verb.run(context).await;
        }
    }
}

async fn pick_item(context: &Context) -> Option<MenuItem> {
    let catalog = Catalog::load(&mut context.reader());
    let choose = match catalog.as_ref().map_or(0, |catalog| catalog.examples.len()) {
        0 => "Choose an example (none yet)".to_owned(),
        count => format!("Choose an example ({count} available)"),
    };
    let items = [
        (MenuItem::Choose, choose.as_str(), "for new conversations"),
        (MenuItem::Automatic, "Automatic: bindings and default", "let the library decide"),
        (MenuItem::Bindings, "Manage bindings", "an example for each model"),
        (MenuItem::Create, "Create an example", "write its two messages"),
        (MenuItem::Edit, "Edit an example", "its labels or messages"),
        (MenuItem::Preview, "Preview an example", "read its messages"),
        (MenuItem::Status, "Show status of this session", "what is applied, and why"),
        (MenuItem::Off, "Turn prefill off", "for new conversations"),
        (MenuItem::Reload, "Reload the library from disk", "and check its files"),
        (MenuItem::HowTo, "How to add an example", "by writing files"),
        (MenuItem::Close, "Close", "change nothing"),
    ];
    let options = items.map(|(item, label, detail)| (Choice::new(label, detail), item));
    context.dialogs().pick("Prefill examples", &summary(&context.workspace, &catalog), options).await
}

/// `/prefill list` in the TUI.
pub async fn choose_example(context: &Context) -> Outcome {
    let mut options = Vec::new();
    for (row, example) in Examples(context).targets() {
        options.push((row, Verb::choose(example.id)));
    }
    options.push((Choice::new("Turn prefill off", ""), Verb::Off));
    let summary = summary(&context.workspace, &Catalog::load(&mut context.reader()));
    match context.dialogs().pick("Choose an example", &summary, options).await {
        Some(verb) => verb.run(context).await,
        None => Ok(None),
    }
}

fn summary(workspace: &Workspace, catalog: &Result<Catalog, Problem>) -> Vec<String> {
    let selection = recorded::load(workspace);
    let choice = match &selection {
        Ok(Selection::Auto) => "automatic".to_owned(),
        Ok(Selection::Off) => "off".to_owned(),
        Ok(Selection::Manual { profile }) => profile.id.clone(),
        Err(problem) => problem.to_string(),
    };
    let health = match catalog {
        Ok(Catalog { examples, skipped }) => format!("{} valid, {} skipped", examples.len(), skipped.len()),
        Err(problem) => problem.to_string(),
    };
    let mut lines =
        vec![format!("Choice: {choice}"), format!("Library: {health}, in {}", root(workspace).display())];
    if selection == Ok(Selection::Auto)
        && let Ok(config) = PrefillConfig::load(workspace)
    {
        lines.extend(config.bindings.iter().take(MOST_BINDINGS_IN_SUMMARY).map(Binding::to_string));
    }
    lines
}

fn how_to(workspace: &Workspace) -> String {
    format!(
        "Make a folder in {}, named with a-z, 0-9 and hyphens, that holds:\n  \
         user.md and assistant.md: the example's two messages\n  \
         user.2.md and assistant.2.md, and so on: further exchanges (optional)\n  \
         profile.json: {{\"schemaVersion\": 1, \"id\": \"<folder>\", \"name\": \"…\", \"description\": \"…\"}} (optional)",
        root(workspace).display()
    )
}

struct Examples<'a>(&'a Context);

impl Bindable for Examples<'_> {
    const NOUN: &'static str = "example";

    fn targets(&self) -> Vec<(Choice, Ref)> {
        let mut targets = Vec::new();
        for example in Catalog::load(&mut self.0.reader()).unwrap_or_default().examples {
            let labels = &example.labels;
            let title = format!("{}: {}", labels.id, reversible(&labels.name));
            let row = Choice::new(title, reversible(&labels.description));
            targets.push((row.previewing(&list::transcript(&example.exchanges())), Ref::global(&labels.id)));
        }
        targets
    }

    fn bindings(&self) -> Result<Vec<Binding>> {
        Ok(PrefillConfig::load(&self.0.workspace)?.bindings)
    }

    fn bind(&self, target: &Ref, filter: ModelFilter) -> Result<Report> {
        bind::bind(self.0, Scope::Global, &target.id, filter)
    }

    fn unbind(&self, binding: &Binding) -> Result<Report> {
        bind::unbind(self.0, Scope::Global, &binding.id)
    }
}
