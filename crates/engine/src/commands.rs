//! Finds the command that typed words name, and runs it.

use base::Context;
use base::args::parse_text;
use base::command::{Command, Offered, Outcome};
use base::error::Error;
use clap::ArgMatches;

use crate::approval::{Allow, Deny};
use crate::completion;
pub use crate::completion::Completion;
use crate::engine::Engine;
use crate::init::Init;

/// The command that leads to all others.
pub const DOOR: &str = "brief";

pub struct Commands(Vec<Command>);

/// A command in a line of text.
struct Named<'a> {
    command: &'a Command,
    /// The words that name it, such as `/brief profiles`.
    title: String,
    arguments: &'a str,
}

impl Commands {
    /// Lists show the features' commands first, and then the host's own.
    pub fn new(engine: &Engine, of_host: Vec<Command>) -> Self {
        const EVERYWHERE: &[Offered] = Offered::EVERYWHERE;
        let declarations = engine.declarations();
        let mut commands: Vec<_> =
            declarations.iter().flat_map(|declaration| declaration.commands.clone()).collect();
        commands.extend(of_host);
        commands.extend([
            Command::new::<Allow, _>("allow", EVERYWHERE, declarations),
            Command::new::<Deny, _>("deny", EVERYWHERE, &()),
            Command::new::<Init, _>("init", EVERYWHERE, declarations),
        ]);
        Self(commands)
    }

    /// Of each command that is offered there, with the verbs that others add to it. The shell also knows
    /// the words that need a session, in order to say so.
    pub fn grammars(&self, place: Offered) -> Vec<clap::Command> {
        let mut grammars: Vec<_> = self.offered(place).map(|command| self.grammar(command)).collect();
        if place == Offered::InShell {
            let in_pi = self.offered(Offered::Under(DOOR));
            let only_in_pi = in_pi.filter(|command| self.find(place, command.name).is_none());
            let pointer = |command: &Command| format!("Only in Pi, as /{DOOR} {}", command.name);
            grammars.extend(only_in_pi.map(|command| command.grammar().about(pointer(command))));
        }
        grammars
    }

    /// For `matches` of a program whose subcommands are [`Self::grammars`] of [`Offered::InShell`].
    pub async fn run_in_shell(&self, name: &str, matches: &ArgMatches, context: &Context) -> Outcome {
        match self.find(Offered::InShell, name) {
            Some(command) => self.run(command, matches, context).await,
            None => context.require_session(name).map(|()| None),
        }
    }

    pub async fn run_slash(&self, name: &str, text: &str, context: &Context) -> Outcome {
        let Some(Named { command, title, arguments }) = self.named(name, text) else {
            return Err(Error::NotFound(format!("there is no command /{name}; /{DOOR} help lists them")));
        };
        let word = arguments.split_whitespace().next().unwrap_or_default();
        if command.name == DOOR && self.find(Offered::InShell, word).is_some() {
            return Err(Error::Unavailable(format!("this is for a shell: run `pi-brief {word}` there")));
        }
        let grammar = self.grammar(command).bin_name(title);
        self.run(command, &parse_text(grammar, arguments, command.quotes)?, context).await
    }

    pub fn complete(&self, name: &str, typed: &str, context: &Context) -> Vec<Completion> {
        let finished = &typed[..completion::start_of_last_word(typed)];
        let Some(Named { command, arguments, .. }) = self.named(name, finished) else { return Vec::new() };
        let names_after = |words: &str| (command.names_after)(words, context);
        completion::complete(self.grammar(command), arguments, typed, names_after)
    }

    /// Follows the leading words down to the innermost command, since each has its own way with quotes.
    fn named<'a>(&'a self, name: &str, text: &'a str) -> Option<Named<'a>> {
        let command = self.find(Offered::AsSlash, name)?;
        let mut named = Named { command, title: format!("/{name}"), arguments: text };
        loop {
            let rest = named.arguments.trim_start();
            let word = rest.split_whitespace().next().unwrap_or_default();
            let Some(command) = self.find(Offered::Under(named.command.name), word) else {
                return Some(named);
            };
            named =
                Named { command, title: format!("{} {word}", named.title), arguments: &rest[word.len()..] };
        }
    }

    async fn run<'a>(
        &'a self,
        mut command: &'a Command,
        mut matches: &ArgMatches,
        context: &Context,
    ) -> Outcome {
        while let Some((verb, inner)) = matches.subcommand()
            && let Some(added) = self.find(Offered::Under(command.name), verb)
        {
            command = added;
            matches = inner;
        }
        command.run(matches, context).await
    }

    fn offered(&self, place: Offered) -> impl Iterator<Item = &Command> {
        self.0.iter().filter(move |command| command.offered.contains(&place))
    }

    fn find(&self, place: Offered, name: &str) -> Option<&Command> {
        self.offered(place).find(|command| command.name == name)
    }

    fn grammar(&self, command: &Command) -> clap::Command {
        let added = self.offered(Offered::Under(command.name)).map(|verb| self.grammar(verb));
        command.grammar().subcommands(added)
    }
}
