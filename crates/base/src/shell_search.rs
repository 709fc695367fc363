//! Finds and calls a shell as Pi's `getShellConfig` does, for the programs that cannot ask Pi.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use crate::files::windows;
use crate::process::{self, Limits};

pub const COMMAND_VARIABLE: &str = "PI_BASH_COMMAND";

/// How the command reaches the shell. Pi uses the last two on Windows.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    Argv,
    Stdin,
    Env,
}

impl Transport {
    pub fn of(shell: &Path) -> Self {
        if !cfg!(windows) {
            return Self::Argv;
        }
        let system_root = env::var("SystemRoot").unwrap_or_else(|_| r"C:\Windows".to_owned());
        Self::on_windows(&shell.to_string_lossy(), &system_root)
    }

    /// Git Bash cuts a long argument and splits one at line breaks. WSL gets no variables from Windows.
    fn on_windows(shell: &str, system_root: &str) -> Self {
        let shell = windows::comparable(shell);
        let in_system = shell.strip_prefix(&windows::comparable(system_root));
        if matches!(in_system, Some(r"\system32\bash.exe" | r"\sysnative\bash.exe")) {
            return Self::Stdin;
        }
        let is_bash = matches!(shell.rsplit('\\').next(), Some("bash" | "bash.exe"));
        let starts_wsl = shell.split('\\').any(|folder| folder == "windowsapps");
        if is_bash && !starts_wsl { Self::Env } else { Self::Argv }
    }

    pub fn bash_arguments(self) -> Vec<String> {
        match self {
            Self::Argv => vec!["-c".into()],
            Self::Stdin => vec!["-s".into()],
            Self::Env => {
                vec!["-c".into(), format!(r#"eval -- "unset {COMMAND_VARIABLE}; ${COMMAND_VARIABLE}""#)]
            }
        }
    }
}

pub fn find_shell() -> PathBuf {
    if cfg!(windows) {
        // The first bash.exe on the PATH usually starts WSL, so Git's goes before it.
        let found = usual_git_bash().or_else(bash_of_git_on_path).or_else(|| which::which("bash.exe").ok());
        return found.unwrap_or_else(|| "bash".into());
    }
    let usual = Some(PathBuf::from("/bin/bash")).filter(|bash| bash.exists());
    usual.or_else(|| which::which("bash").ok()).unwrap_or_else(|| "sh".into())
}

fn usual_git_bash() -> Option<PathBuf> {
    let roots = ["ProgramFiles", "ProgramFiles(x86)"].into_iter().filter_map(env::var_os);
    roots.map(|root| Path::new(&root).join(r"Git\bin\bash.exe")).find(|bash| bash.exists())
}

fn bash_of_git_on_path() -> Option<PathBuf> {
    let git = which::which("git.exe").ok()?;
    let mut command = Command::new(&git);
    // Away from the project, whose configuration git would read.
    command.args(["var", "GIT_SHELL_PATH"]).current_dir(git.parent()?);
    let limits = Limits { timeout: Duration::from_secs(5), max_bytes: 4096 };
    let reported = process::run(command, limits, &CancellationToken::new()).ok()?;
    launcher_for(&reported).map(PathBuf::from).filter(|bash| bash.exists())
}

/// The shell that Git reports finds no `ls`. The launcher in `bin` sets the PATH first.
fn launcher_for(reported: &str) -> Option<String> {
    const ENDING: &str = r"\usr\bin\sh.exe";
    let shell = windows::plain(reported.trim());
    let (root, ending) = shell.split_at_checked(shell.len().checked_sub(ENDING.len())?)?;
    ending.eq_ignore_ascii_case(ENDING).then(|| format!(r"{root}\bin\bash.exe"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_windows_shell_gets_its_command_as_in_pi() {
        for (shell, transport) in [
            (r"C:\Program Files\Git\bin\bash.exe", Transport::Env),
            ("d:/msys64/usr/bin/BASH", Transport::Env),
            ("c:/WINDOWS/System32/bash.exe", Transport::Stdin),
            (r"C:\Windows\Sysnative\bash.exe", Transport::Stdin),
            (r"C:\Users\me\AppData\Local\Microsoft\WindowsApps\bash.exe", Transport::Argv),
            (r"C:\tools\zsh.exe", Transport::Argv),
        ] {
            assert_eq!(Transport::on_windows(shell, r"C:\Windows"), transport, "{shell}");
        }
    }

    #[test]
    fn git_bash_is_found_wherever_windows_git_is_installed() {
        assert_eq!(launcher_for("D:/My Git/USR/bin/sh.exe\r\n").as_deref(), Some(r"D:\My Git\bin\bash.exe"));
        assert_eq!(["/bin/sh", "", "C:/cygwin64/bin/sh.exe"].map(launcher_for), [None, None, None]);
    }

    #[cfg(unix)]
    #[test]
    fn a_command_in_the_variable_runs_whole_and_its_children_do_not_inherit_it() {
        let line = format!("echo 'a  \"b\"'\necho ${{{COMMAND_VARIABLE}-gone}}");
        let mut bash = Command::new("bash");
        let output = bash.args(Transport::Env.bash_arguments()).env(COMMAND_VARIABLE, line).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), "a  \"b\"\ngone\n");
    }
}
