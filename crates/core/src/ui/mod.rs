//! Dialogs as Rust flows use them, over whatever the host can show.

mod filter;

pub use filter::Filter;

use crate::host::{Choice, Host, Level, Menu, Mode, Question};
use crate::report::Report;
use crate::text::{excerpt, one_line, printable};

/// Pi's select dialog neither scrolls nor filters.
const PAGE: usize = 10;
const PREVIEW_BYTES: usize = 1_500;

#[derive(Clone, Copy)]
pub struct Dialogs<'a> {
    pub host: &'a dyn Host,
    /// `None` in the CLI.
    pub mode: Option<Mode>,
}

impl Choice {
    pub fn new(label: impl AsRef<str>, detail: impl AsRef<str>) -> Self {
        Self { label: one_line(label.as_ref()), detail: one_line(detail.as_ref()), preview: String::new() }
    }

    pub fn previewing(self, text: &str) -> Self {
        Self { preview: printable(excerpt(text.trim(), PREVIEW_BYTES)).replace('\t', "  "), ..self }
    }
}

impl Dialogs<'_> {
    pub fn are_available(self) -> bool {
        matches!(self.mode, Some(Mode::Tui | Mode::Rpc))
    }

    pub async fn pick<T>(
        self,
        title: &str,
        summary: &[String],
        options: impl IntoIterator<Item = (Choice, T)>,
    ) -> Option<T> {
        let (choices, values): (Vec<_>, Vec<_>) = options.into_iter().unzip();
        let menu = Menu {
            title: one_line(title),
            summary: summary.iter().map(|line| one_line(line)).collect(),
            choices,
        };
        let index = match self.mode {
            Some(Mode::Tui) => self.host.answer(Question::Pick(menu)).await?,
            _ => self.page_through(&menu).await?,
        };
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
        let text = |Choice { label, detail, .. }: &Choice| {
            if detail.is_empty() { label.clone() } else { format!("{label} — {detail}") }
        };
        let pages: Vec<Vec<String>> =
            menu.choices.chunks(PAGE).map(|page| page.iter().map(text).collect()).collect();
        let (previous, next) = ("← Previous page", "Next page →");
        let mut page = 0;
        loop {
            let mut options = pages.get(page)?.clone();
            options.extend(
                [(page > 0, previous), (page + 1 < pages.len(), next)]
                    .iter()
                    .filter(|it| it.0)
                    .map(|it| it.1.to_owned()),
            );
            let counter =
                if pages.len() > 1 { format!(" ({}/{})", page + 1, pages.len()) } else { String::new() };
            let title = menu
                .summary
                .iter()
                .fold(menu.title.clone() + &counter, |title, line| format!("{title}\n{line}"));
            match self.host.answer::<String>(Question::Select { title, options }).await?.as_str() {
                answer if answer == previous => page = page.saturating_sub(1),
                answer if answer == next => page += 1,
                answer => return Some(page * PAGE + pages[page].iter().position(|option| option == answer)?),
            }
        }
    }

    pub async fn input(self, title: &str, placeholder: &str) -> Option<String> {
        let question = Question::Input { title: printable(title), placeholder: one_line(placeholder) };
        Some(self.host.answer::<String>(question).await?.trim().to_owned())
    }

    pub async fn edit(self, title: &str, text: &str) -> Option<String> {
        self.host.answer(Question::Editor { title: printable(title), text: text.to_owned() }).await
    }

    pub async fn read(self, title: &str, text: &str) {
        self.host
            .ask(Question::Read { title: one_line(title), text: printable(text).replace('\t', "  ") })
            .await;
    }

    /// Shows the result of one step of a flow that goes on.
    pub fn show(self, result: Result<Report, impl std::fmt::Display>) {
        match result {
            Ok(report) => self.host.notify(report.level, &report.text),
            Err(error) => self.host.notify(Level::Error, &error.to_string()),
        }
    }
}
