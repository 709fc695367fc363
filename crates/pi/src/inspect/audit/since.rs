//! `--since`.

use std::str::FromStr;

use base::error::{Error, Result};
use jiff::civil::DateTime;
use jiff::{Span, Timestamp};

const FORMS: &str =
    "give a date such as 2027-01-31, a time such as 2027-01-31T09:00, or an age such as 12h, 7d or 2w";

#[derive(Debug, Clone, Copy)]
pub enum Since {
    Time(Timestamp),
    Local(DateTime),
    Age(Span),
}

impl FromStr for Since {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let time = text.parse().map(Self::Time).or_else(|_| text.parse().map(Self::Local));
        time.or_else(|_| text.parse().map(Self::Age)).map_err(|_| FORMS)
    }
}

impl Since {
    pub fn time(self, now: Timestamp) -> Result<Timestamp> {
        let zoned = match self {
            Self::Time(time) => return Ok(time),
            Self::Local(time) => time.to_zoned_datetime(base::time_zone()),
            Self::Age(age) => now.to_zoned_datetime(base::time_zone()).checked_sub(age.abs()),
        };
        zoned
            .map(|zoned| zoned.timestamp())
            .map_err(|_| Error::Invalid(format!("--since is out of range; {FORMS}")))
    }
}
