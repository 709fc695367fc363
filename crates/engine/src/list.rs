use features::{Facts, Prefill, Profiles, Routing, Rules};

use crate::slot::Slot;

/// The one list of features, in the order in which the model reads their texts.
pub fn features() -> Vec<Slot> {
    vec![
        // One line for each.
        Slot::new::<Facts>(),
        Slot::new::<Profiles>(),
        Slot::new::<Routing>(),
        Slot::new::<Rules>(),
        Slot::new::<Prefill>(),
    ]
}
