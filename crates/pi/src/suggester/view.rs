//! The ghost text, the panel and the cost.

use base::ports::Status;
use base::text::{one_line, printable};

use super::config::{Config, DisplayMode};
use super::spending::Totals;
use crate::link::View;

#[derive(Default)]
pub struct Shown {
    pub is_busy: bool,
    pub text: Option<String>,
    pub warning: Option<String>,
}

impl Shown {
    pub fn view(&self, config: &Config) -> View {
        let options = &config.suggestion;
        let is_ghost = options.display_mode == DisplayMode::Ghost;
        let mut panel = Vec::new();
        if !is_ghost && let Some(text) = &self.text {
            panel.push(format!("✦ {}", printable(text)));
            panel.push("F2 accepts".to_owned());
        }
        if options.show_panel_status
            && let Some(warning) = &self.warning
        {
            panel.push(one_line(&format!("suggester: {warning}")));
        }
        View {
            is_on: true,
            is_ghost,
            is_busy: self.is_busy,
            text: self.text.clone(),
            accept_keys: options.ghost_accept_keys.clone(),
            completes_prefix: !options.prefill_only_when_editor_empty,
            panel,
        }
    }
}

/// A few characters for the status line. `/suggester status` has the details.
pub fn cost(config: &Config, totals: Totals) -> Option<Status> {
    let spent = totals.combined();
    let text = format!("✦ ${:.3}", spent.cost_total);
    (config.suggestion.show_usage_in_panel && spent.calls > 0).then_some(Status {
        text,
        is_notable: true,
        detail: None,
    })
}
