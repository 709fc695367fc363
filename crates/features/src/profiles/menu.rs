//! The `/sp` menu. Each action asks for what its verb needs, and then is that verb.

use super::verbs::{Commands, SETTINGS, Verb};
use crate::library::flows::{manage_bindings, pick_entry};
use base::files::{Scope, Trust};
use base::ports::Choice;
use base::text::serde_name;

#[derive(Clone, Copy)]
enum Action {
    Choose,
    Automatic,
    Create,
    Edit,
    Bindings,
    Default,
    Status,
    Preview,
    Reload,
    Config,
    Setting,
    Off,
}

const ACTIONS: [(Action, &str, &str); 12] = [
    (Action::Choose, "Choose a profile", "pin one for this session"),
    (Action::Automatic, "Automatic", "let bindings and the default decide"),
    (Action::Create, "Create a profile", "write a new Markdown file"),
    (Action::Edit, "Edit a profile", "change its text"),
    (Action::Bindings, "Manage bindings", "list, add or remove rules by model"),
    (Action::Default, "Set the default", "for when no binding matches"),
    (Action::Status, "Show status", "what applies, and why"),
    (Action::Preview, "Preview", "the text that the model gets"),
    (Action::Reload, "Reload", "read the files again"),
    (Action::Config, "Show config", "the file and the settings in effect"),
    (Action::Setting, "Change a setting", "selection, subagents, position"),
    (Action::Off, "Turn off", "no profile for this session"),
];

/// `None` when the user closes the menu.
pub async fn run(commands: &Commands<'_>) -> Option<Verb> {
    loop {
        let options = ACTIONS.map(|(action, label, detail)| (Choice::new(label, detail), action));
        let action =
            commands.context.dialogs().pick("System prompt profiles", &commands.summary(), options).await?;
        if let Some(verb) = ask(commands, action).await {
            return Some(verb);
        }
    }
}

/// `None` leads back to the menu.
async fn ask(commands: &Commands<'_>, action: Action) -> Option<Verb> {
    let dialogs = commands.context.dialogs();
    let profile = async |title| Some(pick_entry(dialogs, commands, title).await?.to_string());
    let scope = async || match commands.context.workspace.trust() {
        Trust::Refused => Some(Scope::Global),
        _ => dialogs.pick_label("Scope", Scope::BOTH).await,
    };
    Some(match action {
        Action::Choose => Verb::Use { profile: profile("Choose a profile").await?, scope: None },
        Action::Automatic => Verb::Auto { scope: None },
        Action::Create => {
            let id = dialogs.input("Id of the new profile", "reviewer").await?;
            let scope = scope().await?;
            let created = commands.create(&id, Some(scope));
            let profile = created.as_ref().ok().map(|report| serde_name(&report.json["ref"]));
            dialogs.show(created);
            Verb::Edit { profile: profile? }
        }
        Action::Edit => Verb::Edit { profile: profile("Edit which profile?").await? },
        Action::Bindings => {
            manage_bindings(dialogs, commands).await;
            return None;
        }
        Action::Default => Verb::Default { profile: profile("Default profile").await?, scope: None },
        Action::Status => Verb::Status(Default::default()),
        Action::Preview => Verb::Preview(Default::default()),
        Action::Reload => Verb::Reload,
        Action::Config => Verb::Config { scope: Some(scope().await?) },
        Action::Setting => {
            let options = SETTINGS.map(|(key, values)| (Choice::new(key, values.join(", ")), (key, values)));
            let (key, values) = dialogs.pick("Setting", &[], options).await?;
            let value = dialogs.pick_label(key, values.to_vec()).await?;
            Verb::Set { key: key.to_owned(), value: value.to_owned(), scope: Some(scope().await?) }
        }
        Action::Off => Verb::Off { scope: None },
    })
}
