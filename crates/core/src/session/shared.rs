//! What hooks, commands and background work share. A command may wait for the user while a run goes on.

use std::sync::Arc;

use parking_lot::Mutex;

use super::neighbours::{Neighbours, Original};
use super::status::Status;
use super::{Branch, Flags, Opening};
use crate::delivery::{Timing, Trace};
use crate::facts::Registries;
use crate::host::{Host, Level, Mode};
use crate::inspect::CacheLog;
use crate::notices::Notices;
use crate::profiles::LastRun;
use crate::routing::{Router, Skill};
use crate::rules::Fired;
use crate::suggester::Suggester;

/// What Pi had at the last command, for a dry run.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub registries: Registries,
    pub skills: Vec<Skill>,
    pub active_tools: Vec<String>,
}

pub struct InSession {
    pub id: String,
    pub mode: Mode,
    /// Another session started this one.
    pub is_child: bool,
    pub flags: Flags,
    pub neighbours: Neighbours,
    pub branch: Branch,
    pub(crate) notices: Arc<Notices>,
    pub(crate) trace: Mutex<Option<Arc<Trace>>>,
    pub(crate) timings: Mutex<Vec<Timing>>,
    pub(crate) cache: Mutex<CacheLog>,
    pub(crate) profile_run: Mutex<Option<LastRun>>,
    pub(crate) fired: Mutex<Fired>,
    pub(crate) router: Router,
    pub(crate) suggester: Suggester,
    pub(crate) surroundings: Mutex<Surroundings>,
    status: Mutex<Status>,
    /// Each feature whose original is loaded too and keeps its job, with that original.
    pub(super) yielded: Mutex<Vec<(&'static str, &'static str)>>,
}

impl InSession {
    pub(super) fn new(opening: &mut Opening, host: &Arc<dyn Host>) -> Self {
        let (trace, timings, cache, profile_run, fired, router, suggester, surroundings, status, yielded) =
            Default::default();
        let notices = Arc::new(Notices::new(Arc::clone(host)));
        // Start-up gives one notice.
        if opening.mode == Mode::Tui {
            notices.hold();
        }
        Self {
            id: opening.id.clone(),
            is_child: opening.ancestry.is_child(),
            mode: opening.mode,
            flags: opening.flags.clone(),
            neighbours: std::mem::take(&mut opening.neighbours),
            branch: Branch::new(Arc::clone(&notices)),
            notices,
            trace,
            timings,
            cache,
            profile_run,
            fired,
            router,
            suggester,
            surroundings,
            status,
            yielded,
        }
    }

    pub(crate) fn set_status(&self, key: &'static str, text: Option<String>, notable: bool) {
        self.status.lock().set(self.notices.host(), self.mode, key, text, notable);
    }

    pub(crate) fn is_yielded(&self, feature: &str) -> bool {
        self.yielded.lock().iter().any(|(yielded, _)| *yielded == feature)
    }

    pub(crate) fn is_beside(&self, original: &str) -> bool {
        self.yielded.lock().iter().any(|(_, loaded)| *loaded == original)
    }

    pub(super) fn yield_to(&self, Original { name: original, feature, sign }: Original) {
        if !self.is_yielded(feature) {
            self.yielded.lock().push((feature, original));
            let text = format!(
                "another extension, probably {original}, {sign}, so it keeps that job. Remove it to use pi-brief's {feature}"
            );
            self.notices.once(Level::Warning, original, text);
        }
    }
}
