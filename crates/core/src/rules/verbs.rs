//! `/brief rules` and `pi-brief rules`.

use std::collections::HashSet;

use serde_json::json;

use super::Library;
use super::matcher::in_project;
use super::rule::{Mode, Rule};
use crate::commands::{Context, approval};
use crate::error::{Problem, Result};
use crate::report::{Report, Table};
use crate::settings::{self, Settings};
use crate::store::{Reader, Scope, set_path};
use crate::text::estimate_tokens;

const MOST_FILES: usize = 200_000;

/// `word` is `import`, or a path to test the rules against.
pub async fn run(context: &Context, word: Option<&str>) -> Result<Report> {
    let workspace = &context.workspace;
    if word == Some("import") {
        workspace.editor()?.edit_json(
            Scope::Global,
            settings::FILE,
            |_| (),
            |root| {
                set_path(root, &["rules", "import"], json!(true));
                Ok(())
            },
        )?;
    }
    let settings = Settings::of(workspace).rules;
    let mut reader = Reader::new(workspace);
    let library = Library::load(&mut reader, &settings);
    let path = word.filter(|word| *word != "import");
    let matching: HashSet<usize> = match path {
        Some(typed) => {
            in_project(&workspace.cwd, typed).iter().flat_map(|path| library.matcher.path(path)).collect()
        }
        None if library.rules.iter().all(|rule| rule.paths.is_empty()) => HashSet::new(),
        None => {
            let walk = ignore::WalkBuilder::new(&workspace.cwd)
                .hidden(false)
                .filter_entry(|entry| entry.file_name() != ".git")
                .build();
            let files = walk
                .flatten()
                .take(MOST_FILES)
                .filter_map(|entry| Some(entry.path().strip_prefix(&workspace.cwd).ok()?.to_owned()));
            files.flat_map(|file| library.matcher.path(&file)).collect()
        }
    };
    let fired = context.session.as_ref().map(|session| session.fired.lock().clone()).unwrap_or_default();
    let held = crate::session::held_notes(context).await;
    let state = |index: usize, rule: &Rule| match (rule.mode, fired.get(&rule.name), path) {
        _ if context.model.is_some() && !rule.fits(context.model.as_ref()) => "not for this model".to_owned(),
        (Mode::Triggered, _, Some(path)) => {
            format!("{} {path}", if matching.contains(&index) { "matches" } else { "does not match" })
        }
        (_, Some((why, true)), _) => format!("over the budget ({why})"),
        (Mode::Always, ..) => "always on".to_owned(),
        (Mode::OnDemand, ..) => "listed for the model".to_owned(),
        (Mode::Manual, ..) => "never sent: it has no trigger or description".to_owned(),
        (_, Some((why, _)), _) => format!("fired: {why}"),
        _ if held.iter().any(|key| key.tag == rule.tag()) => "fired earlier".to_owned(),
        _ if !rule.paths.is_empty() && !matching.contains(&index) => {
            "not fired; its paths match nothing in the repository".to_owned()
        }
        _ => "not fired".to_owned(),
    };
    let rules: Vec<_> = library
        .rules
        .iter()
        .enumerate()
        .map(|(index, rule)| (rule, estimate_tokens(&rule.body), state(index, rule)))
        .collect();
    let findings = reader.finish();
    let mut problems = findings.problems.clone();
    problems.extend(approval::refusals(&findings).map(Problem::warning));
    problems.extend(
        findings
            .unapproved()
            .map(|claim| approval::reminder(workspace, claim, context.session.is_some()).warning()),
    );
    let mut lines = vec![format!("{} rule(s); the budget is {} tokens", rules.len(), settings.budget)];
    if word == Some("import") {
        let file = workspace.path(Scope::Global, settings::FILE);
        lines.insert(0, format!("rules.import is on for every project, in {}", file.display()));
    }
    if !settings.enabled.0 {
        lines = vec!["Rules are switched off in pi-brief.json.".to_owned()];
    }
    if !library.replaced.is_empty() {
        lines.push(format!("This project replaces your own: {}", library.replaced.join(", ")));
    }
    if !rules.is_empty() {
        let row = |(rule, tokens, state): &(&Rule, usize, String)| {
            [rule.name.clone(), rule.priority.to_string(), format!("~{tokens}"), state.clone()]
        };
        lines.push(format!(
            "\n{}",
            Table::new(["RULE", "PRIORITY", "TOKENS", "STATE"], rules.iter().map(row))
        ));
    }
    lines.extend(problems.iter().map(Problem::with_level));
    let describe = |(rule, tokens, state): &(&Rule, usize, String)| json!({ "name": rule.name, "path": rule.at.path, "mode": rule.mode, "priority": rule.priority, "estimatedTokens": tokens, "state": state });
    let json = json!({ "view": "rules", "budget": settings.budget, "rules": rules.iter().map(describe).collect::<Vec<_>>(), "problems": problems });
    Ok(Report::new(lines.join("\n"), json))
}
