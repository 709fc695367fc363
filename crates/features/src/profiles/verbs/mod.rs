//! `/sp` and `pi-brief sp`.

mod bind;
mod configure;
mod grammar;
mod invocation;
mod list;
mod menu;
mod select;
mod settings;
mod status;
mod write;

use base::command::{Outcome, Run};
use base::files::Scope;
use base::report::Report;
use base::{Context, Memory};
use clap::{CommandFactory, Parser};

use super::folders::ProfileFolders;
use super::state::State;
use crate::choosing::selection::{Ref, Selection};
use grammar::Verb;
use invocation::Invocation;

/// Choose, bind and edit system-prompt profiles
#[derive(Parser)]
#[command(bin_name = "/sp")]
pub struct Slash {
    #[command(subcommand)]
    verb: Option<Verb>,
}

/// Choose, bind and edit system-prompt profiles
#[derive(Parser)]
pub struct InShell {
    #[command(subcommand)]
    verb: Verb,
}

impl Run<Memory<State>> for Slash {
    async fn run(self, memory: &Memory<State>, context: &Context) -> Outcome {
        run(self.verb.unwrap_or(Verb::Interactive), memory, context).await
    }

    fn names_after(verb: &str, context: &Context) -> Vec<String> {
        if !["use", "edit", "bind", "default"].contains(&verb) {
            return Vec::new();
        }
        let references = ProfileFolders::new(&context.workspace).references(&mut context.reader());
        references.iter().map(Ref::to_string).collect()
    }
}

impl Run<Memory<State>> for InShell {
    async fn run(self, memory: &Memory<State>, context: &Context) -> Outcome {
        run(self.verb, memory, context).await
    }
}

async fn run(mut verb: Verb, memory: &Memory<State>, context: &Context) -> Outcome {
    let sp = &Invocation::new(context);
    if matches!(verb, Verb::Interactive) && context.dialogs().are_available() {
        let Some(chosen) = menu::choose_verb(sp).await else { return Ok(None) };
        verb = chosen;
    }
    let presence = memory.read(State::presence);
    let report = match verb {
        Verb::Interactive => Report::new(Slash::command().render_help(), serde_json::Value::Null),
        Verb::List { scope } => Report::of(&list::list(sp, scope)),
        Verb::Status(probe) => Report::of(&status::status(sp, probe.model, presence)),
        Verb::Why(probe) => Report::of(&status::why(sp, probe.model, presence)),
        Verb::Preview(probe) => Report::of(&status::preview(sp, probe.model)),
        Verb::Config { scope } => Report::of(&settings::show(sp, scope.unwrap_or(Scope::Global))),
        Verb::Reload => list::validate(sp, None),
        Verb::Validate(probe) => list::validate(sp, probe.model),

        Verb::Use { profile, scope } => sp.changed(&select::pin(sp, &profile, scope)?),
        Verb::Auto { scope } => sp.changed(&select::select(sp, Selection::Auto, scope)?),
        Verb::Off { scope } => sp.changed(&select::select(sp, Selection::Off, scope)?),
        Verb::Bind(arguments) => return arguments.run(sp).await,
        Verb::Unbind { id, scope } => sp.changed(&bind::unbind(sp, &id, scope)?),
        Verb::Default { profile, scope } => sp.changed(&configure::set_default(sp, &profile, scope)?),
        Verb::Set { key, value, scope } => sp.changed(&configure::set(sp, &key, &value, scope)?),
        Verb::Unset { key, scope } => sp.changed(&configure::unset(sp, &key, scope)?),
        Verb::New { id, scope } => sp.changed(&write::create(sp, &id, scope)?),
        Verb::Edit { profile } => sp.changed(&write::edit(sp, &profile).await?),
    };
    Ok(Some(report))
}
