//! What the inspector has the adapter draw. The adapter knows the terminal's size and the theme, so it wraps and
//! colours. Every string here is safe to write to a terminal.

use std::fmt;

use base::text::{one_line, printable};
use serde::{Deserialize, Serialize};

/// What a colour means. The last five are the authors of a request.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Plain,
    Heading,
    Muted,
    Good,
    Warning,
    Bad,
    Us,
    Others,
    Pi,
    Tools,
    Conversation,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Span {
    tone: Tone,
    text: String,
}

#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Line {
    spans: Vec<Span>,
    /// The indent of its further rows, where it has to be wrapped.
    hang: usize,
}

/// A text in colour that scrolls.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Page {
    pub title: String,
    pub lines: Vec<Line>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum RequestId {
    /// The last that was answered or failed.
    Last,
    /// Counted from 1 since the session was opened.
    Numbered(usize),
    /// The one that has yet to be made.
    Next,
}

/// One request on the screen.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Board {
    pub request: RequestId,
    pub earlier: Option<RequestId>,
    pub later: Option<RequestId>,
    pub title: String,
    pub shares: Vec<Share>,
    pub notes: Vec<Line>,
    pub groups: Vec<Group>,
}

/// One author's part of the bar.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Share {
    /// Tells the parts apart where there is no colour.
    pub glyph: char,
    pub label: Span,
    pub tokens: usize,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
pub struct Group {
    pub title: Span,
    pub size: String,
    pub rows: Vec<Row>,
}

#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "describe", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub name: String,
    pub kind: String,
    pub size: String,
    /// A word for what is unusual about it.
    pub flag: Option<Span>,
    /// Stands under it in the list.
    pub note: String,
    /// These and the text fill the pane.
    pub details: Vec<Line>,
    pub text: String,
    /// Opening it lists the request's messages, which only the adapter has.
    pub opens_messages: bool,
}

impl Row {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: one_line(name), text: printable(text.trim()).replace('\t', "  "), ..Self::default() }
    }
}

impl Tone {
    pub fn span(self, text: impl AsRef<str>) -> Span {
        Span { tone: self, text: printable(text.as_ref()).replace(['\n', '\t'], " ") }
    }

    pub fn line(self, text: impl AsRef<str>) -> Line {
        Line::new([self.span(text)])
    }
}

impl Line {
    pub fn new(spans: impl IntoIterator<Item = Span>) -> Self {
        Self { spans: spans.into_iter().collect(), hang: 0 }
    }

    /// Puts a label in front. Further rows begin where the label ends.
    pub fn after(mut self, label: Span) -> Self {
        self.hang += label.text.chars().count();
        self.spans.insert(0, label);
        self
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spans.iter().try_for_each(|span| f.write_str(&span.text))
    }
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
