use base::brief::Presence;
use engine::trace::Placed;

use crate::link::{Link, Question};

/// Looks for each text in the last payload, as our hook saw it.
pub async fn find_in_payload(placed: &[&Placed], link: &dyn Link) -> Vec<Presence> {
    let texts = placed.iter().map(|placed| placed.text.clone()).collect();
    let Some(found) = link.answer::<Vec<bool>>(Question::FindInPayload { texts }).await else {
        return vec![Presence::Unverified; placed.len()];
    };
    found
        .into_iter()
        .map(|is_found| if is_found { Presence::Delivered } else { Presence::NotDelivered })
        .collect()
}
