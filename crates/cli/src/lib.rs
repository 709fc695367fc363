//! What the two programs share: parse, run one command, print its report.

mod terminal;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use clap::error::ErrorKind;
use pi_brief_core::commands::{Command, Context, parse};
use pi_brief_core::host::Level;
use pi_brief_core::report::{Report, printable};
use pi_brief_core::{Error, Result};

const USAGE_ERROR: u8 = 2;

#[derive(clap::Args)]
pub struct Output {
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

/// `unpack` gives `None` when it has done all there was to do.
pub fn main<Cli: Parser>(unpack: impl FnOnce(Cli) -> Option<(Command, Output)>) -> ExitCode {
    let parsed =
        match parse::<Cli>(std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned())) {
            Ok(parsed) => parsed,
            Err(error) if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
                print(&error.to_string());
                return ExitCode::FAILURE;
            }
            Err(error) if error.use_stderr() => return usage_error::<Cli>(&error.to_string()),
            Err(help) => help.exit(),
        };

    let Some((command, output)) = unpack(parsed) else { return ExitCode::SUCCESS };
    match run(command) {
        Ok(None) => ExitCode::SUCCESS,
        Ok(Some(report)) => {
            print(&if output.json { format!("{:#}", report.json) } else { report.text });
            if report.level == Level::Error { ExitCode::FAILURE } else { ExitCode::SUCCESS }
        }
        Err(Error::Usage(message)) => usage_error::<Cli>(&format!("error: {message}")),
        Err(error) => {
            eprintln!("error: {}", printable(&error.to_string()));
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Result<Option<Report>> {
    let context = Context::discover(Arc::new(terminal::Terminal::default()))?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    runtime.expect("a runtime without I/O needs no resources").block_on(command.run(&context))
}

fn usage_error<Cli: Parser>(message: &str) -> ExitCode {
    eprintln!("{}", printable(message.trim_end()));
    if !message.contains("Usage:") {
        eprintln!("\n{}", Cli::command().render_usage());
    }
    USAGE_ERROR.into()
}

pub fn print(text: &str) {
    // A reader that has had enough, like `head`, is no fault.
    let _ = writeln!(std::io::stdout(), "{}", text.trim_end());
}
