use base::action::Action;
use base::brief::Key;
use base::event::Event;
use base::judgement::Judgement;

use super::kit::{BUG, FEATURE, SKILL_FILE, WAITING, calls, model_answers, note, note_after, open, report};
use crate::routing::routes::CONTRACT;
use crate::routing::texts::{STARTER_CONTRACT, STARTER_SKILL};

/// In a language that the local stage leaves to a model.
const UNSURE: &str = "Kümmere dich um die Abrechnung";
const NOT_WAITING: &str = r#"{ "routing": { "model": "acme/small" } }"#;

fn held_for(mut judgement: Judgement) -> String {
    note(&[judgement.notes.remove(0).text]).unwrap()
}

fn change() -> Action {
    Action::new("write")
}

#[tokio::test]
async fn a_local_verdict_needs_no_call() {
    let mut routing = open(WAITING).await;
    assert!(note_after(&mut routing, FEATURE).await.contains(SKILL_FILE));
    assert_eq!(note_after(&mut routing, BUG).await, "");
    assert_eq!(calls(&routing), 0);
}

#[tokio::test]
async fn a_model_gives_the_verdict_but_its_reason_stays_out_of_the_note() {
    let mut routing = open(WAITING).await;
    model_answers(&routing, "feature_lightweight");
    let note = note_after(&mut routing, UNSURE).await;
    assert!(note.contains("lightweight feature") && !note.contains("Because"), "{note}");
    assert_eq!(
        report(&routing, "route").await,
        "mode: auto\nlast prompt: lightweight feature, decided by a model. Because."
    );
}

#[tokio::test]
async fn an_unknown_kind_gives_the_fallback_and_one_notice() {
    let mut routing = open(WAITING).await;
    for _ in 0..2 {
        model_answers(&routing, "epic");
        assert!(note_after(&mut routing, UNSURE).await.contains("was not classified"));
    }
    assert_eq!(routing.notices().len(), 1);
}

#[tokio::test]
async fn a_change_waits_for_the_verdict_and_a_read_does_not_get_the_note() {
    let mut routing = open(NOT_WAITING).await;
    model_answers(&routing, "feature_lightweight");
    assert_eq!(note_after(&mut routing, UNSURE).await, "");
    assert!(held_for(routing.act(&change()).await).contains("lightweight feature"));
    assert!(routing.act(&Action { is_read_only: true, ..Action::default() }).await.notes.is_empty());
}

#[tokio::test]
async fn an_abort_cancels_the_call() {
    let mut routing = open(NOT_WAITING).await;
    routing.prompt(UNSURE).await;
    routing.send(Event::Aborted).await;
    routing.context.background.idle().await;
    assert_eq!(calls(&routing), 0);
    assert!(held_for(routing.act(&change()).await).contains("was not classified"));
}

#[tokio::test]
async fn a_refusal_stands_during_a_question_and_is_withdrawn_for_its_fix() {
    let held = [Key::new("routing_note")];
    let mut routing = open(WAITING).await;
    routing.scratch.write(SKILL_FILE, " \n");
    assert!(note_after(&mut routing, FEATURE).await.contains("Do not implement"));
    assert!(routing.notices().concat().contains("SKILL.md is empty"));

    routing.prompt("Why does the login page crash?").await;
    let texts = routing.brief(&held).await.texts;
    assert_eq!((&texts[0].key, &texts[0].value), (&held[0], &None));

    model_answers(&routing, "bug");
    routing.prompt("fix it").await;
    assert!(routing.brief(&held).await.texts.is_empty());
}

#[tokio::test]
async fn a_model_that_takes_a_fix_for_a_continuation_does_not_bring_the_note_back() {
    let mut routing = open(WAITING).await;
    routing.prompt(FEATURE).await;
    routing.prompt("commit this").await;
    model_answers(&routing, "continuation");
    assert!(note_after(&mut routing, "fix it").await.contains("was not classified"));
}

#[tokio::test]
async fn the_note_speaks_of_delegation_only_with_a_tool_or_a_skill_that_needs_one() {
    for (contract, tool, is_told) in [
        (STARTER_CONTRACT, "bash", false),
        (STARTER_CONTRACT, "mcp__t3__delegate_task", true),
        ("Give each slice to a Subagent.", "bash", true),
    ] {
        let mut routing = open(WAITING).await;
        routing.scratch.write(SKILL_FILE, STARTER_SKILL);
        routing.scratch.write(&SKILL_FILE.replace("SKILL.md", CONTRACT), contract);
        routing.context.agent.tools = vec![tool.into()];
        report(&routing, "route complex").await;
        let note = note_after(&mut routing, FEATURE).await;
        assert!(note.contains("use the read tool"), "{note}");
        assert_eq!(note.contains("delegate_task"), is_told, "{note}");
    }
}

#[tokio::test]
async fn a_task_outlasts_any_number_of_replies() {
    let mut routing = open(WAITING).await;
    routing.prompt(FEATURE).await;
    for _ in 0..70 {
        assert!(note_after(&mut routing, "ok").await.contains("lightweight feature"));
    }
}

#[tokio::test]
async fn a_manual_route_holds_until_auto() {
    let mut routing = open(WAITING).await;
    report(&routing, "route feature").await;
    assert!(note_after(&mut routing, BUG).await.contains("lightweight feature"));
    for command in ["route none", "route off"] {
        report(&routing, command).await;
        assert!(routing.act(&change()).await.notes.is_empty(), "{command}");
        assert_eq!(note_after(&mut routing, FEATURE).await, "", "{command}");
    }
    report(&routing, "route auto").await;
    assert!(note_after(&mut routing, FEATURE).await.contains("lightweight feature"));
    assert_eq!(calls(&routing), 0);
}

#[tokio::test]
async fn an_override_shows_no_status_while_routing_is_switched_off() {
    let routing = open(r#"{ "routing": { "enabled": false } }"#).await;
    assert_eq!(
        report(&routing, "route feature").await,
        "mode: feature\nRouting is switched off in pi-brief.json."
    );
    assert_eq!(routing.scratch.host.statuses.lock()["routing"], None);
}
