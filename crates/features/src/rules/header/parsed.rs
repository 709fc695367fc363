//! What reading front matter gives.

use base::files::front_matter::{Field, Malformed};

use crate::rules::rule::Header;

pub struct Parsed<'a> {
    pub header: Header,
    pub body: &'a str,
}

pub struct Fault {
    pub line: usize,
    pub cause: String,
}

impl Fault {
    pub fn in_field(field: &Field, cause: &str) -> Self {
        Self { line: field.line, cause: format!("{}: {cause}", field.key) }
    }
}

impl From<Malformed> for Fault {
    fn from(fault: Malformed) -> Self {
        let line = match fault {
            Malformed::Stray(line) => line,
            Malformed::Unclosed => 1,
        };
        Self { line, cause: fault.to_string() }
    }
}
