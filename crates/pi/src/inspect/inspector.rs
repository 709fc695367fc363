use std::sync::Arc;

use base::Context;
use parking_lot::Mutex;

use super::cache_log::{CacheLog, Replied};
use crate::driver::Driver;
use crate::link::Link;
use crate::other_extensions::OtherExtensions;

/// What the inspector's commands look at.
pub struct Inspector {
    pub(super) driver: Arc<Driver>,
    pub(super) link: Arc<dyn Link>,
    /// `None` in the shell.
    pub(super) other_extensions: Option<OtherExtensions>,
    pub(super) cache: Mutex<CacheLog>,
}

impl Inspector {
    pub fn new(driver: Arc<Driver>, link: Arc<dyn Link>, other_extensions: Option<OtherExtensions>) -> Self {
        Self { driver, link, other_extensions, cache: Mutex::default() }
    }

    pub async fn record(&self, reply: Replied, context: &Context) {
        CacheLog::record(&self.cache, &self.driver, &*self.link, reply, context.model.as_ref()).await;
    }

    /// Names what has rewritten the conversation, as the cause of the miss that will follow.
    pub fn note_rewrite(&self, cause: &'static str) {
        self.cache.lock().rewritten_by = Some(cause);
    }
}
