//! Many short strings in one allocation, so that a hook reads them back in microseconds.

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl<'a> FromIterator<&'a str> for Strings {
    fn from_iter<All: IntoIterator<Item = &'a str>>(all: All) -> Self {
        let mut strings = Self::default();
        for string in all {
            strings.text += string;
            strings.ends.push(strings.text.len());
        }
        strings
    }
}

impl Strings {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|number| self.get(number))
    }

    fn get(&self, number: usize) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[number]]
    }
}

/// Gives the number that a name has.
#[derive(Default, Serialize, Deserialize)]
pub struct Names {
    names: Strings,
    numbers: Vec<usize>,
    /// Places in both, in the order of the names.
    sorted: Vec<usize>,
}

impl Names {
    pub fn new<'a>(all: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let (names, numbers): (Vec<_>, Vec<_>) = all.unzip();
        let mut sorted: Vec<_> = (0..names.len()).collect();
        sorted.sort_by_key(|place| names[*place]);
        Self { names: names.into_iter().collect(), numbers, sorted }
    }

    pub fn get(&self, name: &str) -> Option<usize> {
        let found = self.sorted.binary_search_by_key(&name, |place| self.names.get(*place)).ok()?;
        Some(self.numbers[self.sorted[found]])
    }
}
