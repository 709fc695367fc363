//! A link that only queues, for a program whose one thread fetches effects and questions when it can.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::oneshot;

use base::ports::Level;

use crate::link::{Answer, Effect, Link, Question};
use base::text::plain_line;

static PANICS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Turns a panic, also one in background work, into a notice. The default hook would write over the TUI.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| PANICS.lock().push(plain_line(&panic.to_string()))));
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(untagged)]
pub enum HostMessage {
    Effect { effect: Effect },
    Question { question: Question, id: u32 },
}

pub struct Outbox {
    /// Called from any thread when there is something to take.
    wake: Box<dyn Fn() + Send + Sync>,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    messages: Vec<HostMessage>,
    serial: u32,
    unanswered: HashMap<u32, oneshot::Sender<Option<Value>>>,
    reported_panics: HashSet<String>,
}

impl Outbox {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { wake: Box::new(wake), inner: Mutex::default() }
    }

    pub fn take(&self) -> Vec<HostMessage> {
        let mut inner = self.inner.lock();
        for panic in std::mem::take(&mut *PANICS.lock()) {
            let text = format!("pi-brief: internal error, Pi carries on without this step: {panic}");
            if inner.reported_panics.insert(panic) {
                inner
                    .messages
                    .push(HostMessage::Effect { effect: Effect::Notify { level: Level::Error, text } });
            }
        }
        std::mem::take(&mut inner.messages)
    }

    pub fn answer(&self, id: u32, answer: Option<Value>) {
        let asker = self.inner.lock().unanswered.remove(&id);
        // It may have stopped waiting.
        asker.map(|asker| asker.send(answer));
    }

    fn post(&self, message: impl FnOnce(&mut Inner) -> HostMessage) {
        let mut inner = self.inner.lock();
        let message = message(&mut inner);
        inner.messages.push(message);
        if inner.messages.len() == 1 {
            (self.wake)();
        }
    }
}

impl Link for Outbox {
    fn tell(&self, effect: Effect) {
        self.post(|_| HostMessage::Effect { effect });
    }

    fn ask(&self, question: Question) -> Answer {
        let (asker, answer) = oneshot::channel();
        self.post(|inner| {
            inner.serial = inner.serial.wrapping_add(1);
            inner.unanswered.insert(inner.serial, asker);
            HostMessage::Question { question, id: inner.serial }
        });
        Box::pin(async { answer.await.ok()? })
    }
}
