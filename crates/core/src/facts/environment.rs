//! The fields that `environment_context` begins with.

use serde::Deserialize;

use super::item::Field;
use super::shell::Shell;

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

pub fn fields(
    machine: &Machine,
    shell: &Shell,
    omit: &[Field],
) -> impl Iterator<Item = (&'static str, String)> {
    [
        (Field::Shell, "shell", shell.shell.display().to_string()),
        (Field::Platform, "platform", machine.platform.clone()),
        (Field::Arch, "arch", machine.arch.clone()),
    ]
    .into_iter()
    .filter(|(field, ..)| !omit.contains(field))
    .map(|(_, tag, value)| (tag, value))
}
