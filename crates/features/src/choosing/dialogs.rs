//! The dialogs that both menus have.

use base::dialogs::Dialogs;
use base::error::Result;
use base::ports::{Choice, Level};
use base::report::Report;

use super::binding::Binding;
use super::model_filter::{ModelFilter, Pattern};
use super::selection::Ref;

/// What these dialogs need from a feature.
pub trait Bindable: Sync {
    /// What one of its targets is called.
    const NOUN: &'static str;

    /// The profiles or examples that can be chosen.
    fn targets(&self) -> Vec<(Choice, Ref)>;
    fn bindings(&self) -> Result<Vec<Binding>>;
    fn bind(&self, target: &Ref, filter: ModelFilter) -> Result<Report>;
    fn unbind(&self, binding: &Binding) -> Result<Report>;
}

/// `None` means back to the menu.
pub async fn pick_target<F: Bindable>(dialogs: Dialogs<'_>, feature: &F, title: &str) -> Option<Ref> {
    let targets = feature.targets();
    if targets.is_empty() {
        dialogs.notify(Level::Warning, &format!("There are no valid {}s yet. Create one first.", F::NOUN));
        return None;
    }
    pick_or_back(dialogs, title, targets).await
}

async fn pick_or_back<T>(dialogs: Dialogs<'_>, title: &str, choices: Vec<(Choice, T)>) -> Option<T> {
    let mut options: Vec<_> = choices.into_iter().map(|(choice, value)| (choice, Some(value))).collect();
    options.push((Choice::new("Back to the menu", ""), None));
    dialogs.pick(title, &[], options).await?
}

/// Asks for a provider, then for one of its models or any. Providers with credentials come first.
pub async fn pick_models(dialogs: Dialogs<'_>) -> Option<ModelFilter> {
    let mut models = dialogs.models.list().await?;
    models.sort_by_cached_key(|model| (!model.has_credentials, model.provider.clone()));

    let mut providers = Vec::new();
    for group in models.chunk_by(|a, b| a.provider == b.provider) {
        let note = if group[0].has_credentials { "" } else { " (no credentials)" };
        providers.push((Choice::new(format!("{}{note}", group[0].provider), ""), group));
    }
    let group = dialogs.pick("Provider", &[], providers).await?;
    let provider = &group[0].provider;

    let mut patterns = Vec::new();
    for model in group {
        if let Ok(pattern) = model.id.parse() {
            patterns.push((Choice::new(&model.id, ""), pattern));
        }
    }
    patterns.push((Choice::new(format!("(any model of {provider})"), ""), Pattern::default()));
    let model = dialogs.pick("Model", &[], patterns).await?;
    Some(ModelFilter { provider: provider.parse().ok()?, model })
}

enum BindingsItem {
    Existing,
    Add,
    Remove,
}

pub async fn manage_bindings<F: Bindable>(dialogs: Dialogs<'_>, feature: &F) {
    loop {
        let bindings = match feature.bindings() {
            Ok(bindings) => bindings,
            Err(error) => return dialogs.show(Err(error)),
        };
        let mut options: Vec<_> = bindings.iter().map(|it| (row(it), BindingsItem::Existing)).collect();
        options.push((Choice::new("Add a binding", ""), BindingsItem::Add));
        options.push((Choice::new("Remove a binding", ""), BindingsItem::Remove));
        match pick_or_back(dialogs, "Bindings", options).await {
            None => return,
            Some(BindingsItem::Existing) => {}
            Some(BindingsItem::Add) => {
                if let Some(target) = pick_target(dialogs, feature, &format!("Bind which {}?", F::NOUN)).await
                    && let Some(filter) = pick_models(dialogs).await
                {
                    dialogs.show(feature.bind(&target, filter));
                }
            }
            Some(BindingsItem::Remove) => {
                let options = bindings.iter().map(|binding| (row(binding), binding)).collect();
                if let Some(binding) = pick_or_back(dialogs, "Remove which binding?", options).await {
                    dialogs.show(feature.unbind(binding));
                }
            }
        }
    }
}

fn row(binding: &Binding) -> Choice {
    Choice::new(binding.to_string(), &binding.id).previewing(&binding.at.to_string())
}
