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

type Weights = BTreeMap<u32, [f32; KINDS]>;

struct Example {
    features: Vec<u32>,
    /// The index of its section.
    kind: usize,
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=examples.txt");
    let text = fs::read_to_string("examples.txt")?;
    let mut kinds = Vec::new();
    let mut examples = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            Some(kind) => kinds.push(kind),
            None => examples.push(Example { features: features(line, &words(line)), kind: kinds.len() - 1 }),
        }
    }
    assert_eq!(kinds.len(), KINDS, "examples.txt must have one section for each kind");

    let folder = env::var("OUT_DIR").map_err(io::Error::other)?;
    fs::write(format!("{folder}/model.rs"), as_rust(&kinds, &train(examples)))
}

fn train(mut examples: Vec<Example>) -> Weights {
    let mut weights = Weights::new();
    for epoch in 0..EPOCHS {
        examples.sort_by_cached_key(|example| shuffle_key(example, epoch));
        let rate = LEARNING_RATE * (1.0 - epoch as f32 / EPOCHS as f32);
        for example in &examples {
            learn(&mut weights, example, rate);
        }
    }
    weights
}

/// A fixed shuffle, so that every build gives the same model.
fn shuffle_key(example: &Example, epoch: usize) -> u32 {
    let mix = |key: u32, feature: &u32| (key ^ feature).wrapping_mul(0x9e37_79b1).rotate_left(15);
    example.features.iter().fold(epoch as u32, mix)
}

/// One step of gradient descent.
fn learn(weights: &mut Weights, example: &Example, rate: f32) {
    let scale = scale(&example.features);
    let mut scores = [0.0; KINDS];
    for row in example.features.iter().filter_map(|feature| weights.get(feature)) {
        for (score, weight) in scores.iter_mut().zip(row) {
            *score += weight * scale;
        }
    }
    let mut errors = softmax(scores);
    errors[example.kind] -= 1.0;
    for feature in &example.features {
        for (weight, error) in weights.entry(*feature).or_default().iter_mut().zip(errors) {
            *weight -= rate * (error * scale + WEIGHT_DECAY * *weight);
        }
    }
}

/// Each weight becomes one byte: a multiple of `STEP`.
fn as_rust(kinds: &[&str], weights: &Weights) -> String {
    let largest = weights.values().flatten().map(|weight| weight.abs()).fold(0.0, f32::max);
    let step = largest / f32::from(i8::MAX);
    let hashes: Vec<_> = weights.keys().collect();
    let rows: Vec<_> = weights.values().map(|row| row.map(|weight| (weight / step).round() as i8)).collect();
    format!(
        "pub const KINDS: [&str; {KINDS}] = {kinds:?};\n\
         const STEP: f32 = {step:?};\n\
         static HASHES: &[u32] = &{hashes:?};\n\
         static WEIGHTS: &[[i8; {KINDS}]] = &{rows:?};\n"
    )
}
