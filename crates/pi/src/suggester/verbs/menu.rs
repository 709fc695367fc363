//! `/suggesterSettings`.

use base::error::{Error, Result};
use base::ports::Choice;
use base::report::Report;
use base::text::serde_name;
use serde_json::Value;

use super::ab::AbVerb;
use super::configure::{self, parse_value};
use super::instruction;
use super::invocation::Invocation;
use super::scope::ConfigScope;
use super::switch::Switch;
use super::variant::{VariantChange, VariantVerb};

/// How the user gives a key's value.
#[derive(Clone, Copy)]
enum Input {
    Model,
    Instruction,
    Typed,
    OneOf(&'static [&'static str]),
}

const THINKING: Input = Input::OneOf(&["session-default", "minimal", "low", "medium", "high", "xhigh"]);
const BOOLEAN: Input = Input::OneOf(&["true", "false"]);
const ACCEPT_KEYS: Input =
    Input::OneOf(&[r#"["space","right","tab"]"#, r#"["space"]"#, r#"["right"]"#, r#"["tab"]"#]);
const KEYS: [(&str, Input); 14] = [
    ("inference.suggesterModel", Input::Model),
    ("inference.suggesterThinking", THINKING),
    ("inference.seederModel", Input::Model),
    ("inference.seederThinking", THINKING),
    (instruction::KEY, Input::Instruction),
    ("suggestion.displayMode", Input::OneOf(&["ghost", "widget"])),
    ("suggestion.ghostAcceptKeys", ACCEPT_KEYS),
    ("suggestion.strategy", Input::OneOf(&["compact", "transcript-steering"])),
    ("suggestion.maxSuggestionChars", Input::Typed),
    ("suggestion.fastPathContinueOnError", BOOLEAN),
    ("suggestion.prefillOnlyWhenEditorEmpty", BOOLEAN),
    ("suggestion.showUsageInPanel", BOOLEAN),
    ("suggestion.showPanelStatus", BOOLEAN),
    ("reseed.enabled", BOOLEAN),
];

enum MenuItem {
    Switch,
    Scope,
    Key { path: &'static str, input: Input },
    Variants,
    Compare,
}

/// `None` when the user backs out.
type ItemResult = Option<Result<Report>>;

pub async fn run(invocation: &Invocation<'_>) {
    let dialogs = invocation.context.dialogs();
    let mut scope = ConfigScope::Project;
    while let Some(item) = dialogs.pick("Suggester settings", &[], items(invocation, scope)).await {
        let result = match item {
            MenuItem::Scope => {
                scope = if scope == ConfigScope::User { ConfigScope::Project } else { ConfigScope::User };
                continue;
            }
            MenuItem::Switch => switch(invocation).await,
            MenuItem::Key { path, input } => set_key(invocation, scope, path, input).await,
            MenuItem::Variants => change_variants(invocation).await,
            MenuItem::Compare => compare(invocation).await,
        };
        if let Some(result) = result {
            dialogs.show(result);
        }
    }
}

fn items(invocation: &Invocation, scope: ConfigScope) -> Vec<(Choice, MenuItem)> {
    let config = invocation.config();
    let mut items = vec![
        (Choice::new("Suggester", serde_name(invocation.activation(&config))), MenuItem::Switch),
        (Choice::new("Save changes for", scope.name()), MenuItem::Scope),
    ];
    for (path, input) in KEYS {
        let label = match path.split_once('.') {
            Some((_, key)) if key != "enabled" => key,
            _ => path,
        };
        let value = match config.get(path).unwrap_or_default() {
            Value::String(text) => text,
            other => other.to_string(),
        };
        items.push((Choice::new(label, value), MenuItem::Key { path, input }));
    }
    items.push((Choice::new("Variants", &config.variant), MenuItem::Variants));
    items.push((Choice::new("A/B test", "compare two variants"), MenuItem::Compare));
    items
}

async fn switch(invocation: &Invocation<'_>) -> ItemResult {
    let options = [("on", Switch::On), ("free", Switch::Free), ("off", Switch::Off)];
    let options = options.map(|(label, switch)| (Choice::new(label, ""), switch));
    let switch = invocation.context.dialogs().pick("Suggester", &[], options).await?;
    Some(switch.run(invocation).map(|switched| Report::of(&switched)))
}

async fn set_key(invocation: &Invocation<'_>, scope: ConfigScope, path: &str, input: Input) -> ItemResult {
    let dialogs = invocation.context.dialogs();
    let value = match input {
        Input::Instruction => return instruction::edit(invocation, scope).await.transpose(),
        Input::Model => dialogs.pick_model().await?.into(),
        Input::Typed => parse_value(&dialogs.input(path, "").await?),
        Input::OneOf(options) => parse_value(dialogs.pick_label(path, options.to_vec()).await?),
    };
    Some(configure::set(invocation, scope, path, value).map(|set| Report::of(&set)))
}

async fn change_variants(invocation: &Invocation<'_>) -> ItemResult {
    let dialogs = invocation.context.dialogs();
    let existing = async || pick_variant(invocation, "Which variant?").await;
    let new_name = async || Some(dialogs.input("Its name", "").await?.replace(' ', "-"));
    let change = match dialogs.pick_label("Variants", ["use", "create", "set", "rename", "delete"]).await? {
        "use" => VariantChange::Use { name: existing().await? },
        "create" => VariantChange::Create { name: new_name().await? },
        "rename" => VariantChange::Rename { from: existing().await?, to: new_name().await? },
        "delete" => VariantChange::Delete { name: existing().await? },
        _ => {
            let name = existing().await?;
            let typed = dialogs.input("Key and value", "strategy compact").await?;
            let Some((key, value)) = typed.split_once(' ') else {
                return Some(Err(Error::Invalid("give a key and a value".into())));
            };
            VariantChange::Set { name, key: key.to_owned(), value: vec![value.to_owned()] }
        }
    };
    Some(VariantVerb::Change(change).run(invocation).map(|list| Report::of(&list)))
}

async fn compare(invocation: &Invocation<'_>) -> ItemResult {
    let a = pick_variant(invocation, "Variant A").await?;
    let b = pick_variant(invocation, "Variant B").await?;
    AbVerb::Test { a, b }.run(invocation).await.transpose()
}

async fn pick_variant(invocation: &Invocation<'_>, title: &str) -> Option<String> {
    let names: Vec<String> = invocation.variants().variants.into_keys().collect();
    invocation.context.dialogs().pick_label(title, names).await
}
