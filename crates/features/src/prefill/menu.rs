//! The `/prefill` menu of the TUI.

use super::catalog::{self, Catalog};
use super::choice::recorded;
use super::diagnostic::Result;
use super::verbs::{Commands, Id, Verb};
use crate::library::Selection;
use crate::library::flows::{Library, manage_bindings, pick_entry};
use base::ports::Choice;
use base::report::Report;

const MOST_RULES_IN_SUMMARY: usize = 5;

#[derive(Clone, Copy)]
enum Action {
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

pub async fn run(commands: &Commands<'_>) -> Result<Option<Report>> {
    let (dialogs, workspace) = (commands.context.dialogs(), &commands.context.workspace);
    loop {
        let catalog = Catalog::load(workspace);
        let choose = match catalog.as_ref().map_or(0, |catalog| catalog.examples.len()) {
            0 => "Choose a profile (none yet)".to_owned(),
            count => format!("Choose a profile ({count} available)"),
        };
        let actions = [
            (Action::Choose, choose.as_str(), "for new conversations"),
            (Action::Automatic, "Automatic: bindings and default", "let the library decide"),
            (Action::Bindings, "Manage bindings", "a profile for each model"),
            (Action::Create, "Create a profile", "write a new example"),
            (Action::Edit, "Edit a profile", "its labels or messages"),
            (Action::Preview, "Preview a profile", "read its messages"),
            (Action::Status, "Show status of this session", "what is applied, and why"),
            (Action::Off, "Turn prefill off", "for new conversations"),
            (Action::Reload, "Reload the library from disk", "and check its files"),
            (Action::HowTo, "How to add a profile", "by writing files"),
            (Action::Close, "Close", "change nothing"),
        ]
        .map(|(action, label, detail)| (Choice::new(label, detail), action));
        let id = async |title| Some(pick_entry(dialogs, commands, title).await?.id);
        let verb = match dialogs
            .pick("Prefill", &summary(commands, &catalog), actions)
            .await
            .unwrap_or(Action::Close)
        {
            Action::Choose => id("Choose a profile").await.map(Id::new).map(Verb::Use),
            Action::Automatic => Some(Verb::Auto),
            Action::Bindings => {
                manage_bindings(dialogs, commands).await;
                None
            }
            Action::Create => return Ok(commands.create().await?.map(|it| commands.changed(it))),
            Action::Edit => match id("Edit which profile?").await {
                Some(id) => return Ok(commands.edit(&id).await?.map(|it| commands.changed(it))),
                None => None,
            },
            Action::Preview => id("Preview which profile?").await.map(Id::new).map(Verb::Preview),
            Action::Status => Some(Verb::Status),
            Action::Off => Some(Verb::Off),
            Action::Reload => Some(Verb::Reload),
            Action::HowTo => return Ok(Some(how_to(commands))),
            Action::Close => return Ok(None),
        };
        if let Some(verb) = verb {
            return commands.run(verb).await;
        }
    }
}

/// `/prefill list` in the TUI.
pub async fn select(commands: &Commands<'_>) -> Result<Option<Report>> {
    let catalog = Catalog::load(&commands.context.workspace);
    let mut options: Vec<_> =
        commands.choices().into_iter().map(|(choice, it)| (choice, Verb::Use(Id::new(it.id)))).collect();
    options.push((Choice::new("Turn prefill off", ""), Verb::Off));
    match commands.context.dialogs().pick("Choose a profile", &summary(commands, &catalog), options).await {
        Some(verb) => commands.run(verb).await,
        None => Ok(None),
    }
}

fn summary(commands: &Commands, catalog: &Result<Catalog>) -> Vec<String> {
    let workspace = &commands.context.workspace;
    let selection = recorded(workspace);
    let choice = match &selection {
        Ok(Selection::Auto) => "automatic".to_owned(),
        Ok(Selection::Off) => "off".to_owned(),
        Ok(Selection::Manual { profile }) => profile.id.clone(),
        Err(fault) => fault.to_string(),
    };
    let state = match catalog {
        Ok(Catalog { examples, invalid }) => format!("{} valid, {} skipped", examples.len(), invalid.len()),
        Err(fault) => fault.to_string(),
    };
    let mut lines = vec![
        format!("Choice: {choice}"),
        format!("Library: {state}, in {}", catalog::root(workspace).display()),
    ];
    if matches!(selection, Ok(Selection::Auto)) {
        lines.extend(
            commands.bindings().iter().flatten().take(MOST_RULES_IN_SUMMARY).map(ToString::to_string),
        );
    }
    lines
}

fn how_to(commands: &Commands) -> Report {
    let text = format!(
        "Make a folder in {}, named with a-z, 0-9 and hyphens, that holds:\n  \
         user.md and assistant.md: the example's two messages\n  \
         user.2.md and assistant.2.md, and so on: further exchanges (optional)\n  \
         profile.json: {{\"schemaVersion\": 1, \"id\": \"<folder>\", \"name\": \"…\", \"description\": \"…\"}} (optional)",
        catalog::root(&commands.context.workspace).display()
    );
    Report::new(text, serde_json::Value::Null)
}
