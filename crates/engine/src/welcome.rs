//! The one line of an installation's first start.

use std::sync::Arc;

use base::Context;

use crate::slot::Slot;

pub fn greet(slots: &[Arc<Slot>], context: &Context) {
    if !context.dialogs().has_screen() {
        return;
    }
    context.notices.welcome(&context.workspace, || {
        let parts: Vec<_> = slots.iter().filter_map(|slot| slot.loaded()?.in_use(context)).collect();
        let on = if parts.is_empty() { "nothing".to_owned() } else { parts.join(", ") };
        format!("now on: {on}. /brief init sets up more")
    });
}
