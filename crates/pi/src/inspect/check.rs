//! `check`: everything that is wrong in any file.

use serde_json::json;

use base::Context;
use base::error::Problem;
use base::feature::Declaration;
use base::files::{Scope, json};
use base::ports::Level;
use base::report::Report;

use super::inspector::Inspector;
use crate::other_extensions::OtherExtensions;
use crate::pi_settings::names_package;

pub async fn check(inspector: &Inspector, context: &Context) -> Report {
    let workspace = &context.workspace;
    let engine = &inspector.driver.engine;
    let problems = engine.check(context).await;
    let listed = Scope::BOTH
        .map(|scope| json::load::<serde_json::Value>(&workspace.path(scope, "settings.json")).ok().flatten());
    let mut sources = Vec::new();
    for settings in listed.iter().flatten() {
        let entries =
            ["packages", "extensions"].into_iter().filter_map(|key| settings[key].as_array()).flatten();
        sources.extend(entries.filter_map(|entry| entry.as_str().or(entry["source"].as_str())));
    }
    let loaded_original = |declaration: &Declaration| {
        let package = declaration.original?.package;
        let is_listed = sources.iter().any(|source| names_package(source, package));
        (is_listed || engine.is_left_to_original(declaration.name)).then_some(package)
    };
    let originals: Vec<_> = engine.declarations().iter().filter_map(loaded_original).collect();
    let cli = inspector
        .other_extensions
        .as_ref()
        .map(OtherExtensions::own_cli)
        .or_else(|| std::env::current_exe().ok())
        .unwrap_or_default();

    let errors = problems.iter().filter(|problem| !problem.is_warning).count();
    let mut lines: Vec<_> = problems.iter().map(Problem::with_level).collect();
    lines.extend(originals.iter().map(|original| {
        format!("warning: {original} is installed too, and keeps its job until you remove it")
    }));
    lines.insert(0, format!("{errors} error(s), {} warning(s)", problems.len() - errors + originals.len()));
    lines.push(format!("CLI: {}", cli.display()));
    let json = json!({ "view": "check", "errors": errors, "problems": problems, "originals": originals, "cli": cli });
    Report::new(lines.join("\n"), json).at(if errors > 0 { Level::Error } else { Level::Info })
}
