//! The fields that `environment_context` begins with.

use serde::Deserialize;

use super::item::Field;
use super::shell::Shell;

pub const TAGS: [&str; 3] = ["shell", "platform", "arch"];

/// As Node names them.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Machine {
    pub platform: String,
    pub arch: String,
}

impl Machine {
    /// For the CLI, which has no Node to ask.
    pub fn this() -> Self {
        let platform = std::env::consts::OS.replace("macos", "darwin").replace("windows", "win32");
        Self { platform, arch: std::env::consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64") }
    }
}

/// The shell or shells that the model's own commands run in.
fn shell_name(shell: &Shell, active_tools: &[String]) -> String {
    let is_active = |name: &str| active_tools.iter().any(|tool| tool == name);
    let bash = shell.shell.display();
    match (is_active("powershell"), is_active("bash")) {
        (true, true) => format!("{bash} (bash tool), PowerShell (powershell tool)"),
        (true, false) => "PowerShell".to_owned(),
        (false, _) => bash.to_string(),
    }
}

pub fn fields(
    machine: &Machine,
    shell: &Shell,
    active_tools: &[String],
    omit: &[Field],
) -> impl Iterator<Item = (&'static str, String)> {
    [
        (Field::Shell, "shell", shell_name(shell, active_tools)),
        (Field::Platform, "platform", machine.platform.clone()),
        (Field::Arch, "arch", machine.arch.clone()),
    ]
    .into_iter()
    .filter(|(field, ..)| !omit.contains(field))
    .map(|(_, tag, value)| (tag, value))
}
