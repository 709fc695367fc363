//! What an id, a label and a message may be.

use base::error::{Location, Problem};
use base::text::excerpt;

const MAX_ID_BYTES: usize = 64;
const MAX_MESSAGE_BYTES: usize = 64 << 10;

/// Ids name folders, so they must be usable on every platform.
pub fn check_id(id: &str, at: &Location) -> Result<(), Problem> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    if id.len() > MAX_ID_BYTES || !id.split('-').all(is_word) {
        let rule = format!("an id has up to {MAX_ID_BYTES} of a-z and 0-9, with single hyphens between them");
        return Err(at.problem(format!("\"{}\" is not valid: {rule}", excerpt(id, 80))).coded("invalid-id"));
    }
    let is_port = matches!(id.as_bytes(), [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']);
    if is_port || ["con", "prn", "aux", "nul"].contains(&id) {
        return Err(at.problem(format!("\"{id}\" is a device name on Windows")).coded("reserved-id"));
    }
    Ok(())
}

/// `what` is `name`, `description`, `provider` or `model`. Only a description may be blank.
pub fn check_label(what: &str, text: &str, at: &Location) -> Result<(), Problem> {
    if text.contains(char::is_control) {
        return Err(at.problem(format!("the {what} has a control character")).coded("control-character"));
    }
    if text.trim().is_empty() && what != "description" {
        return Err(at.problem(format!("the {what} is blank")).coded("blank-field"));
    }
    Ok(())
}

pub fn check_message(text: &str, at: &Location) -> Result<(), Problem> {
    if text.len() > MAX_MESSAGE_BYTES {
        return Err(at.problem(format!("a message may have {MAX_MESSAGE_BYTES} bytes")).coded("too-large"));
    }
    // Pi trims a byte order mark too. It would drop such a message, or send a block that Claude refuses.
    if text.chars().all(|c| c.is_whitespace() || c == '\u{feff}') {
        return Err(at.problem("the message is empty").coded("empty-body"));
    }
    Ok(())
}
