//! The verbs that only read: `list`, `status`, `preview` and `reload`.

use serde_json::{Value, json};

use super::Commands;
use crate::library::Selection;
use crate::prefill::NAME;
use crate::prefill::application::{self, Saved};
use crate::prefill::catalog::{self, Catalog, Example, combined_bytes};
use crate::prefill::choice::{self, Chosen, Environment};
use crate::prefill::config::Config;
use crate::prefill::diagnostic::{Diagnostic, Result};
use base::ports::Level;
use base::report::Report;
use base::text::reversible;

fn labels(example: &Example) -> Value {
    json!({ "id": example.id, "name": reversible(&example.name), "description": reversible(&example.description) })
}

fn headline(Example { id, name, description, .. }: &Example) -> String {
    reversible(&if description.is_empty() {
        format!("{id}: {name}")
    } else {
        format!("{id}: {name} — {description}")
    })
}

pub(super) fn transcript(example: &Example) -> String {
    let turns = |it: &base::brief::Exchange| {
        format!("User: {}\nAssistant: {}", it.user.trim_end(), it.assistant.trim_end())
    };
    reversible(&example.exchanges().iter().map(turns).collect::<Vec<_>>().join("\n"))
}

fn skipped(catalog: &Catalog) -> impl Iterator<Item = String> {
    catalog.invalid.iter().map(|fault| format!("Skipped {fault}"))
}

impl Commands<'_> {
    pub(super) fn list(&self) -> Result<Report> {
        let catalog = Catalog::load(&self.context.workspace)?;
        let mut lines: Vec<_> = catalog.examples.iter().map(headline).collect();
        if lines.is_empty() {
            lines.push(format!(
                "There are no profiles in {}.",
                catalog::root(&self.context.workspace).display()
            ));
        }
        lines.extend(skipped(&catalog));
        let profiles: Vec<_> = catalog.examples.iter().map(labels).collect();
        Ok(Report::new(
            lines.join("\n"),
            json!({ "kind": "list", "profiles": profiles, "invalidCandidates": catalog.invalid }),
        ))
    }

    pub(super) fn preview(&self, id: &str) -> Result<Report> {
        let example = Chosen::manually(&self.context.workspace, id)?.example;
        let exchanges = example.exchanges();
        let mut texts = exchanges.iter().map(
            |it| json!({ "userText": reversible(&it.user), "assistantText": reversible(&it.assistant) }),
        );
        let mut profile = labels(&example);
        for (key, text) in texts.next().iter().filter_map(Value::as_object).flatten() {
            profile[key] = text.clone();
        }
        if exchanges.len() > 1 {
            profile["laterExchanges"] = texts.collect();
        }
        let bytes = combined_bytes(&exchanges);
        let text = format!("{} ({bytes} bytes)\n{}", headline(&example), transcript(&example));
        Ok(Report::new(text, json!({ "kind": "preview", "profile": profile, "combinedBytes": bytes })))
    }

    pub(super) fn reload(&self) -> Report {
        let failed =
            |fault: &Diagnostic| (fault.to_string(), json!({ "status": "failed", "diagnostic": fault }));
        let (catalog, config) =
            (Catalog::load(&self.context.workspace), Config::load(&self.context.workspace));
        let is_clean = config.is_ok() && catalog.as_ref().is_ok_and(|catalog| catalog.invalid.is_empty());
        let (catalog_text, catalog) = catalog.map_or_else(|fault| failed(&fault), |catalog| {
            let lines: Vec<_> = [format!("{} valid profile(s)", catalog.examples.len())].into_iter().chain(skipped(&catalog)).collect();
            (lines.join("\n"), json!({ "status": "loaded", "profileCount": catalog.examples.len(), "invalidCandidates": catalog.invalid }))
        });
        let (config_text, config) = config.map_or_else(
            |fault| failed(&fault),
            |Config { default, .. }| {
                (
                    format!("default {}", default.as_deref().unwrap_or("none")),
                    json!({ "status": "loaded", "defaultProfileId": default }),
                )
            },
        );
        let json = json!({ "kind": "reloaded", "catalog": catalog, "configuration": config });
        Report::new(format_args!("Library: {catalog_text}\nConfiguration: {config_text}"), json)
            .at(if is_clean { Level::Info } else { Level::Warning })
    }

    pub(super) fn suppression(&self) -> Option<&'static str> {
        let settings = self.context.settings();
        if !settings.is_enabled(NAME) {
            return Some("prefill is switched off in pi-brief.json");
        }
        application::suppression(&settings.get(NAME), self.context)
    }

    pub(super) fn status(&self) -> Result<Report> {
        let context = self.context;
        let (selection, environment) = (choice::recorded(&context.workspace)?, Environment::of(context));
        let chosen = selection.pinned().map(|profile| profile.id.as_str());
        let mut lines = vec![format!(
            "Choice: {}",
            chosen.unwrap_or(if selection == Selection::Off { "off" } else { "automatic" })
        )];
        lines.push(match (self.suppression(), choice::for_new_conversation(context)) {
            (Some(reason), _) => format!("New conversations: no example, as {reason}"),
            (_, Ok(Ok(next))) => format!("New conversations: {}", next.example.id),
            (_, Ok(Err(reason))) => format!("New conversations: no example, as {reason}"),
            (_, Err(fault)) => format!("New conversations: no example: {fault}"),
        });
        let (text, application) = match context.in_session.then(|| application::saved(context)) {
            None => (None, json!({ "kind": "indeterminate" })),
            Some(Ok(Saved::Undecided | Saved::Removed)) => {
                (Some("no example".to_owned()), json!({ "kind": "none" }))
            }
            Some(Err(fault)) => {
                (Some(format!("no example: {fault}")), json!({ "kind": "invalid", "diagnostic": fault }))
            }
            Some(Ok(Saved::Applied(applied))) => {
                let mut json = json!(applied.provenance);
                (json["kind"], json["refreshes"]) = (json!("committed"), json!(0));
                let field = |key: &str| json[key].as_str().unwrap_or("unknown").to_owned();
                let (id, bytes) = (field("profileId"), applied.provenance.combined_bytes);
                (
                    Some(format!(
                        "{id}, {bytes} bytes, source {}, applied on {}/{}",
                        field("source"),
                        field("provider"),
                        field("model")
                    )),
                    json,
                )
            }
        };
        let unsent = self.suppression().filter(|_| application["kind"] == "committed");
        lines.extend(text.map(|text| match unsent {
            Some(reason) => {
                format!("This conversation: nothing is sent now, as {reason}. It has saved {text}")
            }
            None => format!("This conversation: {text}"),
        }));
        let json = json!({
            "kind": "status",
            "pendingProfileId": chosen,
            "explicitOff": selection == Selection::Off,
            "environment": environment,
            "application": application,
        });
        Ok(Report::new(lines.join("\n"), json))
    }
}
