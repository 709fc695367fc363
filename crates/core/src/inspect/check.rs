//! `check`: everything that is wrong in any file.

use serde_json::json;

use super::strays::strays;
use crate::commands::{Context, approval, survey};
use crate::error::Problem;
use crate::host::Level;
use crate::report::Report;
use crate::store::pi_settings::names_package;
use crate::store::{Scope, json};
use crate::{facts, prefill, profiles, routing, suggester};

const ORIGINALS: [&str; 5] =
    [facts::ORIGINAL, profiles::ORIGINAL, prefill::ORIGINAL, routing::ORIGINAL, suggester::ORIGINAL];

pub async fn check(context: &Context) -> Report {
    let workspace = &context.workspace;
    let findings = survey(workspace);
    let refused = approval::refusals(&findings).map(|problem| problem.coded("untrusted"));
    let unapproved = findings
        .unapproved()
        .map(|claim| approval::reminder(workspace, claim, context.session.is_some()).coded("unapproved"));
    let faults = [findings.problems.clone(), routing::verbs::problems(context).await].concat();
    let problems = Problem::distinct(
        faults.into_iter().chain(refused.chain(unapproved).chain(strays(workspace)).map(Problem::warning)),
    );

    let listed = Scope::BOTH
        .map(|scope| json::load::<serde_json::Value>(&workspace.path(scope, "settings.json")).ok().flatten());
    let mut sources = Vec::new();
    for settings in listed.iter().flatten() {
        let entries =
            ["packages", "extensions"].into_iter().filter_map(|key| settings[key].as_array()).flatten();
        sources.extend(entries.filter_map(|entry| entry.as_str().or(entry["source"].as_str())));
    }
    let is_loaded = |original: &&str| {
        sources.iter().any(|source| names_package(source, original))
            || context.session.as_ref().is_some_and(|session| session.is_beside(original))
    };
    let originals: Vec<_> = ORIGINALS.into_iter().filter(is_loaded).collect();
    let cli = context
        .session
        .as_ref()
        .map(|session| session.neighbours.own_cli())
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
