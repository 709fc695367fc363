//! The order of the screen's list: the user's own texts first, and boilerplate last.

use base::files::Workspace;
use engine::trace::Trace;

use super::rows;
use crate::drawing::{Group, Row, Tone};
use crate::inspect::chart::estimate;
use crate::inspect::overview::{Overview, TextRow};
use crate::inspect::parts::{Author, PayloadParts, ToolDefinition};

/// All that is known of one request.
pub struct Contents<'a> {
    pub overview: &'a Overview,
    /// Of the request before it.
    pub previous: Option<&'a Trace>,
    pub payload: Option<&'a PayloadParts>,
    pub tools: &'a [ToolDefinition],
    pub workspace: &'a Workspace,
}

pub fn groups(contents: &Contents) -> Vec<Group> {
    let Contents { overview, payload, tools, workspace, .. } = *contents;
    let (own, boilerplate): (Vec<_>, Vec<_>) = overview.texts.iter().partition(|row| row.is_users_own());
    let left_out = Group {
        title: Tone::Warning.span("Left out"),
        size: String::new(),
        rows: overview.left_out().into_iter().map(|skipped| rows::left_out(skipped, workspace)).collect(),
    };
    let sections = |author| overview.parts_of(author).map(rows::section).collect::<Vec<_>>();
    let of_author = |title: &str, author: Author, rows: Vec<Row>| Group {
        title: author.tone().span(title),
        size: estimate(overview.tokens_of(author)),
        rows,
    };
    let mut of_pi = sections(Author::Pi);
    of_pi.extend(payload.map(rows::whole_system_prompt));
    let messages = payload.filter(|payload| payload.message_count > 0).map(rows::messages);

    let mut groups = vec![
        our_texts("Yours", &own, contents),
        left_out,
        of_author("Other extensions", Author::Others, sections(Author::Others)),
        of_author("Conversation", Author::Conversation, messages.into_iter().collect()),
        of_author("Pi's prompt", Author::Pi, of_pi),
        of_author("Tools", Author::Tools, tools.iter().map(rows::tool).collect()),
        our_texts("Built into pi-brief", &boilerplate, contents),
    ];
    groups.retain(|group| !group.rows.is_empty());
    groups
}

fn our_texts(title: &str, texts: &[&TextRow], contents: &Contents) -> Group {
    Group {
        title: Tone::Us.span(title),
        size: estimate(texts.iter().map(|text| text.estimated_tokens).sum()),
        rows: texts.iter().map(|text| rows::given(text, contents.previous, contents.workspace)).collect(),
    }
}
