//! `pi-brief`, and `pi-persist` when that is the first argument: parse, run one command, print its report.

mod terminal;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use base::args::{built, parse_words};
use base::error::Error;
use base::layout::fit_tables;
use base::ports::Level;
use base::text::printable;
use clap::error::ErrorKind;
use clap::{ArgMatches, Command, arg, value_parser};
use clap_complete::Shell;
use pi::Program;

const USAGE_ERROR: u8 = 2;
/// The program of this name is one of pi-brief's commands.
const PERSIST: &str = "pi-persist";

fn main() -> ExitCode {
    let mut words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    match words.first().map(String::as_str) {
        Some(hooks::VERB) => return answer_hook(&words[1..]),
        Some(hooks::HELPER) => {
            return hooks::run_helper(std::env::args_os().skip(2))
                .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
        }
        _ => {}
    }
    let is_persist = words.first().is_some_and(|word| word == PERSIST);
    if is_persist {
        words.remove(0);
    }
    let program = Program::default();
    let grammar = || if is_persist { persist_grammar(&program) } else { brief_grammar(&program) };

    let matches = match parse_words(grammar(), words) {
        Ok(matches) => matches,
        Err(error) => return refuse_words(error, is_persist.then(grammar)),
    };
    let result = match matches.subcommand() {
        Some(("completions", arguments)) => return print_completions(arguments, built(grammar())),
        Some((name, arguments)) if !is_persist => run(&program, name, arguments),
        _ => run(&program, "persist", &matches),
    };
    result.unwrap_or_else(|error| fail(&error, is_persist.then(grammar)))
}

/// It always succeeds, since an agent takes a failure for a refusal.
fn answer_hook(words: &[String]) -> ExitCode {
    let answer = hooks::respond(words, std::io::stdin().lock(), || Program::default().settings_keys());
    if !answer.is_empty() {
        print(&answer);
    }
    ExitCode::SUCCESS
}

fn refuse_words(error: clap::Error, persist: Option<Command>) -> ExitCode {
    let lacks_verb = error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
    let error = Error::from(error);
    if !lacks_verb && !error.is_help() {
        return fail(&error, persist);
    }
    print(&error.to_string());
    if lacks_verb { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn with_common_options(grammar: Command) -> Command {
    let json = arg!(--json "Print the result as JSON").global(true);
    grammar
        .version(env!("CARGO_PKG_VERSION"))
        .arg(json)
        .subcommand_required(true)
        .arg_required_else_help(true)
}

fn brief_grammar(program: &Program) -> Command {
    let completions = Command::new("completions")
        .about("Print a completion script for a shell")
        .arg(arg!(<SHELL>).value_parser(value_parser!(Shell)));
    let grammar = Command::new("pi-brief").about("Manage what Pi's model is told besides the conversation");
    with_common_options(grammar.subcommands(program.grammars()).subcommand(completions))
}

fn persist_grammar(program: &Program) -> Command {
    let persist = program.grammars().into_iter().find(|grammar| grammar.get_name() == "persist");
    with_common_options(persist.unwrap_or_default().name(PERSIST))
}

fn run(program: &Program, name: &str, arguments: &ArgMatches) -> Result<ExitCode, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.expect("a runtime without I/O needs no resources");
    let outcome = runtime.block_on(program.run(name, arguments, Arc::new(terminal::Terminal::default())));
    let Some(report) = outcome? else { return Ok(ExitCode::SUCCESS) };
    if arguments.get_flag("json") {
        print(&format!("{:#}", report.json));
    } else if let Some(columns) = terminal::columns() {
        print(&fit_tables(&report.text, columns));
    } else {
        print(&report.text);
    }
    Ok(if report.level == Level::Error { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn print_completions(arguments: &ArgMatches, mut grammar: Command) -> ExitCode {
    let Some(shell) = arguments.get_one::<Shell>("SHELL") else { return USAGE_ERROR.into() };
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut grammar, "pi-brief", &mut script);
    // Its script for bash spells the hyphen in our name in two ways, and so finds no verb.
    print(&String::from_utf8_lossy(&script).replace("pi__subcmd__brief", "pi__brief"));
    ExitCode::SUCCESS
}

/// pi-persist gave its usage with every mistake, so `persist` is its grammar when it is the program.
fn fail(error: &Error, persist: Option<Command>) -> ExitCode {
    let message = printable(&error.to_string());
    eprintln!("error: {message}");
    if matches!(error, Error::File(_)) {
        return ExitCode::FAILURE;
    }
    if let Some(mut grammar) = persist.filter(|_| !message.contains("Usage:")) {
        eprintln!("\n{}", grammar.render_usage());
    }
    USAGE_ERROR.into()
}

fn print(text: &str) {
    // A reader that has had enough, like `head`, is no fault.
    let _ = writeln!(std::io::stdout(), "{}", text.trim_end());
}
