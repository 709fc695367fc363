use base::error::Error;
use base::ports::Progress;
use base::testing::Harness;
use serde_json::json;

use super::names::{CONFIG_FILE, SELECTION_FILE};
use crate::{LegacyCode, Prefill};

/// `files` are in the agent directory, beside the examples `a` and `b`.
async fn open(files: &[(&str, &str)]) -> Harness<Prefill> {
    let harness = Harness::open(&[]).await;
    for id in ["a", "b"] {
        harness.scratch.write(&format!("agent/prefills/{id}/user.md"), id);
        harness.scratch.write(&format!("agent/prefills/{id}/assistant.md"), "Yes.");
    }
    for (name, text) in files {
        harness.scratch.write(&format!("agent/{name}"), text);
    }
    harness
}

/// The example's first message, or why there is none.
async fn sent(harness: &mut Harness<Prefill>) -> String {
    let brief = harness.prompt("hello").await;
    match brief.example {
        Some(example) => example.exchanges[0].user.clone(),
        None => brief.skipped[0].origin.reason.clone(),
    }
}

#[tokio::test]
async fn the_choice_comes_before_a_binding_and_that_before_the_default() {
    let cases: [(&[&str], &str); 6] = [
        (&[], "no example is chosen, bound or the default"),
        (&["default a", "bind b other"], "a"),
        (&["default a", "bind b acme"], "b"),
        (&["bind b acme", "use a"], "a"),
        (&["bind b acme", "off"], "prefill is off"),
        (&["bind b acme large", "use a", "auto"], "b"),
    ];
    for (commands, expected) in cases {
        let mut harness = open(&[]).await;
        for command in commands {
            harness.command(&format!("prefill {command}")).await.unwrap();
        }
        assert_eq!(sent(&mut harness).await, expected, "{commands:?}");
    }
}

#[tokio::test]
async fn only_apply_and_remove_change_a_running_conversation() {
    let mut harness = open(&[]).await;
    *harness.scratch.host.progress.lock() = Some(Progress::Replied);
    harness.command("prefill use a").await.unwrap();
    assert_eq!(sent(&mut harness).await, "the conversation began without one");

    harness.command("prefill apply b").await.unwrap();
    harness.scratch.write("agent/prefills/b/user.md", "edited");
    assert_eq!(sent(&mut harness).await, "b");

    harness.command("prefill remove").await.unwrap();
    assert_eq!(sent(&mut harness).await, "it was removed from this conversation");
}

#[tokio::test]
async fn a_failure_is_announced_once_and_no_later_step_steps_in() {
    let config = r#"{"schemaVersion": 2, "defaultProfileId": "a",
        "bindings": [{"id": "x", "profileId": "gone", "provider": "acme"}]}"#;
    let mut harness = open(&[(CONFIG_FILE, config)]).await;
    for _ in 0..2 {
        assert!(sent(&mut harness).await.contains("example \"gone\" is unavailable: it does not exist"));
    }
    assert_eq!(harness.notices().len(), 1);
}

#[tokio::test]
async fn a_fault_has_the_category_of_its_kind_or_of_its_file() {
    let huge = " ".repeat((1 << 20) + 1);
    let cases = [
        (CONFIG_FILE, "{", "configuration/invalid-json"),
        (CONFIG_FILE, &huge, "configuration/too-large"),
        (CONFIG_FILE, "\0", "text/invalid-utf8"),
        (CONFIG_FILE, r#"{"schemaVersion": 2, "defaultProfileId": "con"}"#, "configuration/reserved-id"),
        (SELECTION_FILE, "{", "selection/invalid-json"),
        (SELECTION_FILE, &huge, "size/too-large"),
        (
            SELECTION_FILE,
            r#"{"schemaVersion": 1, "profileId": "A", "disabled": false}"#,
            "selection/invalid-id",
        ),
    ];
    for (file, text, expected) in cases {
        let command = if file == CONFIG_FILE { "prefill bindings" } else { "prefill status" };
        let Err(Error::File(problem)) = open(&[(file, text)]).await.command(command).await else {
            panic!("no fault for {expected}");
        };
        let legacy = serde_json::json!(LegacyCode::of(&problem));
        let (category, code) = expected.split_once('/').unwrap();
        assert_eq!([&legacy["category"], &legacy["code"]], [category, code]);
    }
}

#[tokio::test]
async fn a_skipped_folder_is_named_by_its_id_once_its_labels_are_sound() {
    let harness = open(&[("prefills/a/profile.json", "{}"), ("prefills/b/user.17.md", "x")]).await;
    assert_eq!(
        harness.command("prefill list").await.unwrap().unwrap().json["invalidCandidates"],
        json!([
            { "category": "manifest", "code": "missing-field", "profileId": null, "candidateOrdinal": 1 },
            { "category": "size", "code": "too-large", "profileId": "b", "candidateOrdinal": null },
        ])
    );
}
