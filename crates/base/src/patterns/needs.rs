//! The literals that rule a pattern out before it is compiled.

/// What each match of a pattern contains, in lower case: one literal of every group.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Needs(pub Vec<Vec<String>>);

impl Needs {
    pub fn all_of<'a>(literals: impl Iterator<Item = &'a str>) -> Self {
        Self(
            literals.filter(|literal| !literal.is_empty()).map(|literal| vec![lower_case(literal)]).collect(),
        )
    }
}

/// Letter by letter, so that a part of a text changes as the whole does.
pub fn lower_case(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.chars().flat_map(char::to_lowercase).collect()
    }
}
