//! `suggester settings`, which is also `/suggesterSettings`.

use base::error::Result;
use base::ports::Choice;
use base::report::Report;
use serde_json::Value;

use super::ab::AbVerb;
use super::configure::{self, parse_value};
use super::inference::pick_model;
use super::instruction;
use super::invocation::Invocation;
use super::labels::{ACCEPT_KEYS, Input, PLACE, STRATEGY, THINKING, YES_OR_NO};
use super::scope::ConfigScope;
use super::switch::Switch;
use super::variant::{VariantChange, VariantVerb};
use crate::suggester::activation::Activation;
use crate::suggester::config::Config;

#[derive(Clone, Copy)]
struct Setting {
    label: &'static str,
    path: &'static str,
    input: Input,
}

const fn setting(label: &'static str, path: &'static str, input: Input) -> Setting {
    Setting { label, path, input }
}

const SETTINGS: [Setting; 14] = [
    setting("Model for suggestions", "inference.suggesterModel", Input::Model),
    setting("Thinking for suggestions", "inference.suggesterThinking", THINKING),
    setting("Model for the project summary", "inference.seederModel", Input::Model),
    setting("Thinking for the summary", "inference.seederThinking", THINKING),
    setting("Your instruction", instruction::KEY, Input::Instruction),
    setting("Show suggestions", "suggestion.displayMode", PLACE),
    setting("Accept with", "suggestion.ghostAcceptKeys", ACCEPT_KEYS),
    setting("The model reads", "suggestion.strategy", STRATEGY),
    setting("Most characters", "suggestion.maxSuggestionChars", Input::Number),
    setting("Offer to go on after an error", "suggestion.fastPathContinueOnError", YES_OR_NO),
    setting("Only in an empty editor", "suggestion.prefillOnlyWhenEditorEmpty", YES_OR_NO),
    setting("Show the cost", "suggestion.showUsageInPanel", YES_OR_NO),
    setting("Show warnings", "suggestion.showPanelStatus", YES_OR_NO),
    setting("Keep a project summary", "reseed.enabled", YES_OR_NO),
];

enum MenuItem {
    Switch,
    Scope,
    Setting(Setting),
    Variants,
    Compare,
}

#[derive(Clone, Copy)]
enum VariantItem {
    Use,
    Create,
    Change,
    Rename,
    Delete,
}

/// `None` when the user backs out.
type ItemResult = Option<Result<Report>>;

pub async fn run(invocation: &Invocation<'_>) {
    let dialogs = invocation.context.dialogs();
    let mut scope = ConfigScope::User;
    while let Some(item) = dialogs.pick("Suggester settings", &[], items(invocation, scope)).await {
        let result = match item {
            MenuItem::Scope => {
                scope = if scope == ConfigScope::User { ConfigScope::Project } else { ConfigScope::User };
                continue;
            }
            MenuItem::Switch => switch(invocation).await,
            MenuItem::Setting(setting) => change(invocation, scope, setting).await,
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
    let state = match invocation.activation(&config) {
        Activation::On => "on",
        Activation::Free => "on, without model calls",
        Activation::Off | Activation::Unset => "off",
    };
    let owner = match scope {
        ConfigScope::User => "you, in every project",
        ConfigScope::Project => "this project, in its .pi folder",
    };
    let mut items = vec![
        (Choice::new("Suggester", state), MenuItem::Switch),
        (Choice::new("Save changes for", owner), MenuItem::Scope),
    ];
    for setting in SETTINGS {
        let value = config.get(setting.path).unwrap_or_default();
        items.push((Choice::new(setting.label, setting.input.in_words(&value)), MenuItem::Setting(setting)));
    }
    items.push((Choice::new("Variants", &config.variant), MenuItem::Variants));
    items.push((Choice::new("A/B test", "compare two variants"), MenuItem::Compare));
    items
}

async fn switch(invocation: &Invocation<'_>) -> ItemResult {
    let options = [
        (Choice::new("on", "with model calls"), Switch::On),
        (Choice::new("free", "without model calls"), Switch::Free),
        (Choice::new("off", ""), Switch::Off),
    ];
    let switch = invocation.context.dialogs().pick("Suggester", &[], options).await?;
    Some(switch.run(invocation).map(|switched| Report::of(&switched)))
}

async fn change(invocation: &Invocation<'_>, scope: ConfigScope, setting: Setting) -> ItemResult {
    let value = ask_value(invocation, setting).await?;
    let value =
        if let Input::Instruction = setting.input { value.trim().into() } else { parse_value(&value) };
    let saved = configure::set(invocation, scope, setting.path, value);
    let in_words = |value: &Value| setting.input.in_words(value);
    Some(saved.map(|saved| Report::new(saved.describe(setting.label, in_words), Value::Null)))
}

/// As it would be typed in a command.
async fn ask_value(invocation: &Invocation<'_>, setting: Setting) -> Option<String> {
    let dialogs = invocation.context.dialogs();
    match setting.input {
        Input::Model => pick_model(invocation.context).await,
        Input::Instruction => instruction::ask(invocation).await,
        Input::Number => dialogs.input(setting.label, "").await,
        Input::OneOf(options) => {
            let options: Vec<_> =
                options.iter().map(|(typed, label)| (Choice::new(label, ""), *typed)).collect();
            dialogs.pick(setting.label, &[], options).await.map(str::to_owned)
        }
    }
}

async fn change_variants(invocation: &Invocation<'_>) -> ItemResult {
    let dialogs = invocation.context.dialogs();
    let existing = async || pick_variant(invocation, "Which variant?").await;
    let new_name = async || Some(dialogs.input("Its name", "").await?.replace(' ', "-"));
    let options = [
        (Choice::new("use", "make one the active one"), VariantItem::Use),
        (Choice::new("create", "copy the active one"), VariantItem::Create),
        (Choice::new("set", "change one of its settings"), VariantItem::Change),
        (Choice::new("rename", ""), VariantItem::Rename),
        (Choice::new("delete", ""), VariantItem::Delete),
    ];
    let change = match dialogs.pick("Variants", &[], options).await? {
        VariantItem::Use => VariantChange::Use { name: existing().await? },
        VariantItem::Create => VariantChange::Create { name: new_name().await? },
        VariantItem::Change => ask_override(invocation, existing().await?).await?,
        VariantItem::Rename => VariantChange::Rename { from: existing().await?, to: new_name().await? },
        VariantItem::Delete => VariantChange::Delete { name: existing().await? },
    };
    Some(VariantVerb::Change(change).run(invocation).map(|list| Report::of(&list)))
}

async fn ask_override(invocation: &Invocation<'_>, name: String) -> Option<VariantChange> {
    let key_of = |setting: Setting| setting.path.rsplit('.').next().unwrap_or_default();
    let mut options = Vec::new();
    for setting in SETTINGS.into_iter().filter(|it| Config::group_of_variant_key(key_of(*it)).is_some()) {
        options.push((Choice::new(setting.label, ""), setting));
    }
    let setting = invocation.context.dialogs().pick("Which setting?", &[], options).await?;
    let value = vec![ask_value(invocation, setting).await?];
    Some(VariantChange::Set { name, key: key_of(setting).to_owned(), value })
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
