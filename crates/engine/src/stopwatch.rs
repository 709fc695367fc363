//! Adds up what each feature and command costs one request, across the hooks that prepare it.

use std::time::Instant;

use base::brief::Timing;

pub struct Stopwatch {
    last: Instant,
    laps: Vec<Lap>,
}

struct Lap {
    name: &'static str,
    added_ms: f64,
    commands: Vec<Timing>,
}

impl Default for Stopwatch {
    fn default() -> Self {
        Self { last: Instant::now(), laps: Vec::new() }
    }
}

impl Stopwatch {
    pub fn resume(&mut self) {
        self.last = Instant::now();
    }

    /// Puts the time since the last lap down to `name`, which waited for these commands meanwhile.
    pub fn lap(&mut self, name: &'static str, commands: Vec<Timing>) {
        let added_ms = std::mem::replace(&mut self.last, Instant::now()).elapsed().as_secs_f64() * 1e3;
        let Some(lap) = self.laps.iter_mut().find(|lap| lap.name == name) else {
            return self.add(name, added_ms, commands);
        };
        lap.add(added_ms, commands);
    }

    fn add(&mut self, name: &'static str, added_ms: f64, commands: Vec<Timing>) {
        let mut lap = Lap { name, added_ms: 0.0, commands: Vec::new() };
        lap.add(added_ms, commands);
        self.laps.push(lap);
    }

    /// The commands stand under the feature that ran them.
    pub fn timings(&self) -> Vec<Timing> {
        let mut timings = Vec::new();
        for lap in &self.laps {
            timings.push(Timing {
                name: lap.name.to_owned(),
                is_command: false,
                added_ms: lap.added_ms,
                ran_ms: None,
            });
            timings.extend(lap.commands.iter().cloned());
        }
        timings
    }
}

impl Lap {
    fn add(&mut self, added_ms: f64, commands: Vec<Timing>) {
        self.added_ms += added_ms;
        for command in commands {
            match self.commands.iter_mut().find(|known| known.name == command.name) {
                Some(known) => *known = Timing { added_ms: known.added_ms + command.added_ms, ..command },
                None => self.commands.push(command),
            }
        }
    }
}
