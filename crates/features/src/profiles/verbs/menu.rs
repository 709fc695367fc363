//! The `/sp` menu. Each item asks for what its verb needs, and then is that verb.

use base::error::Result;
use base::files::Scope;
use base::ports::{Choice, Level};
use base::report::Report;

use super::bind::{self, Bind};
use super::configure::SETTABLE;
use super::grammar::{Probe, Verb};
use super::invocation::Invocation;
use super::scope::ScopeOption;
use super::{list, write};
use crate::choosing::binding::Binding;
use crate::choosing::dialogs::{Bindable, manage_bindings, pick_target};
use crate::choosing::model_filter::ModelFilter;
use crate::choosing::selection::Ref;

#[derive(Clone, Copy)]
enum MenuItem {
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

const ITEMS: [(MenuItem, &str, &str); 12] = [
    (MenuItem::Choose, "Choose a profile", "pin one for this session"),
    (MenuItem::Automatic, "Automatic", "let bindings and the default decide"),
    (MenuItem::Create, "Create a profile", "write a new Markdown file"),
    (MenuItem::Edit, "Edit a profile", "change its text"),
    (MenuItem::Bindings, "Manage bindings", "a profile for each model"),
    (MenuItem::Default, "Set the default", "for when no binding matches"),
    (MenuItem::Status, "Show status", "what applies, and why"),
    (MenuItem::Preview, "Preview", "the text that the model gets"),
    (MenuItem::Reload, "Reload", "read the files again"),
    (MenuItem::Config, "Show config", "the file and the settings in effect"),
    (MenuItem::Setting, "Change a setting", "selection, subagents, position"),
    (MenuItem::Off, "Turn off", "no profile for this session"),
];

/// `None` when the user closes the menu.
pub async fn choose_verb(sp: &Invocation<'_>) -> Option<Verb> {
    loop {
        let options = ITEMS.map(|(item, label, detail)| (Choice::new(label, detail), item));
        let item = sp.context.dialogs().pick("System prompt profiles", &[summary(sp)], options).await?;
        if let Some(verb) = ask(sp, item).await {
            return Some(verb);
        }
    }
}

fn summary(sp: &Invocation) -> String {
    let resolution = sp.resolve(None).resolution;
    match resolution.profile() {
        Some(profile) => format!("{}: {}", resolution.mode, profile.reference),
        None => format!("{}: no profile", resolution.mode),
    }
}

/// `None` leads back to the menu.
async fn ask(sp: &Invocation<'_>, item: MenuItem) -> Option<Verb> {
    let dialogs = sp.context.dialogs();
    let profile = async |title| Some(pick_target(dialogs, sp, title).await?.to_string());
    Some(match item {
        MenuItem::Choose => {
            Verb::Use { profile: profile("Choose a profile").await?, scope: ScopeOption::default() }
        }
        MenuItem::Automatic => Verb::Auto(ScopeOption::default()),
        MenuItem::Create => {
            Verb::Edit { profile: create(sp).await?.to_string(), scope: ScopeOption::default() }
        }
        MenuItem::Edit => {
            Verb::Edit { profile: profile("Edit which profile?").await?, scope: ScopeOption::default() }
        }
        MenuItem::Bindings => {
            manage_bindings(dialogs, sp).await;
            return None;
        }
        MenuItem::Default => {
            Verb::Default { profile: profile("Default profile").await?, scope: ScopeOption::default() }
        }
        MenuItem::Status => Verb::Status(Probe::default()),
        MenuItem::Preview => Verb::Preview(Probe::default()),
        MenuItem::Reload => Verb::Reload,
        MenuItem::Config => Verb::Config(ScopeOption::of(pick_scope(sp).await?)),
        MenuItem::Setting => {
            let options: Vec<_> =
                SETTABLE.iter().map(|it| (Choice::new(it.label, it.values.join(", ")), it)).collect();
            let setting = dialogs.pick("Setting", &[], options).await?;
            let value = dialogs.pick_label(setting.label, setting.values.to_vec()).await?;
            let scope = pick_scope(sp).await?;
            Verb::Set { key: setting.key.to_owned(), value: value.to_owned(), scope: ScopeOption::of(scope) }
        }
        MenuItem::Off => Verb::Off(ScopeOption::default()),
    })
}

async fn pick_scope(sp: &Invocation<'_>) -> Option<Scope> {
    let mut scopes = Scope::BOTH.to_vec();
    scopes.retain(|scope| sp.folders.check_trusted(*scope).is_ok());
    if let [only] = scopes[..] {
        return Some(only);
    }
    let meaning =
        |scope| if scope == Scope::Global { "yours, in every project" } else { "in this project's .pi" };
    let options: Vec<_> =
        scopes.into_iter().map(|it| (Choice::new(it.to_string(), meaning(it)), it)).collect();
    sp.context.dialogs().pick("Scope", &[], options).await
}

async fn create(sp: &Invocation<'_>) -> Option<Ref> {
    let dialogs = sp.context.dialogs();
    let id = dialogs.input("Id of the new profile", "reviewer").await?;
    let scope = pick_scope(sp).await?;
    match write::create(sp, &id, Some(scope)) {
        Ok(created) => {
            dialogs.notify(Level::Info, &created.to_string());
            Some(created.reference)
        }
        Err(error) => {
            dialogs.show(Err(error));
            None
        }
    }
}

impl Bindable for Invocation<'_> {
    const NOUN: &'static str = "profile";

    fn targets(&self) -> Vec<(Choice, Ref)> {
        let mut targets = Vec::new();
        for listed in list::list(self, None).profiles {
            let profile = listed.profile;
            let row = Choice::new(profile.reference.to_string(), profile.description.unwrap_or_default());
            targets.push((row.previewing(&profile.body), profile.reference));
        }
        targets
    }

    fn bindings(&self) -> Result<Vec<Binding>> {
        let configs = self.configs();
        if let Some(fault) = configs.faults().into_iter().next() {
            return Err(fault.into());
        }
        Ok(configs.nearest_first().flat_map(|layer| layer.config.bindings.clone()).collect())
    }

    fn bind(&self, target: &Ref, filter: ModelFilter) -> Result<Report> {
        Bind::default().write(self, target, filter)
    }

    fn unbind(&self, binding: &Binding) -> Result<Report> {
        Ok(self.changed(&bind::unbind(self, &binding.id, Some(binding.scope))?))
    }
}
