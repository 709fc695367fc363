//! Where a `{{…}}` placeholder ends. Templates and typed commands have to agree on that.

pub fn opens_command(text: &str) -> bool {
    text.strip_prefix("{{").is_some_and(|inner| inner.trim_start().starts_with("exec:"))
}

/// The length of the placeholder that `text` begins with, braces included.
pub fn length(text: &str) -> Option<usize> {
    let inner = text.strip_prefix("{{")?;
    let end = match opens_command(text) {
        // With an odd quote or brace, as in a shell comment, the first `}}` is the best guess.
        true => command_end(inner).or_else(|| inner.find("}}"))?,
        false => inner.find(['{', '}']).filter(|&brace| inner[brace..].starts_with("}}"))?,
    };
    Some(end + 4)
}

/// The first `}}` outside the command's own quotes and braces.
fn command_end(command: &str) -> Option<usize> {
    let (mut depth, mut quote) = (0usize, None);
    let mut bytes = command.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match (quote, byte) {
            (None | Some(b'"'), b'\\') => drop(bytes.next()),
            (Some(open), _) => quote = Some(open).filter(|&open| open != byte),
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') if depth == 0 && command[offset..].starts_with("}}") => return Some(offset),
            (None, b'}') => depth = depth.saturating_sub(1),
            (None, _) => {}
        }
    }
    None
}
