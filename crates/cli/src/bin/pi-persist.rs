//! Hands over to the `pi-brief` beside it, which holds both programs.

use std::process::{Command, ExitCode};
use std::{env, io};

fn main() -> ExitCode {
    hand_over().unwrap_or_else(|error| {
        eprintln!("error: cannot run the pi-brief beside pi-persist: {error}");
        ExitCode::FAILURE
    })
}

fn hand_over() -> io::Result<ExitCode> {
    let program =
        env::current_exe()?.canonicalize()?.with_file_name(format!("pi-brief{}", env::consts::EXE_SUFFIX));
    let mut command = Command::new(program);
    command.arg("pi-persist").args(env::args_os().skip(1));
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    Ok(ExitCode::from(command.status()?.code().unwrap_or(1) as u8))
}
