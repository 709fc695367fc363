//! Whose file a verb writes: `--project`, or the word `project` or `user` before its arguments.

use base::error::{Error, Result};
use clap::ValueEnum;

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum ConfigScope {
    Project,
    User,
}

#[derive(Debug, clap::Args)]
pub struct ScopedWords {
    #[arg(hide = true)]
    pub words: Vec<String>,
    /// In this project
    #[arg(long)]
    pub project: bool,
}

pub struct Scoped<T> {
    pub scope: ConfigScope,
    pub arguments: T,
}

impl ScopedWords {
    /// Clap has no optional argument before others, so it gets the words without the scope.
    pub fn parse<T: clap::Parser>(&self, default: ConfigScope) -> Result<Scoped<T>> {
        let named = self.words.first().and_then(|word| ConfigScope::from_str(word, false).ok());
        let scope = match named {
            Some(ConfigScope::User) if self.project => return Err(user_and_project()),
            Some(scope) => scope,
            None if self.project => ConfigScope::Project,
            None => default,
        };
        let rest = self.words.iter().skip(usize::from(named.is_some())).map(String::as_str);
        // The dashes make a value of every word.
        let arguments = T::try_parse_from(["suggester", "--"].into_iter().chain(rest))?;
        Ok(Scoped { scope, arguments })
    }
}

pub fn user_and_project() -> Error {
    Error::Invalid("--project goes with no other scope; give only one of them".into())
}
