//! The ghost text and the panel.

use base::model::Model;
use base::text::{one_line, printable, serde_name};

use super::config::{Config, DisplayMode, Inference, SESSION_DEFAULT};
use super::spending::Totals;
use crate::link::View;

#[derive(Default)]
pub struct Shown {
    pub is_busy: bool,
    pub text: Option<String>,
    pub warning: Option<String>,
}

impl Shown {
    pub fn view(&self, config: &Config, session_model: Option<&Model>, totals: Totals) -> View {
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
        if options.show_usage_in_panel && totals.combined().calls > 0 {
            panel.push(usage_line(&config.inference, session_model, totals));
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

fn usage_line(inference: &Inference, session_model: Option<&Model>, totals: Totals) -> String {
    let model = match session_model {
        Some(model) if inference.suggester_model == SESSION_DEFAULT => model.name(),
        _ => inference.suggester_model.clone(),
    };
    one_line(&format!(
        "suggester usage: {} ({} sugg, {} seed), suggester: {model} • {}",
        totals.combined(),
        totals.suggestion_usage.calls,
        totals.seeder_usage.calls,
        serde_name(inference.suggester_thinking),
    ))
}
