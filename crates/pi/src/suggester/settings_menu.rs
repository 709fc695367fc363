//! `/suggesterSettings`.

use serde_json::json;

use super::verbs::{Commands, Target, value_of};
use base::error::Result;
use base::ports::Choice;

use base::report::Report;

const THINKING: &[&str] = &["session-default", "minimal", "low", "medium", "high", "xhigh"];
const SWITCH: &[&str] = &["true", "false"];
/// Each with the values to pick from; the others are typed.
const KEYS: [(&str, &[&str]); 14] = [
    ("inference.suggesterModel", &[]),
    ("inference.suggesterThinking", THINKING),
    ("inference.seederModel", &[]),
    ("inference.seederThinking", THINKING),
    ("suggestion.customInstruction", &[]),
    ("suggestion.displayMode", &["ghost", "widget"]),
    (
        "suggestion.ghostAcceptKeys",
        &[r#"["space","right","tab"]"#, r#"["space"]"#, r#"["right"]"#, r#"["tab"]"#],
    ),
    ("suggestion.strategy", &["compact", "transcript-steering"]),
    ("suggestion.maxSuggestionChars", &[]),
    ("suggestion.fastPathContinueOnError", SWITCH),
    ("suggestion.prefillOnlyWhenEditorEmpty", SWITCH),
    ("suggestion.showUsageInPanel", SWITCH),
    ("suggestion.showPanelStatus", SWITCH),
    ("reseed.enabled", SWITCH),
];

#[derive(Clone, Copy)]
enum Action {
    Switch,
    Scope,
    Key(&'static str, &'static [&'static str]),
    Variants,
    Compare,
}

pub async fn run(commands: &Commands<'_>) {
    let (dialogs, mut target) = (commands.context.dialogs(), Target::Project);
    loop {
        let config = commands.config();
        let values = json!(config);
        let key = |(path, options): (&'static str, _)| {
            let (group, key) = path.split_once('.').unwrap_or_default();
            let value =
                values[group][key].as_str().map_or_else(|| values[group][key].to_string(), str::to_owned);
            (Choice::new(key.replace("enabled", path), value), Action::Key(path, options))
        };
        let first = [
            (Choice::new("Suggester", format!("{:?}", commands.activation()).to_lowercase()), Action::Switch),
            (Choice::new("Save changes for", format!("{target:?}").to_lowercase()), Action::Scope),
        ];
        let last = [
            (Choice::new("Variants", &config.variant), Action::Variants),
            (Choice::new("A/B test", "compare two variants"), Action::Compare),
        ];
        let options: Vec<_> = first.into_iter().chain(KEYS.map(key)).chain(last).collect();
        match dialogs.pick("Suggester settings", &[], options).await {
            None => return,
            Some(Action::Scope) => {
                target = if target == Target::User { Target::Project } else { Target::User }
            }
            Some(action) => {
                act(commands, action, target).await.into_iter().for_each(|result| dialogs.show(result))
            }
        }
    }
}

/// `None` when the user backs out.
async fn act(commands: &Commands<'_>, action: Action, target: Target) -> Option<Result<Report>> {
    let dialogs = commands.context.dialogs();
    let variant = async |title| {
        dialogs.pick_label(title, commands.variants().variants.into_keys().collect::<Vec<_>>()).await
    };
    match action {
        Action::Scope => None,
        Action::Switch => {
            let state = dialogs.pick_label("Suggester", ["on", "free", "off"]).await?;
            Some(commands.switch(state != "off", state == "free"))
        }
        Action::Key("suggestion.customInstruction", _) => {
            commands.instruction(&["set".into(), format!("{target:?}").to_lowercase()]).await.transpose()
        }
        Action::Key(path, []) if path.ends_with("Model") => {
            Some(commands.set(target, path, dialogs.pick_model().await?.into()))
        }
        Action::Key(path, []) => Some(commands.set(target, path, value_of(&dialogs.input(path, "").await?))),
        Action::Key(path, options) => {
            Some(commands.set(target, path, value_of(dialogs.pick_label(path, options.to_vec()).await?)))
        }
        Action::Variants => {
            let verb = dialogs.pick_label("Variants", ["use", "create", "set", "rename", "delete"]).await?;
            let mut words = vec![verb.to_owned()];
            if verb != "create" {
                words.push(variant("Which variant?").await?);
            }
            match verb {
                "create" | "rename" => words.push(dialogs.input("Its name", "").await?.replace(' ', "-")),
                "set" => words.extend(
                    dialogs.input("Key and value", "strategy compact").await?.split(' ').map(str::to_owned),
                ),
                _ => {}
            }
            Some(commands.variant(&words))
        }
        Action::Compare => commands
            .ab(&["test".into(), variant("Variant A").await?, variant("Variant B").await?])
            .await
            .transpose(),
    }
}
