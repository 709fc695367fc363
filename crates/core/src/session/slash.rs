//! Runs a slash command and shows its result. Nothing of it enters the session or the model's context.

use crate::commands::{Context, parse_slash};
use crate::host::{Host, Level};

pub async fn run(name: &str, text: &str, context: &Context, host: &dyn Host) {
    let parsed = match parse_slash(name, text) {
        Ok(parsed) => parsed,
        Err(help) => {
            let level = if help.use_stderr() { Level::Error } else { Level::Info };
            return host.notify(level, help.to_string().trim_start_matches("error: ").trim_end());
        }
    };
    for warning in &parsed.warnings {
        host.notify(Level::Warning, warning);
    }
    match parsed.command.run(context).await {
        Ok(report) => host.notify(Level::Info, &report.text),
        Err(error) => host.notify(Level::Error, &error.to_string()),
    }
}
