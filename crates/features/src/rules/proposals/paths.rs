//! The parts of an inventory's paths.

/// Their files imitate those of a real project, and are written by hand.
const SAMPLE_FOLDERS: [&str; 8] =
    ["fixture", "fixtures", "__fixtures__", "testdata", "test-data", "test_data", "template", "templates"];

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Empty at the top.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders above a path, the outermost first and without the top.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

pub fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

pub fn is_sample(path: &str) -> bool {
    folder(path).split('/').any(|name| SAMPLE_FOLDERS.contains(&name))
}

/// A pattern for this path alone, unless it has a character that a pattern would misread.
pub fn exact_pattern(path: &str) -> Option<String> {
    let is_special = |c: char| c.is_control() || "*?{}\\'\",#!&".contains(c);
    (!path.contains(is_special)).then(|| format!("/{path}"))
}

pub fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}
