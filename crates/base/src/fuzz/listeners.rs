//! An audience that wants every part of every session, so that all of a log is parsed.

use std::path::Path;

use crate::recorded::{Audience, Listener, Step, Wanted};

pub struct Listeners;

impl Audience for Listeners {
    fn listener(&self, _: &Path, _: &Path) -> Option<Box<dyn Listener + '_>> {
        Some(Box::new(Self))
    }
}

impl Listener for Listeners {
    fn wants(&self, _: Wanted) -> bool {
        true
    }

    fn hear(&mut self, _: &str, step: Step) {
        if let Step::Call(action) = step {
            assert!(action.is_recorded, "today's disk says nothing about a past call");
        }
    }

    fn finish(self: Box<Self>) {}
}
