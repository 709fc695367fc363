//! Routing in a running session. The gate and Esc reach it while a hook is busy, so it locks itself.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::kind::{Decider, Kind, Verdict};
use super::manual::{self, Override};
use super::routes::{Routes, Skill};
use super::status::publish;
use super::turns::{Earlier, Turn, Turns};
use super::{FEATURE, local, remote};
use crate::commands::Context;
use crate::delivery::{Brief, Key, Lifetime, Origin, Skipped, Text, Value};
use crate::host::{Level, Question};
use crate::session::InSession;
use crate::settings::Settings;
use crate::side_call::choose_model;
use crate::store::Version;

const DECISION_ENTRY: &str = "pi-brief.route";
pub const ENTRY_TYPES: [&str; 2] = [DECISION_ENTRY, manual::ENTRY_TYPE];
const TAG: &str = "routing_note";
/// Both calls are built on Pi's one event loop, and the user's goes first.
const HEAD_START: Duration = Duration::from_millis(10);

#[derive(PartialEq, Serialize, Deserialize)]
struct StoredDecision {
    version: Version<1>,
    kind: Option<Kind>,
    by: Decider,
}

#[derive(Default)]
pub struct Router {
    turns: watch::Sender<Turns>,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    routes: Routes,
    /// Ends the calls in flight.
    calls: CancellationToken,
    /// The turn that was restored from the branch. Any copy of its note that the model has will do.
    restored: u64,
    /// Keeps this process's notes apart from those of earlier ones.
    nonce: String,
}

impl Router {
    pub fn open_branch(&self, session: &InSession) {
        self.abort();
        let stored = session.branch.newest::<StoredDecision>(DECISION_ENTRY);
        let reason = "It was decided earlier in this session.".to_owned();
        self.turns.send_modify(|turns| {
            turns.clear();
            let restored = stored
                .map(|StoredDecision { kind, by, .. }| turns.push(Some(Verdict { kind, by, reason }), false));
            let mut inner = self.inner.lock();
            (inner.restored, inner.nonce) = (restored.unwrap_or(0), crate::text::random_hex::<4>());
        });
        publish(session, None);
    }

    pub fn abort(&self) {
        std::mem::take(&mut self.inner.lock().calls).cancel();
    }

    pub fn set_skills(&self, skills: Vec<Skill>) {
        self.inner.lock().routes.skills = skills;
    }

    /// An override also applies to the task in hand.
    pub fn set_mode(&self, session: &InSession, mode: Override) {
        mode.store(&session.branch);
        if mode != Override::Auto {
            self.abort();
            self.reset(session, mode.verdict());
        }
    }

    fn reset(&self, session: &InSession, verdict: Option<Verdict>) {
        self.turns.send_modify(|turns| {
            turns.clear();
            verdict.map(|verdict| turns.push(Some(verdict), false));
        });
        self.record(session);
    }

    /// Returns at once, unless the user asked to wait. `settings` is `None` while routing is not ours to do.
    pub async fn route(&self, context: &Context, settings: Option<&Settings>, prompt: &str, steers: bool) {
        let Some(session) = &context.session else { return };
        let (routes, calls) = {
            let mut inner = self.inner.lock();
            inner.routes.configured = settings.map(|settings| settings.routes.clone()).unwrap_or_default();
            (inner.routes.clone(), inner.calls.clone())
        };
        let mode = Override::of(&session.branch);
        let is_active = |all: &&Settings| all.routing.enabled.0 && mode != Override::Off && !routes.is_idle();
        let Some(Settings { routing: settings, is_in_doubt, .. }) =
            settings.filter(is_active).filter(|_| !context.is_subagent())
        else {
            if self.turns.borrow().last().is_some() {
                self.turns.send_modify(Turns::clear);
                publish(session, None);
            }
            return;
        };
        let earlier = self.turns.borrow().earlier();
        let previous = self.turns.borrow().task_kind();
        let model = match mode.verdict().or_else(|| local::settled(prompt, earlier, &routes.configured)) {
            Some(verdict) => Err(verdict),
            None if *is_in_doubt => Err(Verdict::none("No model was asked: pi-brief.json is broken.")),
            None => choose_model(&*context.host, settings.model.as_deref(), context.model.as_ref())
                .await
                .map_err(|why| {
                    if settings.model.is_some() {
                        session.notices.once(
                            Level::Warning,
                            "routing model",
                            format_args!("routing.model: {why}"),
                        );
                    }
                    Verdict::none(format!("No model was asked: {why}."))
                }),
        };
        let mut serial = 0;
        self.turns.send_modify(|turns| serial = turns.push(model.clone().err(), steers));
        self.record(session);
        let Ok(model) = model else { return };

        let mut discussion = Vec::new();
        if earlier == Earlier::Discussion {
            let question = Question::EarlierPrompts {
                count: remote::EARLIER_PROMPTS,
                characters: remote::EARLIER_PROMPT_CHARACTERS,
            };
            discussion = context.host.answer(question).await.unwrap_or_default();
        }
        let request =
            remote::Request { prompt: prompt.to_owned(), previous, discussion, meanings: routes.meanings() };
        let (session, delay) = (Arc::clone(session), if settings.wait { Duration::ZERO } else { HEAD_START });
        let call = tokio::spawn(context.cancel.clone().run_until_cancelled_owned(async move {
            let ask = async {
                tokio::time::sleep(delay).await;
                request.ask(session.notices.host(), &model).await
            };
            let verdict = match calls.run_until_cancelled(ask).await {
                Some(Ok(verdict)) => verdict,
                Some(Err(why)) => {
                    session.notices.once(
                        Level::Warning,
                        "routing call",
                        format_args!("{} could not classify a prompt: {why}", model.name()),
                    );
                    Verdict::none(format!("{} failed: {why}.", model.name()))
                }
                None => Verdict::none("The call was cancelled."),
            };
            session.router.decide(&session, serial, verdict);
        }));
        if settings.wait {
            // A panic in the task has left the turn pending, which the gate's limit covers.
            let _ = call.await;
        }
    }

    fn decide(&self, session: &InSession, serial: u64, verdict: Verdict) {
        let mut is_current = false;
        self.turns.send_modify(|turns| is_current = turns.decide(serial, verdict));
        if is_current {
            self.record(session);
        }
    }

    /// Stores the task's kind on the branch, and shows the verdict in force.
    fn record(&self, session: &InSession) {
        let turns = self.turns.borrow();
        if let Some(Verdict { kind, by, .. }) = turns.task().and_then(|task| task.verdict.clone()) {
            let stored = StoredDecision { version: Version, kind, by };
            if session.branch.newest(DECISION_ENTRY).as_ref() != Some(&stored) {
                session.branch.append(DECISION_ENTRY, stored);
            }
        }
        let is_routed = |verdict: &Verdict| verdict.kind.as_ref().is_some_and(Kind::is_routed);
        publish(session, turns.in_force().filter_map(|turn| turn.verdict).find(is_routed).as_ref());
    }

    pub fn is_waiting(&self) -> bool {
        self.turns.borrow().is_waiting()
    }

    /// After `limit` the fallback text is due instead.
    pub async fn wait(&self, limit: Duration) {
        let mut turns = self.turns.subscribe();
        if tokio::time::timeout(limit, async { turns.wait_for(|turns| !turns.is_waiting()).await.is_ok() })
            .await
            .is_err()
        {
            self.turns.send_modify(Turns::give_up_waiting);
        }
    }

    /// The note for the work in hand, if there is one yet. Any other is withdrawn.
    pub fn brief(&self, session: &InSession) -> Brief {
        let turns: Vec<Turn> = self.turns.borrow().in_force().collect();
        let has_task = self.turns.borrow().questioned_task().is_some();
        let inner = self.inner.lock();
        let origin = |reason: String| Origin { feature: FEATURE, source: "built in".into(), reason };
        let note = |turn: &Turn| {
            let verdict = turn.verdict.clone().or_else(|| turn.is_overdue.then(|| Verdict::none("")))?;
            let (note, fault) = inner.routes.note(verdict.kind.as_ref())?;
            session.notices.condition(Level::Error, "skill", fault);
            let markup = format!("  <{TAG}>{note}</{TAG}>");
            let occasion =
                (turn.serial != inner.restored).then(|| format!("{}-{}", inner.nonce, turn.serial));
            Some(Text {
                key: Key { section: None, tag: TAG.to_owned() },
                value: Some(Value::on_occasion(markup, occasion.as_deref())),
                lifetime: Lifetime::Note,
                origin: origin(describe(&verdict)),
            })
        };
        let mut brief =
            Brief { texts: turns.iter().find_map(note).into_iter().collect(), ..Brief::default() };
        if brief.texts.is_empty() && !has_task {
            brief.withdrawn.push(Key { section: None, tag: TAG.to_owned() });
        }
        if let Some(turn) = turns.first().filter(|_| brief.texts.is_empty()) {
            let reason = turn.verdict.as_ref().map_or("the verdict is not in yet".to_owned(), describe);
            brief.skipped.push(Skipped { name: TAG.to_owned(), origin: origin(reason) });
        }
        brief
    }

    /// The last prompt's own verdict, and the one that it continues.
    pub(super) fn last(&self) -> Option<(Option<Verdict>, Option<Verdict>)> {
        let turns = self.turns.borrow();
        let (own, deciding) = (turns.last()?, turns.in_force().next()?);
        Some((own.verdict.clone(), deciding.verdict.filter(|_| deciding.serial != own.serial)))
    }

    pub fn is_idle(&self) -> bool {
        self.inner.lock().routes.is_idle()
    }
}

pub(super) fn describe(verdict: &Verdict) -> String {
    verdict.kind.as_ref().map_or("no verdict".to_owned(), |kind| format!("{kind}, decided by {}", verdict.by))
}
