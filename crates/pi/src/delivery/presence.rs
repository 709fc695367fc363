use base::brief::Presence;
use engine::trace::Placed;

use crate::drawing::RequestId;
use crate::link::{Link, Question};

/// Looks for each text in the last payload, as our hook saw it.
pub async fn find_in_payload(placed: &[&Placed], link: &dyn Link) -> Vec<Presence> {
    find_in_request(RequestId::Last, placed, link).await
}

pub async fn find_in_request(request: RequestId, placed: &[&Placed], link: &dyn Link) -> Vec<Presence> {
    let texts = placed.iter().flat_map(|placed| placed.passages()).map(str::to_owned).collect();
    let Some(found) = link.answer::<Vec<bool>>(Question::FindInPayload { request, texts }).await else {
        return vec![Presence::Unverified; placed.len()];
    };
    let mut found = found.into_iter();
    let mut presences = Vec::new();
    for placed in placed {
        let missing = found.by_ref().take(placed.passages().count()).filter(|is_found| !is_found).count();
        presences.push(if missing == 0 { Presence::Delivered } else { Presence::NotDelivered });
    }
    presences
}
