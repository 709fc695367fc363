//! Puts together what the suggesting model is asked.

use base::text::{defuse, excerpt, plain_line};

use super::config::{Config, Steering, Suggestion};
use super::seed::Seed;
use super::steering::Steer;
use super::texts::{self, Section};
use super::turn::{ToolSignal, TurnExcerpt};

/// Older prompts matter for their style alone, which their start shows.
const FULL_PROMPTS: usize = 3;
const OLDER_PROMPT_CHARACTERS: usize = 120;
const MOST_ACCEPTED_EXAMPLES: usize = 2;
const QUOTED_CHARACTERS: usize = 200;
const SEED_FIELD_BYTES: usize = 5_000;

pub fn compact_system(config: &Config, seed: Option<&Seed>) -> String {
    stable_part(texts::COMPACT_TASK, &config.suggestion, seed)
}

pub fn compact_message(config: &Config, turn: &TurnExcerpt, steers: &[Steer]) -> String {
    let limits = &config.suggestion;
    // In the order in which it happened, so that the question follows the reply.
    let mut message = examples(steers, &config.steering);
    message += &section(&texts::PROMPTS, prompts(turn));
    message += &section(&texts::TOOLS, tool_lines(&turn.tools, limits));
    message += &section(&texts::FILES, touched_files(&turn.tools, limits));
    message += &section(&texts::REPLY, [turn.reply.clone()]);
    message += &section(&texts::OPEN_QUESTIONS, open_questions(&turn.reply, limits));
    if turn.stop_reason == "aborted" {
        message += &paragraph(&clip(texts::ABORTED, limits.max_abort_context_chars.get()));
    }
    message += &paragraph(texts::QUESTION);
    message.trim_start().to_owned()
}

/// One message to add to the conversation itself.
pub fn steering(config: &Config, seed: Option<&Seed>) -> String {
    stable_part(texts::STEERING_TASK, &config.suggestion, seed) + &paragraph(texts::QUESTION)
}

/// It stays the same from call to call, and so is cached.
fn stable_part(task: &str, config: &Suggestion, seed: Option<&Seed>) -> String {
    texts::instructions(task, config.max_suggestion_chars.get(), &config.no_suggestion_token)
        + &section(&texts::PROJECT, seed.map(seed_lines).unwrap_or_default())
        + &section(&texts::PREFERENCES, [config.custom_instruction.clone()])
}

fn seed_lines(seed: &Seed) -> Vec<String> {
    let mut files = Vec::new();
    for file in &seed.key_files {
        files.push(format!("{} ({}: {})", file.path, file.category, file.why_important));
    }
    let mut findings = Vec::new();
    for (category, finding) in &seed.category_findings {
        findings.push(format!("{category}: {}", finding.rationale));
    }
    let summaries = seed.summaries().map(|(_, text)| text.to_owned());
    let lists = [&seed.top_objectives, &seed.constraints, &seed.open_questions, &files, &findings];
    let summaries = texts::SUMMARY_LABELS.into_iter().zip(summaries);
    let lists = texts::LIST_LABELS.into_iter().zip(lists.map(|list| list.join("; ")));
    let fields = summaries.chain(lists).filter(|(_, text)| !text.is_empty());
    fields.map(|(name, text)| format!("{name}: {}", plain_line(excerpt(&text, SEED_FIELD_BYTES)))).collect()
}

fn prompts(turn: &TurnExcerpt) -> impl Iterator<Item = String> {
    let recent = turn.prompts.iter().take(FULL_PROMPTS).map(|prompt| plain_line(prompt));
    let older = turn.prompts.iter().skip(FULL_PROMPTS).map(|prompt| clip(prompt, OLDER_PROMPT_CHARACTERS));
    recent.chain(older).rev()
}

fn tool_lines(tools: &[ToolSignal], limits: &Suggestion) -> Vec<String> {
    let first = tools.len().saturating_sub(limits.max_tool_signals.get());
    let mut lines = Vec::new();
    for (index, tool) in tools.iter().enumerate().skip(first) {
        let target = tool.path.as_deref().or(tool.target.as_deref()).unwrap_or("");
        let call = clip(&format!("{}({target})", tool.name), limits.max_tool_signal_chars.get());
        // What a command printed says what is left to do; what a file holds does not.
        let is_last_command = index + 1 == tools.len() && tool.path.is_none();
        let output = plain_line(&tool.output);
        lines.push(if tool.is_error {
            texts::call_failed(&call, &output)
        } else if is_last_command && !output.is_empty() {
            texts::call_printed(&call, &output)
        } else {
            call
        });
    }
    lines
}

fn touched_files(tools: &[ToolSignal], limits: &Suggestion) -> Vec<String> {
    let mut files: Vec<_> = tools.iter().rev().filter_map(|tool| tool.path.clone()).collect();
    files.dedup();
    files.truncate(limits.max_touched_files.get());
    files
}

/// What the user did with the latest suggestions.
fn examples(steers: &[Steer], limits: &Steering) -> String {
    let mut passed_over = Vec::new();
    let mut accepted = Vec::new();
    for steer in steers.iter().rev().take(limits.history_window.get()) {
        let suggested = clip(&steer.suggested_prompt, QUOTED_CHARACTERS);
        if steer.is_accepted() {
            accepted.push(suggested);
        } else {
            let sent = clip(&steer.actual_user_prompt, QUOTED_CHARACTERS);
            passed_over.push(texts::passed_over(&suggested, &sent));
        }
    }
    passed_over.truncate(limits.max_changed_examples.get());
    accepted.truncate(MOST_ACCEPTED_EXAMPLES);
    section(&texts::ACCEPTED, accepted) + &section(&texts::PASSED_OVER, passed_over)
}

fn open_questions(reply: &str, limits: &Suggestion) -> impl Iterator<Item = String> {
    let questions = reply.lines().rev().filter(|line| line.trim_end().ends_with('?'));
    questions.take(limits.max_unresolved_questions.get()).map(|line| clip(line, QUOTED_CHARACTERS))
}

fn clip(text: &str, characters: usize) -> String {
    plain_line(text).chars().take(characters).collect()
}

fn paragraph(text: &str) -> String {
    format!("\n\n{text}")
}

/// Empty when the lines are.
fn section(Section { tag, caption }: &Section, lines: impl IntoIterator<Item = String>) -> String {
    let body = lines.into_iter().collect::<Vec<_>>().join("\n");
    if body.trim().is_empty() {
        return String::new();
    }
    let body = defuse(&body, &[tag]);
    paragraph(&format!("{caption}\n<{tag}>\n{body}\n</{tag}>"))
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn prompts_are_as_reviewed() {
        let mut config = Config::default();
        config.suggestion.custom_instruction = "Be brief.".into();
        let seed: Seed = from_value(json!({
            "projectIntentSummary": "A tide calculator.",
            "objectivesSummary": "Ship it.",
            "constraintsSummary": "Offline.",
            "principlesGuidelinesSummary": "Small.",
            "implementationStatusSummary": "Half done.",
            "topObjectives": ["Tides", "Waves"],
            "constraints": ["No network"],
            "openQuestions": ["Which units?"],
            "keyFiles": [{ "path": "README.md", "whyImportant": "Says why.", "category": "vision" }],
            "categoryFindings": { "vision": { "found": true, "rationale": "It is stated." } },
        }))
        .unwrap();
        let turn: TurnExcerpt = from_value(json!({
            "id": "t",
            "stopReason": "aborted",
            "isTransient": false,
            "reply": "It has </agent_reply> in it.\nWhich port?",
            "prompts": ["Add waves", "!ls", "Third", "old ".repeat(40)],
            "tools": [
                { "name": "read", "path": "a.rs", "isError": false, "output": "fn a() {}" },
                { "name": "edit", "path": "a.rs", "isError": true, "output": "no match" },
                { "name": "bash", "target": "cargo test", "isError": false, "output": "3 passed" },
            ],
        }))
        .unwrap();
        let steers = [Steer::new("Commit", "Write docs", 0.8), Steer::new("Run it", "Run it", 0.8)];
        let all = [
            compact_system(&config, Some(&seed)),
            compact_message(&config, &turn, &steers),
            steering(&config, None),
        ];
        expect_test::expect_file!["texts.snapshot.txt"].assert_eq(&(all.join("\n\n") + "\n"));
    }
}
