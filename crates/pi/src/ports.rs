//! The features' ports, over the link to Pi.

use std::sync::Arc;

use base::brief::Key;
use base::files::Workspace;
use base::model::Model;
use base::ports::{
    Answer, BoxFuture, CallError, Contributed, Conversation, Decision, Dilemma, Entry, KnownModel, Level,
    Menu, Models, Progress, Query, Status, Ui, UiKind,
};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::delivery::{self, BranchSnapshot};
use crate::link::{Ask, Effect, Link, Mode, Question};
use crate::pi_messages::user_message;
use crate::side_call;
use crate::status::StatusLine;

pub struct Ports {
    link: Arc<dyn Link>,
    mode: Mode,
    workspace: Workspace,
    status_line: Mutex<StatusLine>,
}

impl Ports {
    pub fn new(link: Arc<dyn Link>, mode: Mode, workspace: Workspace) -> Arc<Self> {
        Arc::new(Self { link, mode, workspace, status_line: Mutex::default() })
    }

    fn answer<T: DeserializeOwned + 'static>(&self, question: Question) -> Answer<'_, T> {
        Box::pin(self.link.answer(question))
    }
}

impl Ui for Ports {
    fn kind(&self) -> UiKind {
        match self.mode {
            Mode::Tui => UiKind::Screen,
            Mode::Rpc => UiKind::Dialogs,
            Mode::Json | Mode::Print => UiKind::Unattended,
        }
    }

    fn notify(&self, level: Level, text: &str) {
        self.link.tell(Effect::Notify { level, text: text.to_owned() });
    }

    fn set_status(&self, feature: &'static str, status: Option<Status>) {
        self.status_line.lock().set(&*self.link, self.mode, feature, status);
    }

    fn set_working(&self, text: Option<&str>) {
        self.link.tell(Effect::SetWorking { text: text.map(str::to_owned) });
    }

    fn select(&self, title: String, options: Vec<String>) -> Answer<'_, String> {
        self.answer(Question::Select { title, options })
    }

    fn pick(&self, menu: Menu) -> Answer<'_, usize> {
        self.answer(Question::Pick(menu))
    }

    fn input(&self, title: String, placeholder: String) -> Answer<'_, String> {
        self.answer(Question::Input { title, placeholder })
    }

    fn edit(&self, title: String, text: String) -> Answer<'_, String> {
        self.answer(Question::Editor { title, text })
    }

    fn read(&self, title: String, text: String) -> Answer<'_, ()> {
        self.answer(Question::Read { title, text })
    }
}

impl Models for Ports {
    fn list(&self) -> Answer<'_, Vec<KnownModel>> {
        self.answer(Question::Models)
    }

    fn find(&self, name: &str) -> Answer<'_, Model> {
        self.answer(Question::FindModel { name: name.to_owned() })
    }

    fn ask<'a>(&'a self, model: &'a Model, query: Query) -> BoxFuture<'a, Result<String, CallError>> {
        let context = json!({ "systemPrompt": query.system, "messages": [user_message(&query.message)] });
        // Too short to be cached, so a cache write would only cost more.
        let options = json!({ "maxTokens": query.max_tokens, "cacheRetention": "none" });
        Box::pin(async move {
            let reply =
                side_call::call(&*self.link, query.purpose, model, Ask::Chat { context, options }).await?;
            Ok(reply.text())
        })
    }

    fn decide<'a>(
        &'a self,
        model: &'a Model,
        dilemma: Dilemma,
    ) -> BoxFuture<'a, Result<Decision, CallError>> {
        let question =
            json!({ "type": "choice", "instructions": dilemma.question, "criteria": dilemma.options });
        let context = json!({ "state": dilemma.subject, "questions": { "kind": question } });
        Box::pin(async move {
            let reply = side_call::call(&*self.link, dilemma.purpose, model, Ask::Decide { context }).await?;
            Decision::deserialize(&reply.answers["kind"])
                .map_err(|_| CallError::lasting("its reply was not a valid verdict"))
        })
    }
}

impl Conversation for Ports {
    fn append(&self, entry: Entry) {
        self.link.tell(Effect::AppendEntry(entry));
    }

    fn progress(&self) -> Answer<'_, Progress> {
        self.answer(Question::Progress)
    }

    fn tokens(&self) -> Answer<'_, f64> {
        self.answer(Question::ContextTokens)
    }

    fn earlier_prompts(&self, count: usize, characters: usize) -> Answer<'_, Vec<String>> {
        self.answer(Question::EarlierPrompts { count, characters })
    }

    fn held_notes(&self) -> Answer<'_, Vec<Key>> {
        Box::pin(async {
            Some(delivery::held_notes(BranchSnapshot::ask(&*self.link).await, &self.workspace))
        })
    }

    fn evaluate(&self, handles: Vec<String>) -> Answer<'_, Vec<Contributed>> {
        self.answer(Question::Contributions { handles })
    }
}
