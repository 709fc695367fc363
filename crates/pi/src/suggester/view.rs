//! The ghost text and the panel.

use super::config::{DisplayMode, SESSION_DEFAULT};
use super::meter::Totals;
use super::setup::Setup;
use crate::link::View;
use base::text::{one_line, printable, serde_name};

#[derive(Default)]
pub(super) struct Current {
    pub is_busy: bool,
    pub text: Option<String>,
    pub warning: Option<String>,
}

impl View {
    pub(super) fn new(setup: &Setup, current: &Current, totals: Totals) -> Self {
        let config = &setup.config.suggestion;
        let is_ghost = config.display_mode == DisplayMode::Ghost;
        let mut panel = Vec::new();
        if let Some(text) = current.text.as_ref().filter(|_| !is_ghost) {
            panel.extend([format!("✦ {}", printable(text)), "F2 accepts".to_owned()]);
        }
        panel.extend(
            current
                .warning
                .iter()
                .filter(|_| config.show_panel_status)
                .map(|warning| one_line(&format!("suggester: {warning}"))),
        );
        if config.show_usage_in_panel && totals.combined().calls > 0 {
            let inference = &setup.config.inference;
            let session_model =
                setup.context.model.as_ref().filter(|_| inference.suggester_model == SESSION_DEFAULT);
            let model = session_model.map_or(inference.suggester_model.clone(), base::model::Model::name);
            let (suggestions, seeds, thinking) = (
                totals.suggestion_usage.calls,
                totals.seeder_usage.calls,
                serde_name(inference.suggester_thinking),
            );
            let usage = format!(
                "suggester usage: {} ({suggestions} sugg, {seeds} seed), suggester: {model} • {thinking}",
                totals.combined(),
            );
            panel.push(one_line(&usage));
        }
        let (accept_keys, completes_prefix) =
            (config.ghost_accept_keys.clone(), !config.prefill_only_when_editor_empty);
        Self {
            is_on: true,
            is_ghost,
            is_busy: current.is_busy,
            text: current.text.clone(),
            accept_keys,
            completes_prefix,
            panel,
        }
    }
}
