//! How likely a prompt is to be each kind of request. The caller decides how sure is sure enough.

mod features;

pub use features::words;
use features::{features, scale, softmax, word_feature};

include!(concat!(env!("OUT_DIR"), "/model.rs"));

pub struct Estimate {
    /// In the order of [`KINDS`].
    probabilities: [f32; KINDS.len()],
}

impl Estimate {
    /// One of [`KINDS`].
    pub fn likeliest(&self) -> &'static str {
        let ranked = KINDS.into_iter().zip(self.probabilities);
        ranked.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(KINDS[0], |(kind, _)| kind)
    }

    pub fn chance_of(&self, kind: &str) -> f32 {
        let index = KINDS.iter().position(|known| *known == kind);
        index.map_or(0.0, |index| self.probabilities[index])
    }
}

pub fn estimate(text: &str) -> Estimate {
    let words = words(text);
    let features = features(text, &words);
    let scale = scale(&features) * STEP;
    let mut scores = [0.0; KINDS.len()];
    for row in features.iter().filter_map(|feature| HASHES.binary_search(feature).ok()) {
        for (score, weight) in scores.iter_mut().zip(WEIGHTS[row]) {
            *score += f32::from(weight) * scale;
        }
    }
    Estimate { probabilities: softmax(scores) }
}

/// Whether the examples have this word. They have few of any other language than English.
pub fn knows(word: &str) -> bool {
    HASHES.binary_search(&word_feature(word)).is_ok()
}
