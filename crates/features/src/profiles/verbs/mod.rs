//! `profiles`, which is also `/sp`.

mod bind;
mod configure;
mod grammar;
mod invocation;
mod list;
mod menu;
mod scope;
mod select;
mod settings;
mod status;
mod write;

use base::args::built;
use base::command::{Outcome, Run};
use base::files::Scope;
use base::report::Report;
use base::{Context, Memory};
use clap::{CommandFactory, Parser};

use super::state::State;
use crate::choosing::selection::{Ref, Selection};
use grammar::Verb;
use invocation::Invocation;
use scope::ScopeOption;

/// Choose, bind and edit system-prompt profiles
#[derive(Parser)]
pub struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
}

impl Run<Memory<State>> for Arguments {
    async fn run(self, memory: &Memory<State>, context: &Context) -> Outcome {
        let default = if context.in_session { Verb::Interactive } else { Verb::List(ScopeOption::default()) };
        run(self.verb.unwrap_or(default), memory, context).await
    }

    fn names_after(words: &str, context: &Context) -> Vec<String> {
        let sp = Invocation::new(context);
        match words {
            "use" | "edit" | "bind" | "default" => {
                sp.folders.references(&mut context.reader()).iter().map(Ref::to_string).collect()
            }
            "unbind" => bind::ids(&sp),
            _ => configure::names_after(words).into_iter().map(str::to_owned).collect(),
        }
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
        Verb::Interactive => {
            let title = if context.in_session { "/sp" } else { "pi-brief profiles" };
            Report::new(built(Arguments::command().bin_name(title)).render_help(), serde_json::Value::Null)
        }
        Verb::List(scope) => Report::of(&list::list(sp, scope.get())),
        Verb::Status(probe) => Report::of(&status::status(sp, probe.model, presence)),
        Verb::Why(probe) => Report::of(&status::why(sp, probe.model, presence)),
        Verb::Preview(probe) => Report::of(&status::preview(sp, probe.model)),
        Verb::Config(scope) => Report::of(&settings::show(sp, scope.get().unwrap_or(Scope::Global))),
        Verb::Reload => list::validate(sp, None),
        Verb::Validate(probe) => list::validate(sp, probe.model),

        Verb::Use { profile, scope } => sp.changed(&select::pin(sp, &profile, scope)?),
        Verb::Auto(scope) => sp.changed(&select::select(sp, Selection::Auto, scope)?),
        Verb::Off(scope) => sp.changed(&select::select(sp, Selection::Off, scope)?),
        Verb::Bind(arguments) => return arguments.run(sp).await,
        Verb::Unbind { id, scope } => sp.changed(&bind::unbind(sp, &id, scope.get())?),
        Verb::Default { profile, scope } => sp.changed(&configure::set_default(sp, &profile, scope.get())?),
        Verb::Set { key, value, scope } => sp.changed(&configure::set(sp, &key, &value, scope.get())?),
        Verb::Unset { key, scope } => sp.changed(&configure::unset(sp, &key, scope.get())?),
        Verb::New { id, scope } => sp.changed(&write::create(sp, &id, scope.get())?),
        Verb::Edit { profile, scope } => sp.changed(&write::edit(sp, &profile, scope.get()).await?),
    };
    Ok(Some(report))
}
