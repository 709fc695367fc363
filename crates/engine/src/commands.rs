//! Finds the command that typed words name, and completes them.

use base::Context;
use base::args::parse_text;
use base::command::{Command, Offered, Outcome};
use base::error::Error;
use base::text::one_line;
use clap::ArgMatches;
use serde::Serialize;

use crate::approval::{Allow, Deny};
use crate::engine::Engine;
use crate::init::Init;

pub struct Commands(Vec<Command>);

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Completion {
    /// Replaces all of the arguments.
    value: String,
    label: String,
    description: String,
}

impl Commands {
    /// The host's own come first in every list.
    pub fn new(engine: &Engine, of_host: Vec<Command>) -> Self {
        const EVERYWHERE: &[Offered] = &[Offered::Under("brief"), Offered::InShell];
        let declarations = engine.declarations();
        let mut commands = of_host;
        commands.extend(declarations.iter().flat_map(|declaration| declaration.commands.clone()));
        commands.extend([
            Command::new::<Allow, _>("allow", EVERYWHERE, declarations),
            Command::new::<Deny, _>("deny", EVERYWHERE, &()),
            Command::new::<Init, _>("init", &[Offered::InShell], declarations),
        ]);
        Self(commands)
    }

    /// Of each command that is offered there, with the verbs that others add to it.
    pub fn grammars(&self, place: Offered) -> Vec<clap::Command> {
        self.offered(place).map(|command| self.grammar(command)).collect()
    }

    /// For `matches` of a program whose subcommands are [`Self::grammars`] of [`Offered::InShell`].
    pub async fn run_in_shell(&self, name: &str, matches: &ArgMatches, context: &Context) -> Outcome {
        self.run(self.find(Offered::InShell, name)?, matches, context).await
    }

    pub async fn run_slash(&self, name: &str, text: &str, context: &Context) -> Outcome {
        let command = self.find(Offered::AsSlash, name)?;
        let grammar = self.grammar(command).bin_name(format!("/{name}"));
        self.run(command, &parse_text(grammar, text, command.quotes)?, context).await
    }

    pub fn complete(&self, name: &str, typed: &str, context: &Context) -> Vec<Completion> {
        let Ok(command) = self.find(Offered::AsSlash, name) else { return Vec::new() };
        let completions = match typed.trim_start().split_once(' ') {
            None => {
                let start = typed.trim_start();
                let mut completions = complete_verb(&self.grammar(command), start);
                completions.extend(complete_name("", start, (command.names_after)("", context)));
                completions
            }
            Some((verb, start)) => complete_name(verb, start, (command.names_after)(verb, context)),
        };
        // A list that is still open takes the Enter that was meant to run the command.
        if completions.iter().any(|completion| completion.value == typed) { Vec::new() } else { completions }
    }

    async fn run(&self, command: &Command, matches: &ArgMatches, context: &Context) -> Outcome {
        if let Some((verb, inner)) = matches.subcommand()
            && let Ok(added) = self.find(Offered::Under(command.name), verb)
        {
            return added.run(inner, context).await;
        }
        command.run(matches, context).await
    }

    fn offered(&self, place: Offered) -> impl Iterator<Item = &Command> {
        self.0.iter().filter(move |command| command.offered.contains(&place))
    }

    fn find(&self, place: Offered, name: &str) -> Result<&Command, Error> {
        let found = self.offered(place).find(|command| command.name == name);
        found.ok_or_else(|| Error::NotFound(format!("there is no command \"{name}\"")))
    }

    fn grammar(&self, command: &Command) -> clap::Command {
        command.grammar().subcommands(self.offered(Offered::Under(command.name)).map(Command::grammar))
    }
}

fn complete_verb(grammar: &clap::Command, start: &str) -> Vec<Completion> {
    let verbs = grammar.get_subcommands().filter(|verb| verb.get_name().starts_with(start));
    let completion = |verb: &clap::Command| Completion {
        value: verb.get_name().to_owned(),
        label: verb.get_name().to_owned(),
        description: verb.get_about().map(ToString::to_string).unwrap_or_default(),
    };
    verbs.map(completion).collect()
}

/// A name such as `global:id` can also be typed without its scope.
fn complete_name(verb: &str, start: &str, names: Vec<String>) -> Vec<Completion> {
    let mut completions = Vec::new();
    for name in names {
        let bare = name.split_once(':').map_or(name.as_str(), |(_, bare)| bare);
        if name == start || bare == start {
            return Vec::new();
        }
        if name.starts_with(start) || bare.starts_with(start) {
            let word = if name.contains(char::is_whitespace) { format!("\"{name}\"") } else { name.clone() };
            completions.push(Completion {
                value: format!("{verb} {word}").trim_start().to_owned(),
                label: one_line(&name),
                description: String::new(),
            });
        }
    }
    completions
}
