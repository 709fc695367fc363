use std::process::ExitCode;

use clap::Parser;
use pi_brief_cli::Output;
use pi_brief_core::commands::Command;

/// Manage what Pi's model is told besides the conversation
#[derive(Parser)]
#[command(name = "pi-brief", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: Output,
}

fn main() -> ExitCode {
    pi_brief_cli::main(|cli: Cli| (cli.command, cli.output))
}
