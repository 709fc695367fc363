//! The dialogs that every library has.

use std::fmt::Display;

use super::Ref;
use super::binding::{Binding, Pattern, Rule};
use base::dialogs::Dialogs;
use base::error::{Error, Location, Result};
use base::files::{Scope, Workspace};
use base::ports::{Choice, Level};
use base::report::Report;
use base::text::{random_hex, unix_line_ends};

pub const BACK: &str = "Back to the menu";

pub trait Library: Sync {
    type Error: Display + Send;

    fn choices(&self) -> Vec<(Choice, Ref)>;
    fn bindings(&self) -> Result<Vec<Binding>, Self::Error>;
    fn bind(&self, target: &Ref, rule: Rule) -> Result<Report, Self::Error>;
    fn unbind(&self, binding: &Binding) -> Result<Report, Self::Error>;
}

/// `None` means back to the menu.
pub async fn pick_entry(dialogs: Dialogs<'_>, library: &impl Library, title: &str) -> Option<Ref> {
    let choices = library.choices();
    if choices.is_empty() {
        dialogs.notify(Level::Warning, "There are no valid profiles yet. Create one first.");
        return None;
    }
    pick_or_back(dialogs, title, choices).await
}

async fn pick_or_back<T>(dialogs: Dialogs<'_>, title: &str, choices: Vec<(Choice, T)>) -> Option<T> {
    let options: Vec<_> = choices
        .into_iter()
        .map(|(choice, value)| (choice, Some(value)))
        .chain([(Choice::new(BACK, ""), None)])
        .collect();
    dialogs.pick(title, &[], options).await?
}

/// Asks for a provider, then for one of its models or any. Providers with credentials come first.
pub async fn pick_rule(dialogs: Dialogs<'_>) -> Option<Rule> {
    let mut models = dialogs.models.list().await?;
    models.sort_by(|a, b| (!a.has_credentials, &a.provider).cmp(&(!b.has_credentials, &b.provider)));
    let providers: Vec<_> = (models.chunk_by(|a, b| a.provider == b.provider))
        .map(|group| {
            let note = if group[0].has_credentials { "" } else { " (no credentials)" };
            (Choice::new(format!("{}{note}", group[0].provider), ""), group)
        })
        .collect();
    let group = dialogs.pick("Provider", &[], providers).await?;
    let provider = &group[0].provider;
    let mut options: Vec<_> =
        group.iter().filter_map(|model| Some((Choice::new(&model.id, ""), model.id.parse().ok()?))).collect();
    options.push((Choice::new(format!("(any model of {provider})"), ""), Pattern::default()));
    Some(Rule { provider: provider.parse().ok()?, model: dialogs.pick("Model", &[], options).await? })
}

pub async fn manage_bindings(dialogs: Dialogs<'_>, library: &impl Library) {
    enum Action {
        Stay,
        Add,
        Remove,
    }
    loop {
        let bindings = match library.bindings() {
            Ok(bindings) => bindings,
            Err(error) => return dialogs.show(Err(error)),
        };
        let choice = |binding: &Binding| {
            Choice::new(binding.to_string(), &binding.id).previewing(&binding.at.to_string())
        };
        let mut options: Vec<_> = bindings.iter().map(|binding| (choice(binding), Action::Stay)).collect();
        options.push((Choice::new("Add a binding", ""), Action::Add));
        options.push((Choice::new("Remove a binding", ""), Action::Remove));
        match pick_or_back(dialogs, "Bindings", options).await {
            None => return,
            Some(Action::Stay) => {}
            Some(Action::Add) => {
                if let Some(target) = pick_entry(dialogs, library, "Bind which profile?").await
                    && let Some(rule) = pick_rule(dialogs).await
                {
                    dialogs.show(library.bind(&target, rule));
                }
            }
            Some(Action::Remove) => {
                let options = bindings.iter().map(|binding| (choice(binding), binding)).collect();
                if let Some(binding) = pick_or_back(dialogs, "Remove which binding?", options).await {
                    dialogs.show(library.unbind(binding));
                }
            }
        }
    }
}

/// Opens a file's current text in the editor and saves the result, unless `objection` has one.
/// Returns whether the file changed. Text that cannot be saved is kept in a draft.
pub async fn edit_file(
    dialogs: Dialogs<'_>,
    workspace: &Workspace,
    (scope, name): (Scope, &str),
    before: &str,
    objection: impl Fn(&str) -> Option<String>,
) -> Result<bool> {
    let path = workspace.path(scope, name);
    let shown = unix_line_ends(before);
    let Some(edited) =
        dialogs.edit(&format!("Edit {}", path.file_name().unwrap_or_default().display()), &shown).await
    else {
        return Ok(false);
    };
    // Pi's editor trims the text and expands tabs, which is no edit.
    if [shown.trim(), shown.replace('\t', "    ").trim()].contains(&edited.trim()) {
        return Ok(false);
    }
    let line_end = if before.contains("\r\n") { "\r\n" } else { "\n" };
    let after = format!("{}\n", unix_line_ends(&edited).trim_end()).replace('\n', line_end);
    let editor = workspace.editor()?;
    let cause = match objection(&after) {
        Some(objection) => Error::from(Location::file(&path).problem(objection)),
        None => match editor.swap_text(scope, name, Some(before), &after) {
            Ok(()) => return Ok(true),
            Err(error) => error,
        },
    };
    let draft = workspace.state_path("drafts").join(format!("{}.md", random_hex::<4>()));
    editor.swap_text(Scope::Global, &draft.to_string_lossy(), None, &after)?;
    Err(Location::file(draft)
        .problem(format_args!("your text is kept here, and was not saved to {cause}"))
        .into())
}
