use std::sync::Arc;

use base::Context;
use base::ports::Progress;
use parking_lot::Mutex;

use super::cache_log::{CacheLog, Replied};
use super::history::{History, Reply};
use crate::driver::Driver;
use crate::link::{Link, Question};
use crate::other_extensions::OtherExtensions;

/// What the inspector's commands look at.
pub struct Inspector {
    pub(super) driver: Arc<Driver>,
    pub(super) link: Arc<dyn Link>,
    /// `None` in the shell.
    pub(super) other_extensions: Option<OtherExtensions>,
    pub(super) cache: Mutex<CacheLog>,
    pub(super) history: Mutex<History>,
}

impl Inspector {
    pub fn new(driver: Arc<Driver>, link: Arc<dyn Link>, other_extensions: Option<OtherExtensions>) -> Self {
        Self { driver, link, other_extensions, cache: Mutex::default(), history: Mutex::default() }
    }

    /// The reply has begun, or the request has failed. Only the screen shows earlier requests, so only
    /// there are they kept.
    pub async fn note_request(&self, context: &Context) {
        let number = self.history.lock().begin();
        if !context.dialogs().has_screen() {
            return;
        }
        if number == 1 {
            let is_resumed = has_past(context).await;
            self.history.lock().is_resumed = is_resumed;
        }
        self.history.lock().keep(&self.driver.last_trace().unwrap_or_default());
        let oldest = self.history.lock().oldest().unwrap_or(number);
        self.link.ask(Question::KeepPayload { number, oldest }).await;
    }

    pub async fn record(&self, reply: Replied, context: &Context) {
        let request = self.history.lock().end(Reply { model: reply.model(), tokens: reply.prompt_tokens() });
        CacheLog::record(&self.cache, &self.driver, &*self.link, request, reply, context.model.as_ref())
            .await;
    }

    /// Whether an extension that loads later can change a payload after we have seen it.
    pub(super) fn may_be_overruled(&self, context: &Context) -> bool {
        self.other_extensions.as_ref().is_some_and(|others| others.may_come_later(&context.workspace))
    }

    /// Names what has rewritten the conversation, as the cause of the miss that will follow.
    pub fn note_rewrite(&self, cause: &'static str) {
        self.cache.lock().rewritten_by = Some(cause);
    }
}

/// Whether the conversation holds a reply.
pub async fn has_past(context: &Context) -> bool {
    context.conversation.progress().await.is_some_and(|progress| progress != Progress::New)
}
