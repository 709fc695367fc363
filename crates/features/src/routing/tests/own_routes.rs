use base::Skill;
use base::event::Event;
use base::testing::Harness;

use super::kit::{BUG, SKILL_FILE, WAITING, calls, note_after, open, report};
use crate::routing::Routing;

async fn with_release_route() -> Harness<Routing> {
    let settings = r#"{
        "routing": { "model": "acme/small", "wait": true },
        "routes": [{ "skill": "release", "description": "Publishing a new version" }]
    }"#;
    let mut routing = open(settings).await;
    let file = "agent/skills/release/SKILL.md";
    routing.scratch.write(file, "Tag it.");
    let path = routing.scratch.root.path().join(file);
    routing.context.agent.skills.push(Skill { name: "release".into(), path });
    routing
}

#[tokio::test]
async fn a_forced_route_holds_across_a_resume_until_auto() {
    let mut routing = with_release_route().await;
    assert!(report(&routing, "route release").await.starts_with("mode: skill release\n"));
    routing.send(Event::BranchOpened).await;
    assert!(note_after(&mut routing, BUG).await.contains("release/SKILL.md"));
    report(&routing, "route feature-development-workflow").await;
    assert!(note_after(&mut routing, BUG).await.contains(SKILL_FILE));
    assert_eq!(calls(&routing), 0);
    assert!(report(&routing, "route auto").await.starts_with("mode: auto\n"));
}

#[tokio::test]
async fn a_skill_named_like_a_mode_follows_two_dashes() {
    let routing = open(r#"{ "routes": [{ "skill": "off" }] }"#).await;
    assert!(report(&routing, "route -- off").await.starts_with("mode: skill off\n"));
}

#[tokio::test]
async fn an_unknown_route_is_refused_with_the_choices() {
    let routing = with_release_route().await;
    let error = routing.command("route banana").await.unwrap_err().to_string();
    assert!(error.contains("choose from: release, feature-development-workflow, feature,"), "{error}");
    assert!(report(&routing, "route").await.starts_with("mode: auto\n"));
}

#[tokio::test]
async fn the_user_hears_when_a_forced_route_is_gone() {
    let mut routing = open(WAITING).await;
    report(&routing, "route feature-development-workflow").await;
    routing.context.agent.skills.clear();
    assert_eq!(note_after(&mut routing, BUG).await, "");
    assert!(routing.notices().concat().contains("that route no longer exists"));
}
