//! Adds up what each feature and command costs one request, across the hooks that prepare it.

use std::time::Instant;

use crate::delivery::Timing;

pub struct Stopwatch {
    last: Instant,
    timings: Vec<Timing>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last: Instant::now(), timings: Vec::new() }
    }

    /// Leaves out the time that Pi took since the last hook.
    pub fn resume(&mut self, keeps_earlier: bool) {
        self.last = Instant::now();
        self.timings.retain(|_| keeps_earlier);
    }

    pub fn lap(&mut self, feature: &str) {
        let added_ms = std::mem::replace(&mut self.last, Instant::now()).elapsed().as_secs_f64() * 1e3;
        self.add(Timing { name: feature.to_owned(), is_command: false, added_ms, ran_ms: None });
    }

    pub fn add_commands(&mut self, commands: Vec<Timing>) {
        commands.into_iter().for_each(|timing| self.add(timing));
    }

    fn add(&mut self, timing: Timing) {
        match self
            .timings
            .iter_mut()
            .find(|known| (&known.name, known.is_command) == (&timing.name, timing.is_command))
        {
            Some(known) => *known = Timing { added_ms: known.added_ms + timing.added_ms, ..timing },
            None => self.timings.push(timing),
        }
    }

    /// The commands stand under the feature that ran them.
    pub fn timings(&self) -> Vec<Timing> {
        let mut timings = self.timings.clone();
        timings.sort_by_key(|timing| {
            (timing.name != crate::facts::FEATURE || timing.is_command, !timing.is_command)
        });
        timings
    }
}
