//! Whole conversations, with a model that always gives the right answer.

use base::event::Event;

use super::kit::{BUG, FEATURE, WAITING, model_answers, note, open};

const PLAN: &str = "create a plan for the export before changing anything";

struct Case {
    line: &'static str,
    note_is_due: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Course {
    Unbroken,
    ResumedBeforeLastPrompt,
    ModelFails,
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut note_is_due = false;
    for line in include_str!("conversations.txt").lines() {
        if line.starts_with('[') {
            note_is_due = line.starts_with("[note");
        } else if !line.is_empty() && !line.starts_with('#') {
            cases.push(Case { line, note_is_due });
        }
    }
    cases
}

fn kind_and_prompt(step: &str) -> (&str, &str) {
    match step {
        "FEATURE" => ("feature_lightweight", FEATURE),
        "PLAN" => ("planning", PLAN),
        "BUG" => ("bug", BUG),
        _ => step.split_once(": ").unwrap(),
    }
}

async fn last_note(case: &Case, course: Course) -> Option<String> {
    let mut routing = open(WAITING).await;
    let mut steps = case.line.split(" | ").peekable();
    let mut last = None;
    while let Some(step) = steps.next() {
        if course == Course::ResumedBeforeLastPrompt && steps.peek().is_none() {
            routing.send(Event::BranchOpened).await;
        }
        let (kind, prompt) = kind_and_prompt(step);
        if course != Course::ModelFails {
            model_answers(&routing, kind);
        }
        last = note(&routing.prompt(prompt).await.texts);
    }
    last
}

async fn assert_all_right(course: Course) {
    let mut wrong = Vec::new();
    for case in cases() {
        let note = last_note(&case, course).await;
        let is_routed = note.as_ref().is_some_and(|note| note.contains("lightweight feature"));
        let is_right = match (course, case.note_is_due) {
            // The fallback note will do, then.
            (Course::ModelFails, true) => note.is_some(),
            (Course::ModelFails, false) => !is_routed,
            (_, true) => is_routed,
            (_, false) => note.is_none(),
        };
        if !is_right {
            wrong.push(case.line);
        }
    }
    assert!(wrong.is_empty(), "{} of {} are wrong: {wrong:#?}", wrong.len(), cases().len());
}

#[tokio::test]
async fn the_note_is_there_when_it_is_due() {
    assert_all_right(Course::Unbroken).await;
}

#[tokio::test]
async fn a_resume_changes_nothing() {
    assert_all_right(Course::ResumedBeforeLastPrompt).await;
}

#[tokio::test]
async fn without_a_model_the_fallback_stands_in() {
    assert_all_right(Course::ModelFails).await;
}
