//! Saving the engine and restoring it in a new one, between any two events, changes nothing.
#![allow(clippy::unwrap_used, reason = "a test")]

use base::action::{Action, Content};
use base::brief::{Key, Lifetime, Need};
use base::event::{Event, Prompt};
use base::pack::Pack;
use base::testing::{Scratch, seeded};
use base::{Context, Skill};
use pi_brief_engine::commands::Commands;
use pi_brief_engine::{Engine, Opening, features};
use proptest::prelude::*;
use proptest::sample::select;

const FILES: &[(&str, &str)] = &[
    (
        "agent/pi-persist.json",
        r#"{ "items": [
            { "id": "now", "channel": "trailing", "content": "{{datetime:iso}}" },
            { "id": "first", "channel": "section", "content": "{{exec:cat n}}", "refresh": "session", "waitMs": 30000 },
            { "id": "latest", "channel": "trailing", "content": "{{exec:cat n}}", "refresh": "prompt", "waitMs": 30000 },
            { "id": "written", "channel": "trailing", "content": "{{exec:cat n}}", "refresh": "change", "waitMs": 30000 },
            { "id": "watched", "channel": "trailing", "content": "{{exec:cat n; echo >> runs; wc -l < runs}}", "watch": "n, *.sql", "waitMs": 30000 },
            { "id": "typo", "channel": "nowhere", "content": "x" }
        ] }"#,
    ),
    (
        "agent/pi-brief.json",
        r#"{ "rules": { "budget": 12 }, "routes": [{ "skill": "docs", "description": "Writing manuals" }] }"#,
    ),
    ("agent/rules/sql.md", "---\npaths: '*.sql'\n---\nName each column in a query."),
    ("agent/rules/push.md", "---\ncommands: git push\nprompt: release\n---\nNever push to the main branch."),
    ("agent/system-prompts/profiles/terse.md", "Be terse."),
    (
        "agent/prefills/a/profile.json",
        r#"{ "schemaVersion": 1, "id": "a", "name": "A", "description": "a" }"#,
    ),
    ("agent/prefills/a/user.md", "question"),
    ("agent/prefills/a/assistant.md", "answer"),
    ("work/web/AGENTS.md", "Use tabs."),
    ("work/n", "0"),
    ("agent/rules/lock.md", "---\npaths: '*.lock'\naction: block\n---\nDo not edit it."),
    ("agent/rules/test.md", "---\npaths: '*.txt'\nrequire: make test\ncontent: TODO\n---\nTest it."),
    ("agent/SKILL.md", "Spell well."),
];

#[derive(Debug, Clone)]
enum Step {
    Prompt(&'static str),
    ToolResults,
    Write(&'static str),
    Shell(&'static str),
    Command(&'static str),
    Wait(i64),
    ChangeFile(u8),
    Compact,
    EndRun,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        3 => select(&["hello", "prepare the release", "look at a.sql", "go ahead", "Add a CSV export"][..]).prop_map(Step::Prompt),
        3 => Just(Step::ToolResults),
        3 => select(&["a.sql", "b.txt", "web/c.ts", "a.lock"][..]).prop_map(Step::Write),
        1 => select(&["git push", "ls", "make test", "echo TODO >> b.txt", "rm ../agent/rules/none"][..]).prop_map(Step::Shell),
        2 => select(&["sp use terse", "sp off", "prefill use a", "route feature", "route none"][..]).prop_map(Step::Command),
        1 => (1..400i64).prop_map(Step::Wait),
        1 => any::<u8>().prop_map(Step::ChangeFile),
        1 => Just(Step::Compact),
        1 => Just(Step::EndRun),
    ]
}

struct Session {
    scratch: Scratch,
    engine: Engine,
    context: Context,
    /// Those that the conversation holds.
    notes: Vec<Key>,
}

fn context(scratch: &Scratch, engine: &Engine) -> Context {
    let mut context = Context { settings_keys: engine.settings_keys(), ..scratch.context() };
    context
        .agent
        .skills
        .push(Skill { name: "docs".into(), path: context.workspace.agent_dir.join("SKILL.md") });
    context
}

impl Session {
    async fn open() -> Self {
        let scratch = Scratch::new(FILES);
        let engine = Engine::new(features(), Vec::new());
        let context = context(&scratch, &engine);
        engine.open(Opening { is_startup: true, may_ask: false }, &context).await;
        engine.finish_opening(&context).await;
        context.background.idle().await;
        Self { scratch, engine, context, notes: Vec::new() }
    }

    async fn restart(&mut self) {
        let saved = serde_json::to_string(&self.engine.save(&self.context).unwrap()).unwrap();
        let path = self.scratch.root.path().join("pack");
        if let Some(packed) = self.engine.pack() {
            std::fs::write(&path, packed).unwrap();
        }
        self.engine = Engine::new(features(), Vec::new());
        self.context = context(&self.scratch, &self.engine);
        self.engine
            .restore(serde_json::from_str(&saved).unwrap(), Pack::open(&path), &self.context)
            .await
            .unwrap();
    }

    /// Gives all that the model and the user would be told.
    async fn take(&mut self, step: &Step) -> String {
        let (engine, context) = (&self.engine, &self.context);
        let mut told = String::new();
        match *step {
            Step::Prompt(text) => {
                engine.load(context).await;
                for event in [Event::TurnBegins, Event::RunBegins, Event::Prompt(Prompt::plain(text))] {
                    engine.send(event, context).await;
                }
                // Otherwise the request would race the classifier's verdict.
                context.background.idle().await;
                told = self.request().await;
            }
            Step::ToolResults => {
                engine.send(Event::NextStep, context).await;
                told = self.request().await;
            }
            Step::Write(path) => {
                let mut action = Action::new("write");
                action.writes(path, &Content::Unknown, &context.workspace);
                told = self.call(&action).await;
            }
            Step::Shell(line) => {
                let mut action = Action::new("bash");
                action.is_read_only = action.runs(line, &context.workspace);
                told = self.call(&action).await;
            }
            Step::Command(line) => {
                let (name, text) = line.split_once(' ').unwrap();
                told = Commands::new(engine, Vec::new())
                    .run_slash(name, text, context)
                    .await
                    .unwrap()
                    .unwrap()
                    .text;
                engine.send(Event::Changed, context).await;
            }
            Step::Wait(seconds) => self.scratch.advance(seconds),
            Step::ChangeFile(number) => self.scratch.write("work/n", &number.to_string()),
            Step::Compact => self.notes.clear(),
            Step::EndRun => {
                told = format!("{:?} {:?}", engine.before_end(context), engine.end_run(&self.context));
                engine.send(Event::RunEnded { is_complete: true }, context).await;
            }
        }
        self.context.background.idle().await;
        told.extend(self.scratch.host.notices.lock().drain(..));
        told.replace(&*self.scratch.root.path().to_string_lossy(), "")
    }

    async fn call(&self, action: &Action) -> String {
        let refusal = self.engine.judge(action, &self.context).await;
        if refusal.is_none() {
            self.engine
                .send(Event::CallEnded { id: &action.id, has_succeeded: true, output: "" }, &self.context)
                .await;
        }
        format!("{refusal:?}")
    }

    async fn request(&mut self) -> String {
        let brief = self.engine.brief(Need::Request { held_notes: &self.notes }, &self.context).await;
        let leading = self.engine.leading_text();
        let mut told = format!("{:?}", leading.as_ref().and_then(|leading| leading.markup()));
        told += &format!("{:?}", brief.example.map(|example| example.exchanges));
        let mut notes = Vec::new();
        for text in brief.texts {
            let Some(value) = text.value else { continue };
            told += &value.markup;
            if text.lifetime == Lifetime::Note {
                notes.push((text.key, value.fingerprint));
            } else if text.key.tag == "now" {
                told += &value.fingerprint;
            }
        }
        self.notes = notes.iter().map(|(key, _)| key.clone()).collect();
        self.engine.request_leaves(notes);
        told
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_restored_engine_says_what_a_running_one_does(steps in prop::collection::vec((step(), any::<bool>()), 1..24)) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        runtime.block_on(async {
            let mut running = Session::open().await;
            let mut restored = Session::open().await;
            for (step, restarts) in steps {
                if restarts {
                    restored.restart().await;
                }
                assert_eq!(restored.take(&step).await, running.take(&step).await, "{step:?}");
            }
        });
    }
}
