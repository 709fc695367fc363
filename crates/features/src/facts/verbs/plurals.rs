use base::wording::counted;

/// How a report counts things.
#[derive(Clone, Copy)]
pub enum Plurals {
    Plain,
    /// In brackets, since scripts may parse the lines of the `pi-persist` program.
    AsPiPersist,
}

impl Plurals {
    pub fn counted(self, count: usize, noun: &str) -> String {
        match self {
            Self::Plain => counted(count, noun),
            Self::AsPiPersist => format!("{count} {noun}(s)"),
        }
    }
}
