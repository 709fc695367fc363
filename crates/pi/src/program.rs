//! The commands in a shell, where no Pi is running.

use std::sync::Arc;

use base::Context;
use base::command::{Offered, Outcome};
use base::files::agent_dir;
use base::ports::Ui;
use base::settings::SettingsKey;
use base::shell::Shell;
use clap::ArgMatches;

use crate::assembly::Assembly;
use crate::originals;
use crate::pi_settings::{self, Discovered};
use crate::session::is_marked_as_subagent;
use crate::session_files::SessionFiles;

pub struct Program(Assembly);

impl Default for Program {
    fn default() -> Self {
        Self(Assembly::without_pi())
    }
}

impl Program {
    pub fn grammars(&self) -> Vec<clap::Command> {
        self.0.commands.grammars(Offered::InShell)
    }

    pub fn settings_keys(&self) -> Arc<[SettingsKey]> {
        self.0.driver.engine.settings_keys()
    }

    /// With what a Pi started in the current directory would use.
    pub async fn run(&self, name: &str, matches: &ArgMatches, ui: Arc<dyn Ui>) -> Outcome {
        // `show` is about what Pi would do. The rest also serves other agents, where Pi may never be asked.
        let serves_others = name != "show" && hooks::is_installed(&agent_dir());
        let Discovered { mut workspace, shell_path, command_prefix, model } = pi_settings::discover()?;
        if serves_others {
            workspace = workspace.as_if_trusted();
        }
        let mut context = Context::new(workspace, Shell::discover(shell_path, command_prefix), ui);
        context.model = model;
        context.recordings = Arc::new(SessionFiles);
        context.agent.is_subagent = is_marked_as_subagent(&context.shell);
        context.settings_keys = self.settings_keys();
        originals::in_shell(name, self.0.commands.run_in_shell(name, matches, &context).await)
    }
}
