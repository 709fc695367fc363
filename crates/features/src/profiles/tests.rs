use base::brief::Presence;
use base::event::Event;
use base::feature::Feature;
use base::testing::Harness;
use serde_json::json;

use crate::Profiles;

const OWN: &str = "agent/system-prompts/config.json";
const PROJECT: &str = "work/.pi/system-prompts/config.json";
const BOUND: &str = r#"{"bindings": [{"id": "b", "profile": "house", "match": [{}]}]}"#;

async fn open(configs: &[(&str, &str)]) -> Harness<Profiles> {
    let profiles = [
        ("agent/system-prompts/profiles/house.md", "House."),
        ("agent/system-prompts/profiles/audit.md", "Audit."),
        ("work/.pi/system-prompts/profiles/team.md", "Team."),
        ("work/.pi/system-prompts/profiles/empty.md", ""),
    ];
    Harness::open(&[&profiles, configs].concat()).await
}

/// The profile's text in the next run.
async fn sent(harness: &mut Harness<Profiles>) -> String {
    harness.prompt("hello").await;
    let leading = harness.feature.leading_text(&harness.memory).unwrap();
    leading.markup().unwrap_or("nothing").to_owned()
}

fn status(harness: &Harness<Profiles>) -> String {
    harness.scratch.host.statuses.lock()[Profiles::NAME].clone().unwrap().text
}

#[tokio::test]
async fn a_project_may_replace_the_users_profile_but_not_remove_it() {
    let cases = [
        (
            r#"{"selection": {"mode": "manual", "profile": "team"}}"#,
            "Team.",
            "sets your profile \"house\" aside",
        ),
        ("{", "House.", "invalid JSON"),
        (r#"{"profiles": []}"#, "House.", "must be an object"),
        (r#"{"selection": {"mode": "manual", "profile": "gone"}}"#, "House.", "does not exist"),
        (r#"{"selection": {"mode": "manual", "profile": "empty"}}"#, "House.", "chooses no text"),
        (r#"{"selection": {"mode": "off"}}"#, "House.", "not approved"),
        (r#"{"inheritGlobalBindings": false}"#, "House.", "not approved"),
    ];
    for (config, text, notice) in cases {
        let mut harness = open(&[(OWN, BOUND), (PROJECT, config)]).await;
        assert_eq!(sent(&mut harness).await, text, "{config}");
        assert!(harness.notices().concat().contains(notice), "{config}");
    }
}

#[tokio::test]
async fn a_subagent_keeps_its_bound_profile_under_an_unapproved_project() {
    let project = r#"{"defaultProfile": "team", "inheritGlobalBindings": false}"#;
    let mut harness = open(&[(OWN, BOUND), (PROJECT, project)]).await;
    assert_eq!(sent(&mut harness).await, "Team.");
    harness.context.agent.is_subagent = true;
    assert_eq!(sent(&mut harness).await, "House.");
}

#[tokio::test]
async fn nothing_steps_in_for_a_broken_choice_of_the_users_own() {
    let mut harness = open(&[(OWN, "{"), (PROJECT, r#"{"defaultProfile": "team"}"#)]).await;
    assert_eq!(sent(&mut harness).await, "nothing");

    let mut harness = open(&[(OWN, BOUND)]).await;
    harness.command("sp use team").await.unwrap();
    harness.scratch.write(PROJECT, r#"{"profiles": {"team": {"extends": "gone"}}}"#);
    assert_eq!(sent(&mut harness).await, "nothing");
}

#[tokio::test]
async fn a_faulty_part_of_the_configuration_costs_only_that_part() {
    let binding = |rest: &str| format!(r#""bindings": [{{"id": "b", "profile": "audit", {rest}}}]"#);
    let cases = [
        (r#""position": "left""#.to_owned(), "House.", "config-position"),
        (r#""selection": {"mode": "of"}"#.to_owned(), "House.", "config-selection"),
        (r#""colour": 1"#.to_owned(), "House.", "config-unknown"),
        (binding(r#""match": []"#), "House.", "config-binding"),
        (binding(r#""match": [{}], "Model": "x""#), "House.", "config-binding"),
        (binding(r#""match": [{"model": 1}]"#), "House.", "config-binding-match"),
        (binding(r#""match": ["x", {}]"#), "Audit.", "config-binding-match"),
        (binding(r#""match": [{}], "priority": "high""#), "Audit.", "config-binding-priority"),
    ];
    for (part, text, code) in cases {
        let mut harness = open(&[(OWN, &format!(r#"{{"defaultProfile": "house", {part}}}"#))]).await;
        assert_eq!(sent(&mut harness).await, text, "{part}");
        let report = harness.command("sp config").await.unwrap().unwrap();
        let problems = report.json["problems"].as_array().unwrap();
        assert_eq!(problems.iter().map(|problem| &problem["code"]).collect::<Vec<_>>(), [code], "{part}");
    }
}

#[tokio::test]
async fn the_status_follows_the_selection_and_the_payload() {
    let mut harness = open(&[(OWN, BOUND)]).await;
    assert_eq!(status(&harness), "SP: house [auto] · next run");
    sent(&mut harness).await;
    harness.send(Event::Verified { feature: Profiles::NAME, presence: Presence::NotDelivered }).await;
    assert_eq!(status(&harness), "SP: house [auto] · not in payload");

    let report = harness.command("sp use audit").await.unwrap().unwrap();
    assert_eq!(report.json, json!({ "mode": "manual", "profile": "global:audit" }));
    assert_eq!(sent(&mut harness).await, "Audit.");
    assert_eq!(status(&harness), "SP: audit [manual]");
}

#[tokio::test]
async fn unbind_leaves_a_file_without_the_binding_untouched() {
    for untouched in ["", "{}", "// mine\n{\"version\": 1}", r#"{"bindings": []}"#] {
        let harness = open(&[(OWN, BOUND), (PROJECT, untouched)]).await;
        assert_eq!(harness.command("sp unbind b").await.unwrap().unwrap().json["count"], 1);
        assert!(harness.command("sp unbind b").await.is_err());
        assert_eq!(std::fs::read_to_string(harness.scratch.root.path().join(PROJECT)).unwrap(), untouched);
    }
}
