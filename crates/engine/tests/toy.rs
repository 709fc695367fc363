//! A feature needs one module and one line: everything else follows from its declaration.

use base::Context;
use base::brief::Need;
use base::event::{Event, Prompt};
use base::testing::Scratch;
use pi_brief_engine::commands::Commands;
use pi_brief_engine::{Engine, Opening, Slot, features};

mod motto {
    use base::brief::{Brief, Key, Lifetime, Need, Origin, Text, Value};
    use base::command::{Command, Offered, Outcome, Run};
    use base::event::Event;
    use base::feature::{Declaration, Feature};
    use base::files::{Reader, Scope};
    use base::report::Report;
    use base::settings::{Settings, SettingsKey};
    use base::{Context, Memory};
    use serde::{Deserialize, Serialize};

    const NAME: &str = "motto";

    pub struct Motto(Option<String>);

    #[derive(Default, Deserialize, schemars::JsonSchema)]
    #[serde(default)]
    struct Options {
        loud: bool,
    }

    #[derive(Default, Clone, Serialize, Deserialize)]
    pub struct State {
        prompts: u32,
    }

    /// Count the prompts
    #[derive(clap::Parser)]
    struct Count {}

    impl Feature for Motto {
        type State = State;

        fn declare(memory: &Memory<State>) -> Declaration {
            Declaration {
                settings: vec![SettingsKey::group::<Options>(NAME)],
                commands: vec![Command::new::<Count, _>(NAME, &[Offered::AsSlash], memory)],
                survey: |reader, settings| drop(Self::load(reader, settings)),
                ..Declaration::new(NAME)
            }
        }

        fn load(reader: &mut Reader, settings: &Settings) -> Self {
            let options: Options = settings.get(NAME);
            let text = reader.text(Scope::Global, "motto.txt").map(|source| source.text);
            Self(if options.loud { text.map(|text| text.to_uppercase()) } else { text })
        }

        async fn on_event(&self, event: Event<'_>, memory: &Memory<State>, _: &Context) {
            if let Event::Prompt(_) = event {
                memory.update(|state| state.prompts += 1);
            }
        }

        async fn brief(&self, _: Need<'_>, _: &Memory<State>, _: &Context) -> Option<Brief> {
            let text = Text {
                key: Key::new(NAME),
                value: Some(Value::new(self.0.clone()?)),
                lifetime: Lifetime::Standing,
                origin: Origin::built_in(NAME, "always"),
            };
            Some(Brief { texts: vec![text], ..Brief::default() })
        }
    }

    impl std::fmt::Display for State {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "{} prompts", self.prompts)
        }
    }

    impl Run<Memory<State>> for Count {
        async fn run(self, memory: &Memory<State>, _: &Context) -> Outcome {
            Ok(Some(memory.read(Report::of)))
        }
    }
}

async fn motto_at_next_prompt(engine: &Engine, context: &Context) -> Option<String> {
    engine.load(context).await;
    engine.send(Event::Prompt(Prompt::plain("hello")), context).await;
    let brief = engine.brief(Need::Request { held_notes: &[] }, context).await;
    Some(brief.texts.into_iter().find(|text| text.key.tag == "motto")?.value?.markup)
}

#[tokio::test]
async fn its_text_settings_switch_command_and_check_all_work() {
    let mut list = features();
    list.push(Slot::new::<motto::Motto>());
    let engine = Engine::new(list, Vec::new());

    let scratch = Scratch::new(&[("agent/motto.txt", "be brief")]);
    let context = Context { settings_keys: engine.settings_keys(), ..scratch.context() };
    engine.open(Opening { is_startup: true, may_ask: false }, &context).await;
    engine.finish_opening(&context).await;
    assert_eq!(motto_at_next_prompt(&engine, &context).await.as_deref(), Some("be brief"));

    scratch.write("agent/pi-brief.json", r#"{ "motto": { "loud": true } }"#);
    assert_eq!(motto_at_next_prompt(&engine, &context).await.as_deref(), Some("BE BRIEF"));
    let report = Commands::new(&engine, Vec::new()).run_slash("motto", "", &context).await;
    assert_eq!(report.unwrap().unwrap().text, "2 prompts");

    scratch.write("agent/pi-brief.json", r#"{ "motto": { "enabled": false, "lod": true } }"#);
    assert_eq!(motto_at_next_prompt(&engine, &context).await, None);
    scratch.write("agent/motto.txt", "\0");
    let problems: Vec<_> = engine.check(&context).await.into_iter().map(|problem| problem.message).collect();
    assert_eq!(
        problems,
        [
            "unknown key \"motto.lod\" (did you mean \"loud\"?); it is ignored",
            "this is not UTF-8 text; save the file as UTF-8"
        ]
    );
}
