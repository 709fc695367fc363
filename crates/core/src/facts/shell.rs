//! The shell that Pi's own command tool uses.

use std::collections::BTreeMap;
use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

/// Pi's `ShellConfig`, and the environment to run it in.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Shell {
    pub shell: PathBuf,
    args: Vec<String>,
    command_transport: Option<Transport>,
    /// `None` inherits this process's. Under Bun that lacks what JavaScript has set.
    env: Option<BTreeMap<String, String>>,
}

/// How the command reaches the shell. Pi uses the last two on Windows.
#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
enum Transport {
    Argv,
    Stdin,
    Env,
}

impl Shell {
    /// For the CLI, which cannot ask Pi: the same candidates in the same order.
    pub fn discover(configured: Option<PathBuf>) -> Self {
        let git_bash = |root| Some(Path::new(&env::var_os(root)?).join(r"Git\bin\bash.exe"));
        let usual = ["ProgramFiles", "ProgramFiles(x86)"]
            .into_iter()
            .filter_map(git_bash)
            .chain(["/bin/bash".into()]);
        let found = || usual.into_iter().find(|path| path.exists()).or_else(|| which::which("bash").ok());
        let shell = configured.or_else(found).unwrap_or_else(|| "sh".into());
        Self { shell, args: vec!["-c".into()], command_transport: None, env: None }
    }

    /// A variable of the environment that Pi and its commands run in.
    pub fn var(&self, name: &str) -> Option<String> {
        self.env.as_ref().map_or_else(|| env::var(name).ok(), |env| env.get(name).cloned())
    }

    pub fn command(&self, line: &str, cwd: &Path) -> io::Result<Command> {
        let mut command = Command::new(&self.shell);
        command.args(&self.args).current_dir(cwd).stdin(Stdio::null());
        if let Some(env) = &self.env {
            command.env_clear().envs(env);
        }
        match self.command_transport.unwrap_or(Transport::Argv) {
            Transport::Argv => command.arg(line),
            Transport::Env => command.env("PI_BASH_COMMAND", line),
            Transport::Stdin => {
                let (script, mut writer) = io::pipe()?;
                let line = line.to_owned();
                std::thread::spawn(move || writer.write_all(line.as_bytes()));
                command.stdin(script)
            }
        };
        Ok(command)
    }
}
