//! Words for a model that both the engine and a feature say. Their snapshots show them.

/// `git_branch` reads as "git branch".
pub fn in_words(tag: &str) -> String {
    tag.replace('_', " ")
}

pub fn current_value(tag: &str, value: &str) -> String {
    let name = in_words(tag);
    format!("The current {} is now: {value}", name.strip_prefix("current ").unwrap_or(&name))
}
