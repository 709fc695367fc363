//! `/brief` and `pi-brief show`: what the model got, or would get.

use std::cmp::Reverse;
use std::fmt;

use base::Context;
use base::brief::{Origin, Presence, Skipped};
use base::report::Table;
use base::text::{estimate_tokens, serde_name};
use engine::trace::{Place, Placed, Trace};
use serde::Serialize;

use super::chart::{bar, short};
use super::inspector::Inspector;
use super::parts::{Author, Part, PayloadParts};
use crate::delivery::find_in_payload;
use crate::dry_run::dry_run;
use crate::link::Question;

const BAR_WIDTH: usize = 72;
const GLYPHS: [(Author, char); 5] = [
    (Author::Pi, '▓'),
    (Author::Tools, '▒'),
    (Author::Others, '▚'),
    (Author::Us, '█'),
    (Author::Conversation, '░'),
];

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
        }
    }

    fn cells(&self) -> [String; 6] {
        [
            self.name.clone(),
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
        let presences = if trace.is_refused {
            vec![Presence::NotAccepted; trace.placed.len()]
        } else {
            find_in_payload(&trace.placed.iter().collect::<Vec<_>>(), &**link).await
        };
        let parts = match link.answer::<PayloadParts>(Question::PayloadParts).await {
            Some(payload) => payload.divide(&trace, &driver.own_sections()),
            None => Vec::new(),
        };
        Self {
            sent: true,
            reported_tokens: inspector.cache.lock().last_tokens(),
            may_change_later: inspector
                .other_extensions
                .as_ref()
                .is_some_and(|others| others.may_come_later()),
            parts,
            ..Self::of_trace(&trace, &presences)
        }
    }

    pub async fn of_new_request(inspector: &Inspector, prompt: Option<&str>, context: &Context) -> Self {
        let trace = dry_run(&inspector.driver, &inspector.link, prompt, context).await;
        Self { prints_texts: true, ..Self::of_trace(&trace, &[]) }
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

    pub fn title(&self) -> String {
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
    pub fn summary(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if !self.parts.is_empty() {
            let shares = GLYPHS.map(|(author, glyph)| (glyph, self.tokens_of(author)));
            lines.push(bar(&shares, BAR_WIDTH));
        }
        for (author, glyph) in GLYPHS {
            let tokens = self.tokens_of(author);
            if tokens > 0.0 {
                lines.push(format!("{glyph} {author} ~{}{}", short(tokens), self.breakdown(author)));
            }
        }
        if self.may_change_later {
            lines.push("An extension loaded after pi-brief could still change the payload.".to_owned());
        }
        lines
    }

    fn parts_of(&self, author: Author) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| part.author == author)
    }

    fn tokens_of(&self, author: Author) -> f64 {
        self.parts_of(author).map(|part| part.estimated_tokens).sum::<usize>() as f64
    }

    fn breakdown(&self, author: Author) -> String {
        if matches!(author, Author::Tools | Author::Conversation) {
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
        let heading = ["TEXT", "FEATURE", "STATUS", "TOKENS", "PLACE", "WHY"];
        writeln!(f, "\n{}", Table::new(heading, self.texts.iter().map(TextRow::cells)))?;
        for skipped in &self.skipped {
            writeln!(f, "{} was left out: {}", skipped.name, skipped.origin.reason)?;
        }
        if self.prints_texts {
            for row in &self.texts {
                writeln!(f, "\n── {}\n{}", row.name, row.text.as_deref().unwrap_or_default())?;
            }
        }
        Ok(())
    }
}
