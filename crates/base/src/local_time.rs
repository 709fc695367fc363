use std::{env, fs};

use jiff::tz::TimeZone;

/// The system's. Looking it up by name lists every zone first, which takes a fifth of a hook's time.
pub fn time_zone() -> TimeZone {
    let from_file = || TimeZone::tzif("local", &fs::read("/etc/localtime").ok()?).ok();
    env::var_os("TZ")
        .is_none()
        .then(from_file)
        .flatten()
        .or_else(|| TimeZone::try_system().ok())
        .unwrap_or(TimeZone::UTC)
}
