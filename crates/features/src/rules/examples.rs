//! Runs a rule's `fires` and `quiet`.

use std::sync::Arc;

use base::error::{Location, Problem};
use base::files::{Workspace, plain_cause};
use base::wording::plain_value;
use serde::Deserialize;
use serde_json::Value;

use super::hits::{Effect, Hits};
use super::rule::{Example, Rule};
use super::set::RuleSet;
use super::trial::Trial;

pub fn failures(rule: &Arc<Rule>, set: &RuleSet, workspace: &Workspace) -> Vec<Problem> {
    let mut problems = Vec::new();
    for Example { should_fire, line, value } in &rule.header.examples {
        let shown = format!("\"{}\"", plain_value(value));
        let message = match fires(rule, value, set, workspace) {
            Ok(fires) if fires == *should_fire => continue,
            Ok(true) => format!("the rule fires for {shown}, which is listed under quiet"),
            Ok(false) => format!("the rule does not fire for {shown}"),
            Err(error) => {
                format!("{shown} cannot be tried ({}); put a text with a colon in quotes", plain_cause(error))
            }
        };
        problems.push(Location::line(&rule.path, *line).problem(message).coded("example"));
    }
    problems
}

/// A plain text is tried as each thing that the rule has patterns for.
fn fires(
    rule: &Arc<Rule>,
    example: &Value,
    set: &RuleSet,
    workspace: &Workspace,
) -> serde_json::Result<bool> {
    let header = &rule.header;
    let trial = match example {
        Value::Object(_) => Trial::deserialize(example)?,
        _ => {
            let text = example.as_str().map_or_else(|| example.to_string(), str::to_owned);
            if header.check.content.iter().any(|pattern| !pattern.matching_lines(&text).is_empty()) {
                return Ok(true);
            }
            let as_path = Some(text.clone()).filter(|text| !text.contains(' ') || header.commands.is_empty());
            let any = Some(text);
            Trial {
                command: any.clone(),
                path: as_path,
                content: None,
                prompt: any.clone(),
                output: any.clone(),
                reply: any,
            }
        }
    };
    // Its paths count from where its patterns do.
    let mut workspace = workspace.clone();
    workspace.cwd = rule.home.folder().unwrap_or(workspace.project.start()).to_owned();
    let mut hits = Hits::new(&workspace.project);
    trial.run(&mut hits, set, &workspace);
    Ok(hits.all.iter().any(|hit| hit.rule.name == rule.name && hit.effect != Effect::Satisfy))
}
