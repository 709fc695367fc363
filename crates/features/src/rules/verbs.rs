//! `/brief rules` and `pi-brief rules`.

use std::collections::HashSet;

use serde_json::json;

use super::NAME;
use super::library::{Options, RuleSet};
use super::matcher::in_project;
use super::rule::{Mode, Rule};
use super::state::{Firing, State};
use base::command::{Outcome, Run};
use base::error::{Problem, Result};
use base::files::{Reader, Scope, set_path};
use base::report::{Report, Table};
use base::settings;
use base::text::estimate_tokens;
use base::{Context, Memory};

const MOST_FILES: usize = 200_000;

/// Show each rule and whether it fired
#[derive(clap::Parser)]
pub struct List {
    /// A path to test the rules against, or "import" to use Claude Code's and Cursor's too
    path: Option<String>,
}

impl Run<Memory<State>> for List {
    async fn run(self, memory: &Memory<State>, context: &Context) -> Outcome {
        run(self.path.as_deref(), memory, context).await.map(Some)
    }
}

async fn run(word: Option<&str>, memory: &Memory<State>, context: &Context) -> Result<Report> {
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
    let all = context.settings();
    let is_enabled = all.is_enabled(NAME);
    let settings: Options = all.get(NAME);
    let mut reader = Reader::new(workspace);
    let library = if is_enabled { RuleSet::load(&mut reader, &settings) } else { RuleSet::default() };
    let path = word.filter(|word| *word != "import");
    let matching: HashSet<usize> = match path {
        Some(typed) => {
            in_project(workspace, typed).iter().flat_map(|path| library.matcher.path(path)).collect()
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
    let fired = memory.read(|state| state.fired.clone());
    let held = context.conversation.held_notes().await.unwrap_or_default();
    let state = |index: usize, rule: &Rule| match (rule.mode, fired.get(&rule.name), path) {
        _ if context.model.is_some() && !rule.fits(context.model.as_ref()) => "not for this model".to_owned(),
        (Mode::Triggered, _, Some(path)) => {
            format!("{} {path}", if matching.contains(&index) { "matches" } else { "does not match" })
        }
        (_, Some(Firing { reason: why, is_over_budget: true }), _) => format!("over the budget ({why})"),
        (Mode::Always, ..) => "always on".to_owned(),
        (Mode::OnDemand, ..) => "listed for the model".to_owned(),
        (Mode::Manual, ..) => "never sent: it has no trigger or description".to_owned(),
        (_, Some(Firing { reason: why, .. }), _) => format!("fired: {why}"),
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
    problems.extend(findings.refusals().map(Problem::warning));
    problems.extend(findings.reminders(context.allow_with()).into_iter().map(Problem::warning));
    let mut lines = vec![format!("{} rule(s); the budget is {} tokens", rules.len(), settings.budget)];
    if word == Some("import") {
        let file = workspace.path(Scope::Global, settings::FILE);
        lines.insert(0, format!("rules.import is on for every project, in {}", file.display()));
    }
    if !is_enabled {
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
