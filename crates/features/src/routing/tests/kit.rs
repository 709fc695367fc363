use base::Skill;
use base::brief::Text;
use base::testing::Harness;

use crate::routing::Routing;

pub const FEATURE: &str = "Add a button to export the chart as an image";
pub const BUG: &str = "Fix the crash when the list is empty";
pub const SKILL_FILE: &str = "agent/skills/feature-development-workflow/SKILL.md";
pub const WAITING: &str = r#"{ "routing": { "model": "acme/small", "wait": true } }"#;

pub async fn open(settings: &str) -> Harness<Routing> {
    let mut routing = Harness::open(&[("agent/pi-brief.json", settings), (SKILL_FILE, "Steps.")]).await;
    let path = routing.scratch.root.path().join(SKILL_FILE);
    routing.context.agent.skills.push(Skill { name: "feature-development-workflow".into(), path });
    routing
}

pub fn calls(routing: &Harness<Routing>) -> usize {
    routing.scratch.host.queries.lock().len()
}

pub async fn note_after(routing: &mut Harness<Routing>, prompt: &str) -> String {
    note(&routing.prompt(prompt).await.texts).unwrap_or_default()
}

pub async fn report(routing: &Harness<Routing>, command: &str) -> String {
    routing.command(command).await.unwrap().unwrap().text
}

/// Sets the reply to the next call, if there is one.
pub fn model_answers(routing: &Harness<Routing>, kind: &str) {
    let reply = format!(r#"{{"kind": "{kind}", "reason": "Because."}}"#);
    *routing.scratch.host.replies.lock() = [reply].into();
}

pub fn note(texts: &[Text]) -> Option<String> {
    Some(texts.first()?.value.as_ref()?.markup.clone())
}
