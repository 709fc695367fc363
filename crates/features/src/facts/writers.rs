//! The calls that may write something, from when they are judged until they end.

use base::action::Action;
use base::files::Project;
use serde::{Deserialize, Serialize};

use super::item::Defaults;
use super::library::Items;
use super::runs::Job;

#[derive(Serialize, Deserialize)]
pub struct Writer {
    pub id: String,
    /// The jobs that watch a file which it is known to write.
    pub hits: Vec<Job>,
}

impl Writer {
    /// A script is none, because each of its calls is judged by itself.
    pub fn of(action: &Action, items: &Items, defaults: &Defaults, project: &Project) -> Option<Self> {
        if action.is_read_only || action.mentions.is_some() {
            return None;
        }
        let mut hits = Vec::new();
        for item in &items.items {
            if let Some(watch) = &item.watch
                && action.paths_written().any(|file| watch.matches(file, project))
            {
                hits.extend(item.jobs(defaults));
            }
        }
        Some(Self { id: action.id.clone(), hits })
    }
}
