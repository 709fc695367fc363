//! Dialogs, over whatever the host can show.

use crate::ports::{Choice, Level, Menu, Models, Ui, UiKind};
use crate::report::Report;
use crate::text::{excerpt, one_line, printable};

/// Pi's select dialog neither scrolls nor filters.
const PAGE: usize = 10;
const PREVIOUS_PAGE: &str = "← Previous page";
const NEXT_PAGE: &str = "Next page →";
const PREVIEW_BYTES: usize = 1_500;

#[derive(Clone, Copy)]
pub struct Dialogs<'a> {
    pub ui: &'a dyn Ui,
    pub models: &'a dyn Models,
}

impl Choice {
    pub fn new(label: impl AsRef<str>, detail: impl AsRef<str>) -> Self {
        Self { label: one_line(label.as_ref()), detail: one_line(detail.as_ref()), preview: String::new() }
    }

    fn line(&self) -> String {
        if self.detail.is_empty() {
            self.label.clone()
        } else {
            format!("{} — {}", self.label, self.detail)
        }
    }

    pub fn previewing(self, text: &str) -> Self {
        let text = text.trim();
        let mut preview = printable(excerpt(text, PREVIEW_BYTES)).replace('\t', "  ");
        if text.len() > PREVIEW_BYTES {
            preview.push('…');
        }
        Self { preview, ..self }
    }
}

impl Dialogs<'_> {
    pub fn are_available(self) -> bool {
        matches!(self.ui.kind(), UiKind::Screen | UiKind::Dialogs)
    }

    pub fn has_screen(self) -> bool {
        self.ui.kind() == UiKind::Screen
    }

    /// Whether someone may be watching the agent, and would notice a wait.
    pub fn is_watched(self) -> bool {
        matches!(self.ui.kind(), UiKind::Screen | UiKind::OtherAgent)
    }

    pub fn notify(self, level: Level, text: &str) {
        self.ui.notify(level, &printable(text));
    }

    pub async fn pick<T>(
        self,
        title: &str,
        summary: &[String],
        options: impl IntoIterator<Item = (Choice, T)>,
    ) -> Option<T> {
        self.pick_from(0, title, summary, options).await
    }

    /// The same, with the option at `start` highlighted.
    pub async fn pick_from<T>(
        self,
        start: usize,
        title: &str,
        summary: &[String],
        options: impl IntoIterator<Item = (Choice, T)>,
    ) -> Option<T> {
        let (choices, values): (Vec<_>, Vec<_>) = options.into_iter().unzip();
        let menu = Menu {
            title: one_line(title),
            summary: summary.iter().map(|line| one_line(line)).collect(),
            choices,
            start,
        };
        let index =
            if self.has_screen() { self.ui.pick(menu).await? } else { self.page_through(&menu).await? };
        values.into_iter().nth(index)
    }

    /// Picks among labels that need no explanation.
    pub async fn pick_label<T: ToString>(
        self,
        title: &str,
        values: impl IntoIterator<Item = T>,
    ) -> Option<T> {
        let options: Vec<_> =
            values.into_iter().map(|value| (Choice::new(value.to_string(), ""), value)).collect();
        self.pick(title, &[], options).await
    }

    async fn page_through(self, menu: &Menu) -> Option<usize> {
        let lines: Vec<String> = menu.choices.iter().map(Choice::line).collect();
        let pages: Vec<&[String]> = lines.chunks(PAGE).collect();
        let mut page = 0;
        loop {
            let mut options = pages.get(page)?.to_vec();
            if page > 0 {
                options.push(PREVIOUS_PAGE.to_owned());
            }
            if page + 1 < pages.len() {
                options.push(NEXT_PAGE.to_owned());
            }
            let mut title = menu.title.clone();
            if pages.len() > 1 {
                title += &format!(" ({}/{})", page + 1, pages.len());
            }
            for line in &menu.summary {
                title += &format!("\n{line}");
            }
            match self.ui.select(title, options).await?.as_str() {
                PREVIOUS_PAGE => page = page.saturating_sub(1),
                NEXT_PAGE => page += 1,
                answer => return Some(page * PAGE + pages[page].iter().position(|option| option == answer)?),
            }
        }
    }

    pub async fn input(self, title: &str, placeholder: &str) -> Option<String> {
        Some(self.ui.input(printable(title), one_line(placeholder)).await?.trim().to_owned())
    }

    pub async fn edit(self, title: &str, text: &str) -> Option<String> {
        self.ui.edit(printable(title), text.to_owned()).await
    }

    pub async fn read(self, title: &str, text: &str) {
        self.ui.read(one_line(title), printable(text).replace('\t', "  ")).await;
    }

    /// Shows the result of one step of a flow that goes on.
    pub fn show(self, result: Result<Report, impl std::fmt::Display>) {
        match result {
            Ok(report) => self.notify(report.level, &report.text),
            Err(error) => self.notify(Level::Error, &error.to_string()),
        }
    }
}
