//! `/brief` and `pi-brief show`: what the model got, or would get.

use std::cmp::Reverse;
use std::fmt;

use base::Context;
use base::brief::{Origin, Presence, Skipped};
use base::report::Table;
use base::text::{estimate_tokens, serde_name};
use engine::trace::{Place, Placed, Trace};
use serde::Serialize;

use super::chart::{bar, estimate, short};
use super::inspector::Inspector;
use super::parts::{Author, Part, PayloadParts};
use crate::delivery::find_in_request;
use crate::drawing::RequestId;
use crate::dry_run::dry_run;

const BAR_WIDTH: usize = 72;
/// For when the adapter may not have seen the payload as it left.
pub const MAY_CHANGE_LATER: &str = "An extension loaded after pi-brief may have changed this request.";

#[derive(Default, Serialize)]
#[serde(tag = "view", rename = "overview", rename_all = "camelCase")]
pub struct Overview {
    /// False for a request that has not been made.
    sent: bool,
    reported_tokens: Option<f64>,
    may_change_later: bool,
    parts: Vec<Part>,
    pub texts: Vec<TextRow>,
    pub skipped: Vec<Skipped>,
    #[serde(skip)]
    is_refused: bool,
    /// The texts follow the table in full.
    #[serde(skip)]
    prints_texts: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextRow {
    pub name: String,
    #[serde(flatten)]
    pub origin: Origin,
    pub place: Place,
    /// `None` where it is withheld.
    pub text: Option<String>,
    pub status: String,
    pub estimated_tokens: usize,
    /// `None` for a request that has not been made.
    #[serde(skip)]
    pub presence: Option<Presence>,
}

/// What the user calls something that was left out.
pub fn title_of(skipped: &Skipped) -> String {
    skipped.origin.title.clone().unwrap_or_else(|| skipped.name.replace('_', " "))
}

impl TextRow {
    fn new(placed: &Placed, presence: Option<&Presence>) -> Self {
        let status = match presence {
            Some(presence) => serde_name(presence),
            None if placed.was_sent_earlier => "sent earlier".to_owned(),
            None => "would be sent".to_owned(),
        };
        let text = placed.whole_text();
        Self {
            name: placed.name.clone(),
            origin: placed.origin.clone(),
            place: placed.place,
            estimated_tokens: estimate_tokens(&text),
            text: Some(text),
            status,
            presence: presence.copied(),
        }
    }

    /// What the user calls it. The messages of an example share its id, so each also gets its role.
    pub fn title(&self) -> String {
        let Some(title) = &self.origin.title else { return self.name.clone() };
        match self.name.split_once(' ') {
            Some((_, role)) if self.place == Place::BeforeConversation => {
                format!("{title}: {}", role.trim_end_matches(" 1"))
            }
            _ => title.clone(),
        }
    }

    pub fn is_users_own(&self) -> bool {
        self.origin.title.is_some()
    }

    fn cells(&self) -> [String; 6] {
        [
            self.title(),
            self.origin.feature.to_owned(),
            self.status.clone(),
            format!("~{}", self.estimated_tokens),
            self.place.to_string(),
            format!("{} ({})", self.origin.reason, self.origin.source),
        ]
    }
}

impl Overview {
    /// Of the last request, or of the next if there has been none.
    pub async fn of_session(inspector: &Inspector, context: &Context) -> Self {
        let Inspector { driver, link, .. } = inspector;
        let Some(trace) = driver.last_trace() else {
            let planned = dry_run(driver, link, None, context).await;
            return Self::of_trace(&planned, &[]);
        };
        let payload = PayloadParts::ask(RequestId::Last, &**link).await;
        let overview = Self::of_request(inspector, RequestId::Last, &trace, payload.as_ref()).await;
        Self {
            sent: true,
            reported_tokens: inspector.cache.lock().last_tokens(),
            may_change_later: inspector.may_be_overruled(context),
            ..overview
        }
    }

    /// Looks for each text in that request's payload.
    pub async fn of_request(
        inspector: &Inspector,
        request: RequestId,
        trace: &Trace,
        payload: Option<&PayloadParts>,
    ) -> Self {
        let presences = if request == RequestId::Next {
            Vec::new()
        } else if trace.is_refused {
            vec![Presence::NotAccepted; trace.placed.len()]
        } else {
            find_in_request(request, &trace.placed.iter().collect::<Vec<_>>(), &*inspector.link).await
        };
        let parts = payload.map(|payload| payload.divide(trace, &inspector.driver.own_sections()));
        Self { parts: parts.unwrap_or_default(), ..Self::of_trace(trace, &presences) }
    }

    pub async fn of_new_request(inspector: &Inspector, prompt: Option<&str>, context: &Context) -> Self {
        let trace = dry_run(&inspector.driver, &inspector.link, prompt, context).await;
        Self::of_dry_run(&trace)
    }

    pub fn of_dry_run(trace: &Trace) -> Self {
        Self { prints_texts: true, ..Self::of_trace(trace, &[]) }
    }

    fn of_trace(trace: &Trace, presences: &[Presence]) -> Self {
        let row = |(index, placed)| TextRow::new(placed, presences.get(index));
        Self {
            texts: trace.placed.iter().enumerate().map(row).collect(),
            skipped: trace.skipped.clone(),
            is_refused: trace.is_refused,
            ..Self::default()
        }
    }

    /// Makes it fit for a session entry.
    pub fn withhold_private_texts(&mut self) {
        for row in &mut self.texts {
            if row.origin.is_private && row.place != Place::SystemPrompt {
                row.text = None;
            }
        }
    }

    /// The user's own come first.
    pub fn left_out(&self) -> Vec<&Skipped> {
        let mut skipped: Vec<_> = self.skipped.iter().collect();
        skipped.sort_by_key(|skipped| skipped.origin.title.is_none());
        skipped
    }

    fn title(&self) -> String {
        if !self.sent {
            "What a new request would be given (~ marks estimated tokens)".to_owned()
        } else if self.is_refused {
            "Last request, which failed (~ marks estimated tokens)".to_owned()
        } else if let Some(tokens) = self.reported_tokens {
            format!("Last request: {} tokens as reported (~ marks estimates)", short(tokens))
        } else {
            "Last request (~ marks estimated tokens)".to_owned()
        }
    }

    /// A bar of who wrote how much, and its legend.
    fn summary(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if !self.parts.is_empty() {
            let shares = Author::ALL.map(|author| (author.glyph(), self.tokens_of(author) as f64));
            lines.push(bar(&shares, BAR_WIDTH));
        }
        for author in Author::ALL {
            let tokens = self.tokens_of(author);
            if tokens > 0 {
                lines.push(format!(
                    "{} {author} {}{}",
                    author.glyph(),
                    estimate(tokens),
                    self.breakdown(author)
                ));
            }
        }
        if self.may_change_later {
            lines.push(MAY_CHANGE_LATER.to_owned());
        }
        lines
    }

    pub fn parts_of(&self, author: Author) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| part.author == author)
    }

    pub fn tokens_of(&self, author: Author) -> usize {
        self.parts_of(author).map(|part| part.estimated_tokens).sum()
    }

    /// The sections of the system prompt. Ours are in the table.
    fn breakdown(&self, author: Author) -> String {
        if !matches!(author, Author::Pi | Author::Others) {
            return String::new();
        }
        let mut parts: Vec<_> = self.parts_of(author).collect();
        parts.sort_by_key(|part| Reverse(part.estimated_tokens));
        let describe = |part: &Part| format!("{} {}", part.name, short(part.estimated_tokens as f64));
        let names: Vec<_> = parts.into_iter().map(describe).collect();
        format!(": {}", names.join(", "))
    }
}

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title())?;
        for line in self.summary() {
            writeln!(f, "{line}")?;
        }
        let mut texts: Vec<_> = self.texts.iter().collect();
        texts.sort_by_key(|row| !row.is_users_own());
        let heading = ["TEXT", "FEATURE", "STATUS", "TOKENS", "PLACE", "WHY"];
        writeln!(f, "\n{}", Table::new(heading, texts.iter().map(|row| row.cells())))?;
        for skipped in self.left_out() {
            writeln!(f, "{} was left out: {}", title_of(skipped), skipped.origin.reason)?;
        }
        if self.prints_texts {
            for row in texts {
                writeln!(f, "\n── {}\n{}", row.title(), row.text.as_deref().unwrap_or_default())?;
            }
        }
        Ok(())
    }
}
