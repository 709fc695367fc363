use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use pi_brief_cli::Output;
use pi_brief_core::commands::Command;

/// Manage what Pi's model is told besides the conversation
#[derive(Parser)]
#[command(name = "pi-brief", version)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Subcommand)]
enum Verb {
    #[command(flatten)]
    Core(Box<Command>),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    pi_brief_cli::main(|cli: Cli| match cli.verb {
        Verb::Core(command) => Some((*command, cli.output)),
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "pi-brief", &mut script);
            // Its script for bash spells the hyphen in our name in two ways, and so finds no verb.
            pi_brief_cli::print(&String::from_utf8_lossy(&script).replace("pi__subcmd__brief", "pi__brief"));
            None
        }
    })
}
