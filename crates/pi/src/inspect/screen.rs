//! `/brief` in the TUI: a list of the texts, each of which Enter opens.

use base::brief::Skipped;
use base::dialogs::Dialogs;
use base::ports::Choice;
use base::text::excerpt;

use super::chart::short;
use super::overview::{Overview, TextRow};

const NAME_WIDTH: usize = 18;

struct Page {
    title: String,
    text: String,
}

/// Returns when the user leaves the list.
pub async fn browse(overview: &Overview, dialogs: Dialogs<'_>) {
    let title = overview.title();
    let summary = overview.summary();
    while let Some(page) = dialogs.pick(&title, &summary, choices(overview)).await {
        dialogs.read(&page.title, &page.text).await;
    }
}

fn choices(overview: &Overview) -> Vec<(Choice, Page)> {
    let given = overview.texts.iter().map(given);
    given.chain(overview.skipped.iter().map(left_out)).collect()
}

fn given(row: &TextRow) -> (Choice, Page) {
    let TextRow { name, origin, place, status, .. } = row;
    let tokens = format!("~{}", short(row.estimated_tokens as f64));
    let file_name = origin.source.rsplit(['/', '\\']).next().unwrap_or_default();
    let detail = format!("{place}; {file_name}; {}", origin.reason);
    let text = format!(
        "{}, {status}, {place}\nfrom: {}\nwhy: {}\n\n{}",
        origin.feature,
        origin.source,
        origin.reason,
        row.text.as_deref().unwrap_or_default()
    );
    let choice = Choice::new(label(name, origin.feature, status, &tokens), detail);
    (choice, Page { title: name.clone(), text })
}

fn left_out(Skipped { name, origin }: &Skipped) -> (Choice, Page) {
    let choice = Choice::new(label(name, origin.feature, "left out", ""), &origin.reason);
    let text = format!("{}\nleft out: {}", origin.source, origin.reason);
    (choice, Page { title: name.clone(), text })
}

fn label(name: &str, feature: &str, status: &str, tokens: &str) -> String {
    format!("{:<NAME_WIDTH$} {feature:<8} {status:<13} {tokens:>5}", excerpt(name, NAME_WIDTH))
}
