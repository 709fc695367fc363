//! A command is written once. A slash command, RPC and the shell all run it and show its report.

use std::sync::Arc;

use clap::ArgMatches;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::args::Quotes;
use crate::context::Context;
use crate::error::Result;
use crate::report::Report;

/// `None` when the user cancelled, or when all has been shown already.
pub type Outcome = Result<Option<Report>>;

/// A command's parsed arguments. `With` is what it works on, such as its feature's memory.
pub trait Run<With>: clap::Parser + Send + 'static {
    const QUOTES: Quotes = Quotes::Group;

    fn run(self, with: &With, context: &Context) -> impl Future<Output = Outcome> + Send;

    /// What may follow these words, such as `use` or `variant use`, for completion. Without any, what may
    /// stand in place of a verb.
    fn names_after(_words: &str, _context: &Context) -> Vec<String> {
        Vec::new()
    }
}

/// Where a command is offered.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Offered {
    /// As `/name`.
    AsSlash,
    /// As `pi-brief name`.
    InShell,
    /// As a verb of another command.
    Under(&'static str),
}

impl Offered {
    /// As `/brief name` and `pi-brief name`.
    pub const EVERYWHERE: &[Self] = &[Self::Under("brief"), Self::InShell];
    /// The same, and as `/name`.
    pub const ALSO_AS_SLASH: &[Self] = &[Self::Under("brief"), Self::InShell, Self::AsSlash];
}

type Runner = dyn for<'a> Fn(&'a ArgMatches, &'a Context) -> BoxFuture<'a, Outcome> + Send + Sync;

#[derive(Clone)]
pub struct Command {
    pub name: &'static str,
    pub offered: &'static [Offered],
    pub quotes: Quotes,
    /// Help and completion leave out an older name.
    pub is_listed: bool,
    grammar: fn() -> clap::Command,
    pub names_after: fn(&str, &Context) -> Vec<String>,
    runner: Arc<Runner>,
}

impl Command {
    pub fn new<Arguments: Run<With>, With: Clone + Send + Sync + 'static>(
        name: &'static str,
        offered: &'static [Offered],
        with: &With,
    ) -> Self {
        let with = with.clone();
        let runner: Arc<Runner> = Arc::new(move |matches, context| {
            let with = with.clone();
            async move { Arguments::from_arg_matches(matches)?.run(&with, context).await }.boxed()
        });
        Self {
            name,
            offered,
            quotes: Arguments::QUOTES,
            is_listed: true,
            grammar: Arguments::command,
            names_after: Arguments::names_after,
            runner,
        }
    }

    /// The same command under the name that an original's users know.
    pub fn with_old_name(&self, name: &'static str, offered: &'static [Offered]) -> Self {
        Self { name, offered, is_listed: false, ..self.clone() }
    }

    pub fn grammar(&self) -> clap::Command {
        (self.grammar)().name(self.name).hide(!self.is_listed)
    }

    pub async fn run(&self, matches: &ArgMatches, context: &Context) -> Outcome {
        (self.runner)(matches, context).await
    }
}
