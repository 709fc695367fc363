//! `/brief` and `pi-brief show`: what the model got, or would get.

use serde_json::{Value, json};

use super::chart::{bar, short};
use super::inspector::Inspector;
use super::parts::{Author, Part, PayloadParts};
use crate::delivery::find_in_payload;
use crate::dry_run::dry_run;
use crate::link::Question;
use base::Context;
use base::brief::Presence;
use base::ports::Choice;
use base::report::{Report, Table};
use engine::trace::{Place, Placed, Trace};

use base::text::estimate_tokens;

const BAR_WIDTH: usize = 72;
const GLYPHS: [(Author, char); 5] = [
    (Author::Pi, '▓'),
    (Author::Tools, '▒'),
    (Author::Others, '▚'),
    (Author::Us, '█'),
    (Author::Conversation, '░'),
];

struct Overview<'a> {
    trace: &'a Trace,
    /// `None` for a request that has not been made.
    presences: Option<Vec<Presence>>,
    parts: Vec<Part>,
    reported_tokens: Option<f64>,
    may_change_later: bool,
}

/// `None` in the TUI, where it is a screen.
pub async fn overview(inspector: &Inspector, context: &Context) -> Option<Report> {
    let Inspector { driver, link, .. } = inspector;
    let sent = driver.last_trace();
    let trace = match &sent {
        Some(trace) => trace.clone(),
        None => dry_run(driver, link, None, context).await,
    };
    let mut overview = Overview {
        trace: &trace,
        presences: None,
        parts: Vec::new(),
        reported_tokens: None,
        may_change_later: false,
    };
    if sent.is_some() {
        overview.presences = Some(if trace.is_refused {
            vec![Presence::NotAccepted; trace.placed.len()]
        } else {
            find_in_payload(&trace.placed.iter().collect::<Vec<_>>(), &**link).await
        });
        overview.parts = link
            .answer::<PayloadParts>(Question::PayloadParts)
            .await
            .map(|parts| parts.divide(&trace, &driver.own_sections()))
            .unwrap_or_default();
        (overview.reported_tokens, overview.may_change_later) = (
            inspector.cache.lock().last_tokens(),
            inspector.other_extensions.as_ref().is_some_and(|others| others.may_come_later()),
        );
    }
    if !context.dialogs().has_screen() {
        return Some(overview.report(false));
    }
    let dialogs = context.dialogs();
    loop {
        let (title, text) = dialogs.pick(&overview.title(), &overview.summary(), overview.rows()).await?;
        dialogs.read(&title, &text).await;
    }
}

pub async fn preview(inspector: &Inspector, prompt: Option<&str>, context: &Context) -> Report {
    let trace = dry_run(&inspector.driver, &inspector.link, prompt, context).await;
    Overview {
        trace: &trace,
        presences: None,
        parts: Vec::new(),
        reported_tokens: None,
        may_change_later: false,
    }
    .report(true)
}

impl Overview<'_> {
    fn title(&self) -> String {
        match (&self.presences, self.reported_tokens) {
            (None, _) => "What a new request would be given (~ marks estimated tokens)".to_owned(),
            _ if self.trace.is_refused => "Last request, which failed (~ marks estimated tokens)".to_owned(),
            (_, Some(tokens)) => {
                format!("Last request: {} tokens as reported (~ marks estimates)", short(tokens))
            }
            (_, None) => "Last request (~ marks estimated tokens)".to_owned(),
        }
    }

    fn summary(&self) -> Vec<String> {
        let of = |author| self.parts.iter().filter(move |part| part.author == author);
        let tokens = |author| of(author).map(|part| part.estimated_tokens).sum::<usize>() as f64;
        let legend = |(author, glyph): (Author, char)| {
            let mut parts: Vec<_> = of(author).collect();
            parts.sort_by_key(|part| std::cmp::Reverse(part.estimated_tokens));
            let names: Vec<_> = parts
                .iter()
                .map(|part| format!("{} {}", part.name, short(part.estimated_tokens as f64)))
                .collect();
            let detail = if matches!(author, Author::Tools | Author::Conversation) {
                String::new()
            } else {
                format!(": {}", names.join(", "))
            };
            format!("{glyph} {author} ~{}{detail}", short(tokens(author)))
        };
        let chart = (!self.parts.is_empty())
            .then(|| bar(&GLYPHS.map(|(author, glyph)| (glyph, tokens(author))), BAR_WIDTH));
        let caveat = self
            .may_change_later
            .then(|| "An extension loaded after pi-brief could still change the payload.".to_owned());
        chart
            .into_iter()
            .chain(GLYPHS.into_iter().filter(|(author, _)| tokens(*author) > 0.0).map(legend))
            .chain(caveat)
            .collect()
    }

    fn texts(&self) -> impl Iterator<Item = (&Placed, String)> {
        let status =
            |index: usize, placed: &Placed| match self.presences.as_ref().and_then(|all| all.get(index)) {
                Some(presence) => base::text::serde_name(presence),
                None if placed.was_sent_earlier => "sent earlier".to_owned(),
                None => "would be sent".to_owned(),
            };
        self.trace.placed.iter().enumerate().map(move |(index, placed)| (placed, status(index, placed)))
    }

    /// Each with the title and the text that Enter opens.
    fn rows(&self) -> Vec<(Choice, (String, String))> {
        let row = |name: &str, feature, status: &str, tokens: String| {
            format!("{:<18} {feature:<8} {status:<13} {tokens:>5}", base::text::excerpt(name, 18))
        };
        let file = |source: &str| source.rsplit(['/', '\\']).next().unwrap_or("").to_owned();
        let sent = self.texts().map(|(Placed { name, origin, place, text, .. }, status)| {
            let label =
                row(name, origin.feature, &status, format!("~{}", short(estimate_tokens(text) as f64)));
            let about = format!(
                "{}, {status}, {place}\nfrom: {}\nwhy: {}\n\n{text}",
                origin.feature, origin.source, origin.reason
            );
            (
                Choice::new(label, format!("{place}; {}; {}", file(&origin.source), origin.reason)),
                (name.clone(), about),
            )
        });
        let skipped = self.trace.skipped.iter().map(|it| {
            let choice =
                Choice::new(row(&it.name, it.origin.feature, "left out", String::new()), &it.origin.reason);
            (choice, (it.name.clone(), format!("{}\nleft out: {}", it.origin.source, it.origin.reason)))
        });
        sent.chain(skipped).collect()
    }

    /// Without `with_values` the JSON is fit for a session entry, which must not hold a trailing fact's value.
    fn report(&self, with_values: bool) -> Report {
        let cells = |(Placed { name, origin, place, text, .. }, status): (&Placed, String)| {
            [
                name.clone(),
                origin.feature.to_owned(),
                status,
                format!("~{}", estimate_tokens(text)),
                place.to_string(),
                format!("{} ({})", origin.reason, origin.source),
            ]
        };
        let mut lines: Vec<_> = std::iter::once(self.title()).chain(self.summary()).collect();
        lines.push(format!(
            "\n{}",
            Table::new(["TEXT", "FEATURE", "STATUS", "TOKENS", "PLACE", "WHY"], self.texts().map(cells))
        ));
        lines.extend(
            self.trace.skipped.iter().map(|it| format!("{} was left out: {}", it.name, it.origin.reason)),
        );
        lines.extend(
            self.trace
                .placed
                .iter()
                .filter(|_| with_values)
                .map(|placed| format!("\n── {}\n{}", placed.name, placed.text)),
        );
        let describe = |(placed, status): (&Placed, String)| {
            let mut json = json!(placed);
            (json["status"], json["estimatedTokens"]) = (status.into(), estimate_tokens(&placed.text).into());
            if !with_values && placed.origin.is_private && placed.place != Place::SystemPrompt {
                json["text"] = Value::Null;
            }
            json
        };
        let json = json!({
            "view": "overview",
            "sent": self.presences.is_some(),
            "reportedTokens": self.reported_tokens,
            "mayChangeLater": self.may_change_later,
            "parts": self.parts,
            "texts": self.texts().map(describe).collect::<Vec<_>>(),
            "skipped": self.trace.skipped,
        });
        Report::new(lines.join("\n"), json)
    }
}
