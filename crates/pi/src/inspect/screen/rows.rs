//! Each kind of row, with what its pane says.

use std::path::Path;

use base::brief::{Origin, Presence, Skipped};
use base::files::Workspace;
use base::text::{estimate_tokens, plain_line};
use base::wording::counted;
use engine::trace::Trace;

use crate::drawing::{Line, Row, Span, Tone};
use crate::inspect::chart::estimate;
use crate::inspect::overview::{TextRow, title_of};
use crate::inspect::parts::{Author, Part, PayloadParts, ToolDefinition, purpose_of};
use crate::inspect::sections::UNTAGGED;

const LABEL_WIDTH: usize = 7;

/// `previous` is of the request before.
pub fn given(text: &TextRow, previous: Option<&Trace>, workspace: &Workspace) -> Row {
    let status_tone = match text.presence {
        Some(Presence::Delivered) => Tone::Good,
        Some(Presence::NotDelivered | Presence::NotAccepted) => Tone::Bad,
        Some(Presence::Unverified) => Tone::Warning,
        None => Tone::Plain,
    };
    let status = Line::new([status_tone.span(&text.status), Tone::Plain.span(format!(" · {}", text.place))]);
    let flag = match text.presence {
        Some(Presence::NotDelivered) => Some(Tone::Bad.span("missing")),
        _ => previous.and_then(|previous| news(text, previous)),
    };
    Row {
        kind: kind_of(&text.origin).to_owned(),
        size: estimate(text.estimated_tokens),
        flag,
        details: with_origin(status, &text.origin, workspace),
        ..Row::new(&text.title(), text.text.as_deref().unwrap_or_default())
    }
}

fn news(text: &TextRow, previous: &Trace) -> Option<Span> {
    let mut namesakes = previous.placed.iter().filter(|placed| placed.name == text.name).peekable();
    if namesakes.peek().is_none() {
        return Some(Tone::Good.span("new"));
    }
    let is_same = namesakes.any(|placed| Some(placed.whole_text()) == text.text);
    (!is_same).then(|| Tone::Warning.span("changed"))
}

pub fn left_out(skipped: &Skipped, workspace: &Workspace) -> Row {
    let name = title_of(skipped);
    let kind = kind_of(&skipped.origin);
    Row {
        kind: if name.starts_with(kind) { String::new() } else { kind.to_owned() },
        note: plain_line(&skipped.origin.reason),
        details: with_origin(Tone::Warning.line("left out"), &skipped.origin, workspace),
        ..Row::new(&name, "")
    }
}

pub fn section(part: &Part) -> Row {
    let details = match (part.author, purpose_of(&part.name)) {
        (Author::Pi, Some(purpose)) => vec![detail("From", "Pi"), detail("Holds", purpose)],
        _ if part.name == UNTAGGED => {
            vec![
                detail("From", "another extension, or a custom prompt"),
                detail("Holds", "text outside any section"),
            ]
        }
        _ => vec![detail("From", "another extension"), detail("Holds", "a section of the system prompt")],
    };
    Row { size: estimate(part.estimated_tokens), details, ..Row::new(&part.name, &part.text) }
}

pub fn whole_system_prompt(payload: &PayloadParts) -> Row {
    let size = estimate(estimate_tokens(&payload.system));
    let details = vec![detail("Holds", &format!("everyone's sections in their order, {size} tokens"))];
    Row { details, ..Row::new("the whole system prompt", &payload.system) }
}

pub fn tool(tool: &ToolDefinition) -> Row {
    Row {
        size: estimate(tool.chars.div_ceil(4)),
        details: vec![detail("Holds", "the tool's description and parameters")],
        ..Row::new(&tool.name, &tool.text)
    }
}

pub fn messages(payload: &PayloadParts) -> Row {
    let count = counted(payload.message_count, "message");
    Row {
        details: vec![detail("Holds", &format!("{count}, with all that extensions added"))],
        opens_messages: true,
        ..Row::new("the messages", "Open this row to list them.")
    }
}

/// What the user calls one text of this feature.
fn kind_of(origin: &Origin) -> &'static str {
    match origin.feature {
        "facts" => "fact",
        "profiles" => "profile",
        "prefill" => "example",
        "routing" => "routing",
        "rules" => "rule",
        _ => "",
    }
}

fn with_origin(status: Line, origin: &Origin, workspace: &Workspace) -> Vec<Line> {
    let mut details = vec![labelled("Status", status)];
    if !origin.source.is_empty() {
        details.push(detail("From", &short_path(&origin.source, workspace)));
    }
    details.push(detail("Why", &origin.reason));
    details
}

fn detail(label: &str, text: &str) -> Line {
    labelled(label, Tone::Plain.line(text))
}

fn labelled(label: &str, line: Line) -> Line {
    line.after(Tone::Muted.span(format!("{label:<LABEL_WIDTH$}")))
}

/// From the project's root or the home directory, if it lies below one.
fn short_path(source: &str, workspace: &Workspace) -> String {
    let path = Path::new(source);
    if let Ok(in_project) = path.strip_prefix(&workspace.project.root)
        && !path.starts_with(&workspace.agent_dir)
    {
        return in_project.display().to_string();
    }
    match std::env::home_dir().and_then(|home| path.strip_prefix(home).ok()) {
        Some(in_home) => Path::new("~").join(in_home).display().to_string(),
        None => source.to_owned(),
    }
}
