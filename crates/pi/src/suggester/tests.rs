//! The suggester against a fake context and a scripted adapter.

use std::collections::VecDeque;
use std::sync::Arc;

use base::Context;
use base::args::parse_text;
use base::error::{Error, Result};
use base::ports::ready;
use base::report::Report;
use base::testing::Scratch;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::live::Suggester;
use super::setup::Setup;
use super::suggest::{Backoff, suggest};
use crate::link::{Answer, Effect, Link, Question};

const ON: (&str, &str) = ("agent/pi-brief.json", r#"{ "suggester": { "enabled": true, "maxCalls": 2 } }"#);

#[derive(Default)]
struct FakeAdapter {
    turn: Mutex<Value>,
    replies: Mutex<VecDeque<Value>>,
}

impl Link for FakeAdapter {
    fn tell(&self, _: Effect) {}

    fn ask(&self, question: Question) -> Answer {
        ready(match question {
            Question::Turn(_) => Some(self.turn.lock().clone()),
            Question::SideCall(_) => self.replies.lock().pop_front(),
            _ => None,
        })
    }
}

struct Fixture {
    _scratch: Scratch,
    context: Context,
    adapter: Arc<FakeAdapter>,
    suggester: Arc<Suggester>,
}

impl Fixture {
    fn new(files: &[(&str, &str)]) -> Self {
        let scratch = Scratch::new(files);
        let adapter = Arc::new(FakeAdapter::default());
        let suggester = Arc::new(Suggester::new(adapter.clone(), Some("session".into())));
        let context = Context { settings_keys: suggester.declare().settings.into(), ..scratch.context() };
        Self { _scratch: scratch, context, adapter, suggester }
    }

    async fn command(&self, text: &str) -> Result<Report> {
        let command = self.suggester.declare().commands.remove(0);
        let matches = parse_text(command.grammar(), text, command.quotes)?;
        Ok(command.run(&matches, &self.context).await?.unwrap())
    }

    fn script(&self, text: &str, stop_reason: &str) {
        let reply = json!({ "content": [{ "type": "text", "text": text }], "stopReason": stop_reason });
        self.adapter.replies.lock().push_back(reply);
    }

    /// The reply is also the turn's id.
    async fn suggestion_after(&self, reply: &str) -> Option<String> {
        *self.adapter.turn.lock() = json!({
            "id": reply, "stopReason": "stop", "isTransient": false, "reply": reply, "prompts": [], "tools": [],
        });
        suggest(&Setup::load(&self.suggester.shared, &self.context), &Backoff::default()).await
    }
}

#[tokio::test]
async fn a_turn_is_paid_for_once_and_a_harmless_offer_not_at_all() {
    let fixture = Fixture::new(&[ON]);
    fixture.script("\"Add waves\"", "stop");
    assert_eq!(fixture.suggestion_after("Shall I run the tests?").await.unwrap(), "Yes, go ahead.");
    assert_eq!(fixture.suggestion_after("Done.").await.unwrap(), "Add waves");
    assert_eq!(fixture.suggestion_after("Done.").await.unwrap(), "Add waves");
}

#[tokio::test]
async fn cut_answers_and_risky_approvals_are_dropped_and_still_count_as_calls() {
    let fixture = Fixture::new(&[ON]);
    fixture.script("Change it and", "length");
    fixture.script("Yes please", "stop");
    fixture.script("Add waves", "stop");
    for reply in ["Done.", "Shall I merge it?", "Done again."] {
        assert_eq!(fixture.suggestion_after(reply).await, None, "{reply}");
    }
    let warning = fixture.suggester.shared.shown.lock().warning.clone();
    assert_eq!(warning.unwrap(), "this session's budget of $0.50 or 2 calls is spent");
}

#[tokio::test]
async fn each_spelling_sets_its_key_in_its_scope() {
    let fixture = Fixture::new(&[]);
    let in_project = ".pi/suggester/config.json";
    let of_user = "prompt-suggester/config.json";
    for (text, path, value, file) in [
        ("model seeder a/b", "inference.seederModel", json!("a/b"), of_user),
        ("model seeder a/b --project", "inference.seederModel", json!("a/b"), in_project),
        ("model --project set seeder a/b", "inference.seederModel", json!("a/b"), in_project),
        ("model user seeder a/b", "inference.seederModel", json!("a/b"), of_user),
        ("model set user suggester a/b", "inference.suggesterModel", json!("a/b"), of_user),
        ("model seeder clear", "inference.seederModel", json!("session-default"), of_user),
        ("thinking clear user seeder", "inference.seederThinking", json!("session-default"), of_user),
        ("config set project seed.maxSteps 3", "seed.maxSteps", json!(3), in_project),
        (
            "instruction set Ask the user --now",
            "suggestion.customInstruction",
            json!("Ask the user --now"),
            in_project,
        ),
        ("instruction set user help -- me", "suggestion.customInstruction", json!("help -- me"), of_user),
        ("instruction clear user", "suggestion.customInstruction", json!(""), of_user),
    ] {
        let set = fixture.command(text).await.unwrap().json;
        assert_eq!((&set["path"], &set["value"]), (&json!(path), &value), "{text}");
        assert!(std::path::Path::new(set["file"].as_str().unwrap()).ends_with(file), "{text}");
    }
}

#[tokio::test]
async fn mistakes_get_the_fitting_error() {
    let fixture = Fixture::new(&[]);
    for text in
        ["model planner a/b", "config set seed.maxSteps", "config reset most", "variant use", "ab test a"]
    {
        assert!(matches!(fixture.command(text).await, Err(Error::Arguments(_))), "{text}");
    }
    for text in ["config set seed.maxSteps 0", "variant delete default", "variant set default colour red"] {
        assert!(matches!(fixture.command(text).await, Err(Error::Invalid(_))), "{text}");
    }
    assert!(matches!(fixture.command("variant use gone").await, Err(Error::NotFound(_))));
    assert!(matches!(fixture.command("reseed").await, Err(Error::Unavailable(_))));
}
