//! `/brief cache`: the misses, and then a chart of each request.

use std::fmt;

use base::brief::LEADING_SECTION;
use base::text::one_line;
use base::wording::counted;
use serde::Serialize;

use super::cache_use::{Account, CacheUse};
use super::chart::{cells, short};
use crate::bill::{Advice, Split};
use crate::drawing::{Line, Page, Tone};

/// The chart has older requests only if something went wrong.
const MOST_ROWS: usize = 40;
/// The same for the data, which may be stored in the session.
const MOST_LISTED: usize = 500;
const BAR_WIDTH: usize = 40;
const NUMBER_WIDTH: usize = 4;
const AMOUNT_WIDTH: usize = 11;

/// One way in which a prompt's tokens are billed.
struct Billing {
    glyph: &'static str,
    tone: Tone,
    name: &'static str,
}

const BILLINGS: [Billing; 3] = [
    Billing { glyph: "█", tone: Tone::Good, name: "read" },
    Billing { glyph: "▒", tone: Tone::Warning, name: "written" },
    Billing { glyph: "░", tone: Tone::Muted, name: "uncached" },
];

#[derive(Serialize)]
#[serde(tag = "view", rename = "cache", rename_all = "camelCase")]
pub struct CacheReport {
    hit_rate: f64,
    lost_dollars: f64,
    /// Pi's own total for the session, on all of its branches.
    spent_dollars: f64,
    bill: Split,
    advice: Vec<Advice>,
    request_count: usize,
    requests: Vec<CacheUse>,
}

impl CacheReport {
    pub fn new(Account { mut requests, of_branch, of_session }: Account) -> Self {
        let request_count = requests.len();
        requests.retain(|request| request.number + MOST_LISTED > request_count || has_trouble(request));
        Self {
            hit_rate: of_branch.hit_rate(),
            lost_dollars: of_branch.split.misses,
            spent_dollars: of_session.spent_dollars,
            advice: of_session.advice(),
            bill: of_session.split,
            request_count,
            requests,
        }
    }

    pub fn page(&self) -> Page {
        if self.requests.is_empty() {
            let why = "No request of this conversation has reported its tokens yet.";
            return Page { title: "Cache".to_owned(), lines: vec![Tone::Plain.line(why)] };
        }
        let requests = counted(self.request_count, "request");
        let percent = self.hit_rate * 100.0;
        let summary = format!("{requests}, {percent:.0}% of the tokens read from the cache");
        let mut lines = vec![Tone::Muted.line(summary), Line::default()];
        for request in self.requests.iter().rev().filter(|request| has_trouble(request)) {
            lines.extend(trouble(request));
            lines.push(Line::default());
        }
        lines.extend(self.spending());
        lines.extend(self.chart());
        Page { title: self.title(), lines }
    }

    fn spending(&self) -> Vec<Line> {
        if self.spent_dollars <= 0.0 {
            return Vec::new();
        }
        let parts = self.bill.parts().into_iter().filter(|(_, dollars)| *dollars > 0.0);
        let parts: Vec<_> = parts.map(|(name, dollars)| format!("{name} ${dollars:.3}")).collect();
        let mut lines = vec![
            Tone::Heading.line(format!("This session has spent ${:.3}", self.spent_dollars)),
            Tone::Plain.line(parts.join(", ")).after(Tone::Plain.span("  ")),
            Line::default(),
        ];
        if !self.advice.is_empty() {
            lines.push(Tone::Heading.line(Advice::HEADING));
            let advise =
                |advice: &Advice| Tone::Plain.line(advice.text()).after(Tone::Good.span(advice.money()));
            lines.extend(self.advice.iter().map(advise));
            lines.push(Line::default());
        }
        lines
    }

    fn title(&self) -> String {
        match self.requests.iter().filter(|request| request.miss.is_some()).count() {
            0 => "Cache: no misses".to_owned(),
            1 => format!("Cache: 1 miss cost ${:.3}", self.lost_dollars),
            misses => format!("Cache: {misses} misses cost ${:.3}", self.lost_dollars),
        }
    }

    fn chart(&self) -> Vec<Line> {
        let caption = format!("{:<1$}", "Each request, in tokens as reported", NUMBER_WIDTH + 1 + BAR_WIDTH);
        let legend = BILLINGS
            .map(|it| it.tone.span(format!("{:>AMOUNT_WIDTH$}", format!("{} {}", it.glyph, it.name))));
        let mut lines = vec![Line::new([Tone::Heading.span(caption)].into_iter().chain(legend))];
        let largest = self.requests.iter().map(CacheUse::tokens).fold(1.0, f64::max);
        let first_recent = self.requests.len().saturating_sub(MOST_ROWS);
        for (index, request) in self.requests.iter().enumerate() {
            if index >= first_recent || has_trouble(request) {
                lines.push(chart_row(request, largest));
            }
        }
        lines
    }
}

impl fmt::Display for CacheReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.page().fmt(f)
    }
}

fn has_trouble(request: &CacheUse) -> bool {
    request.miss.is_some() || request.lost_continuation
}

/// What it cost, why, and the text that changed.
fn trouble(request: &CacheUse) -> Vec<Line> {
    let mut effects = Vec::new();
    if let Some(miss) = &request.miss {
        effects.push(format!("missed {} tokens, ${:.3}", short(miss.tokens), miss.dollars));
    }
    if request.lost_continuation {
        effects.push("lost the thread continuation".to_owned());
    }
    let in_brief = request.request.filter(|number| *number != request.number);
    let in_brief = in_brief.map(|number| format!("({number} in /brief) ")).unwrap_or_default();
    let name = Tone::Heading.span(format!("Request {} {in_brief}", request.number));
    let mut lines = vec![Line::new([name, Tone::Warning.span(effects.join(", and "))])];
    let Some(explanation) = &request.explanation else { return lines };
    // The data names the profile by its tag.
    let cause = explanation.cause.replace(&format!("pi-brief's {LEADING_SECTION}"), "the profile");
    lines.push(Tone::Plain.line(cause).after(Tone::Plain.span("  ")));
    if let Some(diff) = &explanation.diff {
        let [before, after] = changed_lines(&diff.lines);
        lines.push(Tone::Bad.line(before).after(Tone::Bad.span("  - ")));
        lines.push(Tone::Good.line(after).after(Tone::Good.span("  + ")));
    }
    lines
}

/// Each excerpt runs on past its first line, which is only noise if the change shows in that line.
fn changed_lines(excerpts: &[String; 2]) -> [&str; 2] {
    let line_end = one_line("\n");
    let first_lines = excerpts.each_ref().map(|text| text.split(&line_end).next().unwrap_or_default());
    if first_lines[0] == first_lines[1] { excerpts.each_ref().map(String::as_str) } else { first_lines }
}

fn chart_row(request: &CacheUse, largest: f64) -> Line {
    let amounts = [request.read, request.written, request.uncached];
    let widths = cells(amounts, (request.tokens() / largest * BAR_WIDTH as f64).ceil() as usize);
    let mut spans = vec![Tone::Muted.span(format!("{:>NUMBER_WIDTH$} ", request.number))];
    spans.extend(BILLINGS.iter().zip(widths).map(|(it, width)| it.tone.span(it.glyph.repeat(width))));
    let padding = " ".repeat(BAR_WIDTH.saturating_sub(widths.iter().sum()));
    spans.push(Tone::Plain.span(padding));
    spans.extend(amounts.map(|amount| Tone::Plain.span(format!("{:>AMOUNT_WIDTH$}", short(amount)))));
    Line::new(spans)
}
