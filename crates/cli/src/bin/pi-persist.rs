use std::process::ExitCode;

use clap::Parser;
use pi_brief_cli::Output;
use pi_brief_core::commands::Command;
use pi_brief_core::facts::verbs::Verb;

/// List and edit the facts in pi-persist.json
#[derive(Parser)]
#[command(name = "pi-persist", version)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    output: Output,
}

fn main() -> ExitCode {
    pi_brief_cli::main(|cli: Cli| Some((Command::Persist(cli.verb), cli.output)))
}
