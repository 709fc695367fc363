//! The parts of pi-brief, put together in the same way for a session and for the shell.

use std::sync::Arc;

use engine::commands::Commands;

use crate::delivery::{Storage, options};
use crate::driver::Driver;
use crate::inspect::Inspector;
use crate::link::{Link, Unlinked};
use crate::other_extensions::OtherExtensions;
use crate::suggester::Suggester;

pub struct Assembly {
    pub driver: Arc<Driver>,
    pub suggester: Arc<Suggester>,
    pub inspector: Arc<Inspector>,
    pub commands: Commands,
}

impl Assembly {
    pub fn new(
        link: &Arc<dyn Link>,
        storage: Storage,
        suggester: Suggester,
        others: Option<OtherExtensions>,
    ) -> Self {
        let suggester = Arc::new(suggester);
        let driver = Arc::new(Driver::new(
            vec![suggester.declare(), options::declare(), engine::line::declare()],
            Arc::clone(link),
            storage,
        ));
        let inspector = Arc::new(Inspector::new(Arc::clone(&driver), Arc::clone(link), others));
        let commands = Commands::new(&driver.engine, [inspector.commands(), hooks::commands()].concat());
        Self { driver, suggester, inspector, commands }
    }

    pub fn without_pi() -> Self {
        let link: Arc<dyn Link> = Arc::new(Unlinked);
        Self::new(&link, Storage::Nowhere, Suggester::new(Arc::clone(&link), None), None)
    }
}
