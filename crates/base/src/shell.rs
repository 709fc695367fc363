//! The shell that Pi's own command tool uses.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use crate::files::Workspace;
use crate::shell_search::{COMMAND_VARIABLE, Transport, find_shell};

/// Pi's `ShellConfig`, and the environment to run it in.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Shell {
    pub shell: PathBuf,
    args: Vec<String>,
    command_transport: Option<Transport>,
    /// `None` inherits this process's. Under Bun that lacks what JavaScript has set.
    env: Option<BTreeMap<String, String>>,
    /// What Pi's tool tells its commands about the session. `None` removes a variable.
    #[serde(default)]
    session_env: BTreeMap<String, Option<String>>,
    /// Pi's `shellCommandPrefix`.
    prefix: Option<String>,
}

impl Shell {
    /// For the CLI, which cannot ask Pi: the same candidates in the same order.
    pub fn discover(configured: Option<PathBuf>, prefix: Option<String>) -> Self {
        let shell = configured.unwrap_or_else(find_shell);
        let transport = Transport::of(&shell);
        Self {
            shell,
            args: transport.bash_arguments(),
            command_transport: Some(transport),
            env: None,
            session_env: BTreeMap::new(),
            prefix,
        }
    }

    /// For a command that another process starts, which passes on arguments and variables but no input.
    pub fn without_stdin(mut self) -> Self {
        if self.command_transport == Some(Transport::Stdin) {
            self.args = Transport::Argv.bash_arguments();
            self.command_transport = Some(Transport::Argv);
        }
        self
    }

    /// A variable of the environment that Pi and its commands run in.
    pub fn var(&self, name: &str) -> Option<String> {
        self.env.as_ref().map_or_else(|| env::var(name).ok(), |env| env.get(name).cloned())
    }

    /// Pi keeps the programs that it downloads, such as `rg` and `fd`, in a folder of its own.
    fn path_with(&self, folder: PathBuf) -> OsString {
        let path = self.var("PATH").or_else(|| self.var("Path")).unwrap_or_default();
        let mut folders: Vec<PathBuf> =
            env::split_paths(&path).filter(|it| !it.as_os_str().is_empty()).collect();
        if !folders.contains(&folder) {
            folders.insert(0, folder);
        }
        env::join_paths(folders).unwrap_or_else(|_| path.into())
    }

    /// Without a `folder` it runs in the start folder.
    pub fn command(&self, line: &str, folder: Option<&Path>, workspace: &Workspace) -> io::Result<Command> {
        let mut command = Command::new(&self.shell);
        command.args(&self.args).current_dir(folder.unwrap_or(&workspace.cwd)).stdin(Stdio::null());
        if let Some(env) = &self.env {
            command.env_clear().envs(env);
        }
        for (name, value) in &self.session_env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.env("PATH", self.path_with(workspace.agent_dir.join("bin")));
        let line = match &self.prefix {
            Some(prefix) => format!("{prefix}\n{line}"),
            None => line.to_owned(),
        };
        match self.command_transport.unwrap_or(Transport::Argv) {
            Transport::Argv => command.arg(line),
            Transport::Env => command.env(COMMAND_VARIABLE, line),
            Transport::Stdin => {
                let (script, mut writer) = io::pipe()?;

                std::thread::spawn(move || writer.write_all(line.as_bytes()));
                command.stdin(script)
            }
        };
        Ok(command)
    }
}
