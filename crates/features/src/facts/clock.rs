//! The `datetime` forms, and when a clock counts as changed.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use serde::{Deserialize, Serialize};

use super::item::Refresh;

const STEP_INSIDE_A_RUN: SignedDuration = SignedDuration::from_mins(5);
/// British English names these zones and gives all others as an offset.
const NAMED_ZONES: [&str; 9] = ["UTC", "GMT", "BST", "WET", "WEST", "CET", "CEST", "EET", "EEST"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    Full,
    Iso,
    Date,
    Time,
    Unix,
}

impl Form {
    pub fn named(argument: &str) -> Option<Self> {
        Some(match argument {
            "" | "local" => Self::Full,
            "iso" => Self::Iso,
            "date" => Self::Date,
            "time" => Self::Time,
            "unix" => Self::Unix,
            _ => return None,
        })
    }

    /// The month is in words, since models read `04/01/2027` as April.
    pub fn format(self, at: Timestamp, zone: &TimeZone) -> String {
        let local = |pattern| zone.to_datetime(at).strftime(pattern).to_string();
        match self {
            Self::Full => local("%A, %-d %B %Y, %H:%M:%S ") + &zone_name(at, zone),
            Self::Iso => format!("{at:.3}"),
            Self::Date => local("%-d %B %Y"),
            Self::Time => local("%H:%M:%S ") + &zone_name(at, zone),
            Self::Unix => at.as_second().to_string(),
        }
    }
}

fn zone_name(at: Timestamp, zone: &TimeZone) -> String {
    let info = zone.to_offset_info(at);
    if NAMED_ZONES.contains(&info.abbreviation()) {
        return info.abbreviation().to_owned();
    }
    let minutes = info.offset().seconds() / 60;
    let sign = if minutes < 0 { '-' } else { '+' };
    match (minutes.abs() / 60, minutes.abs() % 60) {
        (hours, 0) => format!("GMT{sign}{hours}"),
        (hours, minutes) => format!("GMT{sign}{hours}:{minutes:02}"),
    }
}

/// The moments at which items of each refresh rate last saw the clock move.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Clock {
    now: Timestamp,
    session: Option<Timestamp>,
    prompt: Timestamp,
    step: Timestamp,
}

impl Clock {
    pub fn advance(&mut self, now: Timestamp, begins_prompt: bool) {
        self.now = now;
        self.session.get_or_insert(now);
        if begins_prompt {
            self.prompt = now;
        }
        if begins_prompt || now.duration_since(self.step).abs() >= STEP_INSIDE_A_RUN {
            self.step = now;
        }
    }

    /// The time to show.
    pub fn shown(&self, refresh: Refresh) -> Timestamp {
        if refresh == Refresh::Session { self.session.unwrap_or(self.now) } else { self.now }
    }

    /// The time that decides whether the item has changed.
    pub fn minute(&self, refresh: Refresh) -> Timestamp {
        let at = match refresh {
            Refresh::Request => self.step,
            // Time passes whether or not a file is written.
            Refresh::Prompt | Refresh::Change | Refresh::Write => self.prompt,
            Refresh::Session => self.shown(refresh),
        };
        Timestamp::from_second(at.as_second() / 60 * 60).unwrap_or(at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_are_unambiguous() {
        let at: Timestamp = "2026-10-28T02:00:22.5Z".parse().unwrap();
        let show = |form: Form, zone: &str| form.format(at, &TimeZone::posix(zone).unwrap());
        assert_eq!(show(Form::Full, "EDT4"), "Tuesday, 27 October 2026, 22:00:22 GMT-4");
        assert_eq!(show(Form::Date, "EDT4"), "27 October 2026");
        assert_eq!(show(Form::Time, "CET-1"), "03:00:22 CET");
        assert_eq!(show(Form::Time, "IST-5:30"), "07:30:22 GMT+5:30");
        assert_eq!(show(Form::Iso, "EDT4"), "2026-10-28T02:00:22.500Z");
        assert_eq!(show(Form::Unix, "EDT4"), "1793152822");
    }

    #[test]
    fn the_minute_moves_with_each_prompt_and_every_five_minutes_inside_a_run() {
        let at = |seconds: i64| Timestamp::from_second(seconds).unwrap();
        let mut clock = Clock::default();
        clock.advance(at(0), true);
        let steps =
            [(10, true), (50, true), (70, true), (130, false), (369, false), (370, false), (430, true)];
        let minutes = steps.map(|(seconds, begins_prompt)| {
            clock.advance(at(seconds), begins_prompt);
            [Refresh::Request, Refresh::Prompt, Refresh::Session]
                .map(|rate| clock.minute(rate).as_second() / 60)
        });
        assert_eq!(minutes, [[0, 0, 0], [0, 0, 0], [1, 1, 0], [1, 1, 0], [1, 1, 0], [6, 1, 0], [7, 7, 0]]);
    }
}
