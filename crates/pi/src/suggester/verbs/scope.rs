//! The word `project` or `user` that may stand before a verb's arguments.

use base::error::Result;
use clap::ValueEnum;

#[derive(Debug, Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum ConfigScope {
    #[default]
    Project,
    User,
}

impl ConfigScope {
    pub fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::User => "user",
        }
    }
}

pub struct Scoped<T> {
    pub scope: ConfigScope,
    pub arguments: T,
}

/// Clap has no optional argument before others, so it gets the words without the scope.
pub fn parse_scoped<T: clap::Parser>(words: &[String]) -> Result<Scoped<T>> {
    let scope = words.first().and_then(|word| ConfigScope::from_str(word, false).ok());
    let rest = words.iter().skip(usize::from(scope.is_some())).map(String::as_str);
    // The dashes make a value of every word.
    let arguments = T::try_parse_from(["suggester", "--"].into_iter().chain(rest))?;
    Ok(Scoped { scope: scope.unwrap_or_default(), arguments })
}
