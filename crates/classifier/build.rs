//! Trains a multinomial logistic regression on `examples.txt`, so the model never lags behind its examples.

#[path = "src/features.rs"]
mod features;

use std::collections::BTreeMap;
use std::{env, fs, io};

use features::{features, scale, softmax, words};

const KINDS: usize = 16;
const EPOCHS: usize = 60;
const LEARNING_RATE: f32 = 1.0;
const WEIGHT_DECAY: f32 = 0.0005;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=examples.txt");
    let text = fs::read_to_string("examples.txt")?;
    let (mut kinds, mut examples) = (Vec::new(), Vec::new());
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            Some(kind) => kinds.push(kind),
            None => examples.push((features(line, &words(line)), kinds.len() - 1)),
        }
    }
    assert_eq!(kinds.len(), KINDS, "examples.txt must have one section for each kind");

    let weights = train(examples);
    let (hashes, rows): (Vec<&u32>, Vec<&[f32; KINDS]>) = weights.iter().unzip();
    let largest = rows.iter().copied().flatten().fold(0.0, |largest: f32, weight| largest.max(weight.abs()));
    let step = largest / f32::from(i8::MAX);
    let rows: Vec<_> = rows.iter().map(|row| row.map(|weight| (weight / step).round() as i8)).collect();
    let source = format!(
        "pub const KINDS: [&str; {KINDS}] = {kinds:?};\nconst STEP: f32 = {step:?};\n\
         static HASHES: &[u32] = &{hashes:?};\nstatic WEIGHTS: &[[i8; {KINDS}]] = &{rows:?};\n"
    );
    fs::write(format!("{}/model.rs", env::var("OUT_DIR").map_err(io::Error::other)?), source)
}

fn train(mut examples: Vec<(Vec<u32>, usize)>) -> BTreeMap<u32, [f32; KINDS]> {
    let mut weights = BTreeMap::<u32, [f32; KINDS]>::new();
    for epoch in 0..EPOCHS {
        // A fixed shuffle, so that every build gives the same model.
        examples.sort_by_cached_key(|(features, _)| {
            features
                .iter()
                .fold(epoch as u32, |key, feature| (key ^ feature).wrapping_mul(0x9e37_79b1).rotate_left(15))
        });
        let rate = LEARNING_RATE * (1.0 - epoch as f32 / EPOCHS as f32);
        for (features, kind) in &examples {
            let (mut scores, scale) = ([0.0; KINDS], scale(features));
            for row in features.iter().filter_map(|feature| weights.get(feature)) {
                scores.iter_mut().zip(row).for_each(|(score, weight)| *score += weight * scale);
            }
            let mut errors = softmax(scores);
            errors[*kind] -= 1.0;
            for feature in features {
                for (weight, error) in weights.entry(*feature).or_default().iter_mut().zip(errors) {
                    *weight -= rate * (error * scale + WEIGHT_DECAY * *weight);
                }
            }
        }
    }
    weights
}
