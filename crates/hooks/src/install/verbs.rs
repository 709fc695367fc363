//! `install` and `uninstall`.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use base::Context;
use base::command::{Command, Offered, Outcome, Run};
use base::error::{Location, Problem};
use base::files::Scope;
use base::report::Report;
use serde::Serialize;

use super::entries;
use super::program::{self, Installation};
use super::status::{self, Fault};
use crate::agent::Agent;
use crate::store;

/// Bring your rules, checks and facts to Claude Code or Codex
#[derive(clap::Parser)]
struct Install {
    agent: Agent,
}

/// Take pi-brief's hooks out of Claude Code or Codex
#[derive(clap::Parser)]
struct Uninstall {
    agent: Agent,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Installed {
    agent: Agent,
    file: PathBuf,
    program: PathBuf,
    changed: bool,
    left_to_do: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Uninstalled {
    agent: Agent,
    file: PathBuf,
    changed: bool,
    /// Codex knows a reviewed hook by its place in the list.
    has_moved_others: bool,
}

pub fn commands() -> Vec<Command> {
    vec![
        Command::new::<Install, _>("install", &[Offered::InShell], &()),
        Command::new::<Uninstall, _>("uninstall", &[Offered::InShell], &()),
    ]
}

fn io_problem(path: &Path) -> impl Fn(std::io::Error) -> Problem {
    move |error| Location::file(path).io_problem(&error)
}

impl Run<()> for Install {
    async fn run(self, (): &(), context: &Context) -> Outcome {
        let agent = self.agent;
        let agent_dir = &context.workspace.agent_dir;
        let editor = context.workspace.editor()?;
        let mut installation = Installation::load(agent_dir)?;
        let file = agent.hooks_file();
        let copy = program::path(agent_dir);
        let source = env::current_exe().map_err(io_problem(Path::new("pi-brief")))?;
        let is_new_program = !program::is_copy_of(&source, agent_dir);
        if is_new_program {
            program::copy(&source, agent_dir).map_err(io_problem(&copy))?;
        }
        if base::files::real_path(&source) != base::files::real_path(&copy) {
            installation.source = source;
        }

        let additions = installation.agents.entry(agent).or_default();
        additions.file |= file.symlink_metadata().is_err();
        let before = status::settings(agent);
        let add = |root: &_| entries::add(root, agent, &copy, &file);
        additions.keys.extend(editor.edit_json(Scope::Global, &file.to_string_lossy(), |_| (), add)?);
        editor.save(&Installation::path(agent_dir), &installation)?;
        Fault::clear(&store::folder_of(agent, agent_dir));

        let settings = status::settings(agent);
        let mut left_to_do = Vec::from_iter(status::what_is_left(agent, &settings));
        if settings != before {
            if agent == Agent::Codex && left_to_do.is_empty() {
                left_to_do.push(
                    "the hooks have changed, so review them again: start Codex, and type /hooks".into(),
                );
            }
            left_to_do.push("a session that is open now may need a restart".into());
        }
        let changed = is_new_program || settings != before;
        Ok(Some(Report::of(&Installed { agent, file, program: copy, changed, left_to_do })))
    }
}

impl Run<()> for Uninstall {
    async fn run(self, (): &(), context: &Context) -> Outcome {
        let agent = self.agent;
        let agent_dir = &context.workspace.agent_dir;
        let editor = context.workspace.editor()?;
        let mut installation = Installation::load(agent_dir)?;
        let additions = installation.agents.remove(&agent).unwrap_or_default();
        let file = agent.hooks_file();
        let before = status::settings(agent);
        if file.exists() {
            let remove = |root: &_| {
                entries::remove(root, agent, &additions.keys);
                Ok(())
            };
            editor.edit_json(Scope::Global, &file.to_string_lossy(), |_| (), remove)?;
        }
        let changed = status::settings(agent) != before;
        let is_blank = |text: String| text.split_whitespace().collect::<String>() == "{}";
        if additions.file && !file.is_symlink() && fs::read_to_string(&file).is_ok_and(is_blank) {
            fs::remove_file(&file).map_err(io_problem(&file))?;
        }

        // What is left of these is harmless.
        let _ = fs::remove_dir_all(store::folder_of(agent, agent_dir));
        if installation.agents.is_empty() {
            let _ = fs::remove_file(program::path(agent_dir));
            let _ = fs::remove_file(Installation::path(agent_dir));
        } else {
            editor.save(&Installation::path(agent_dir), &installation)?;
        }
        let mut lists =
            before[entries::HOOKS].as_object().into_iter().flatten().filter_map(|(_, it)| it.as_array());
        let has_moved_others = agent == Agent::Codex
            && lists.any(|groups| groups.iter().rev().skip(1).any(|group| entries::has_ours(group, agent)));
        Ok(Some(Report::of(&Uninstalled { agent, file, changed, has_moved_others })))
    }
}

impl fmt::Display for Installed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = self.agent.title();
        let verb = if self.changed { "now has" } else { "already has" };
        writeln!(f, "{title} {verb} pi-brief's hooks, in {}.", self.file.display())?;
        writeln!(f, "They run a copy of this program, so install again after an upgrade.")?;
        writeln!(f, "\nLeft to do:")?;
        for step in &self.left_to_do {
            writeln!(f, "- {step}")?;
        }
        writeln!(f, "- in a project whose facts run commands, read them and run `pi-brief allow`")
    }
}

impl fmt::Display for Uninstalled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.display();
        if !self.changed {
            return write!(f, "{file} has no hooks of pi-brief.");
        }
        writeln!(f, "Took pi-brief's hooks out of {file}.")?;
        if self.has_moved_others {
            writeln!(
                f,
                "Your later hooks have moved up, so Codex wants them reviewed again: type /hooks there."
            )?;
        }
        Ok(())
    }
}
