//! A prompt as hashed features. Training and prediction both use this file.

/// Only the start of a long prompt is read as a whole; the rest is seen sentence by sentence.
const MOST_WORDS: usize = 60;
const OPENING_WORDS: usize = 3;
/// These do not count as a prompt's opening.
const FILLERS: [&str; 9] = ["please", "ok", "okay", "now", "so", "also", "then", "and", "just"];
const EXTENSIONS: [&str; 28] = [
    "c", "cpp", "cs", "css", "csv", "dart", "go", "h", "html", "java", "js", "json", "jsx", "kt", "log",
    "php", "py", "rb", "rs", "sh", "sql", "swift", "toml", "ts", "tsx", "txt", "yaml", "yml",
];

/// Lower case, with apostrophes dropped so that `dont` and `don't` are one word. Every number is `0`, and
/// every path or address is `filename`, or `mdfile` for a document.
pub fn words(text: &str) -> Vec<String> {
    let plain = text.to_lowercase().replace(['\'', '’'], "");
    let mut words = Vec::new();
    for token in plain.split_whitespace() {
        if let Some(name) = name_for_path(token) {
            words.push(name.to_owned());
            continue;
        }
        for word in token.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            let is_number = word.starts_with(|c: char| c.is_ascii_digit());
            words.push(if is_number { "0" } else { word }.to_owned());
        }
    }
    words
}

fn name_for_path(token: &str) -> Option<&'static str> {
    // Languages without spaces put a whole sentence in one token.
    if !token.is_ascii() {
        return None;
    }
    let token = token.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '/');
    let extension = token.rsplit_once('.').map_or("", |(_, extension)| extension);
    if extension == "md" {
        return Some("mdfile");
    }
    let has_folders = token.matches(['/', '\\']).count() > 1 || token.ends_with('/');
    let is_path = has_folders || token.starts_with('@') || EXTENSIONS.contains(&extension);
    (is_path && token.len() > 2).then_some("filename")
}

/// FNV-1a, which gives the same number on the machine that trains and on the one that runs.
fn hash(parts: &[&str]) -> u32 {
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([b' ']));
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

pub fn word_feature(word: &str) -> u32 {
    hash(&["word", word])
}

fn length_class(words: usize) -> &'static str {
    match words {
        0 => "0",
        1 => "1",
        2..=3 => "2-3",
        4..=7 => "4-7",
        8..=15 => "8-15",
        _ => "16+",
    }
}

pub fn features(text: &str, words: &[String]) -> Vec<u32> {
    let mut features = vec![hash(&["length", length_class(words.len())])];
    if text.trim_end().ends_with('?') {
        features.push(hash(&["question mark"]));
    }
    let mut opening = vec!["opens"];
    for word in words.iter().skip_while(|word| FILLERS.contains(&word.as_str())).take(OPENING_WORDS) {
        opening.push(word);
        features.push(hash(&opening));
    }
    let words = &words[..words.len().min(MOST_WORDS)];
    for word in words {
        features.push(word_feature(word));
        features.push(hash(&["stem", &word[..word.floor_char_boundary(4)]]));
    }
    features.extend(words.windows(2).map(|pair| hash(&["pair", &pair[0], &pair[1]])));
    features.sort_unstable();
    features.dedup();
    features
}

pub fn softmax<const N: usize>(scores: [f32; N]) -> [f32; N] {
    let highest = scores.into_iter().fold(f32::MIN, f32::max);
    let raised = scores.map(|score| (score - highest).exp());
    let total: f32 = raised.iter().sum();
    raised.map(|value| value / total)
}

/// Keeps a long prompt from being surer than a short one merely by having more words.
pub fn scale(features: &[u32]) -> f32 {
    (features.len() as f32).sqrt().recip()
}
