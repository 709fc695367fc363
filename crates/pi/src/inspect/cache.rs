//! `/brief cache`.

use std::fmt;

use serde::Serialize;

use super::cache_log::CacheUse;
use super::chart::{bar, short, total};

/// Older requests are shown only if something went wrong.
const MOST_ROWS: usize = 40;
const BAR_WIDTH: usize = 36;

#[derive(Serialize)]
#[serde(tag = "view", rename = "cache", rename_all = "camelCase")]
pub struct CacheReport {
    hit_rate: f64,
    lost_dollars: f64,
    requests: Vec<CacheUse>,
}

impl CacheReport {
    pub fn new(requests: Vec<CacheUse>) -> Self {
        let read = total(requests.iter().map(|request| request.read));
        let all = total(requests.iter().map(CacheUse::tokens));
        let misses = requests.iter().filter_map(|request| request.miss);
        Self { hit_rate: read / all.max(1.0), lost_dollars: total(misses.map(|miss| miss.dollars)), requests }
    }
}

impl fmt::Display for CacheReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.requests.len();
        let percent = self.hit_rate * 100.0;
        let lost = self.lost_dollars;
        writeln!(
            f,
            "{count} request(s) since opening: {percent:.0}% read from the cache, ${lost:.3} lost\n"
        )?;
        writeln!(f, "{:<42}█ read ▒ write ░ neither", "tokens as the provider reported them")?;

        let largest = self.requests.iter().map(CacheUse::tokens).fold(1.0, f64::max);
        let first_recent = count.saturating_sub(MOST_ROWS);
        for (index, request) in self.requests.iter().enumerate() {
            if index >= first_recent || request.explanation.is_some() {
                write_row(f, request, largest)?;
                write_explanation(f, request)?;
            }
        }
        Ok(())
    }
}

fn write_row(f: &mut fmt::Formatter<'_>, request: &CacheUse, largest: f64) -> fmt::Result {
    let &CacheUse { number, read, written, uncached, .. } = request;
    let width = (request.tokens() / largest * BAR_WIDTH as f64).ceil() as usize;
    let chart = bar(&[('█', read), ('▒', written), ('░', uncached)], width);
    let [read, written, uncached] = [read, written, uncached].map(short);
    writeln!(f, "{number:>4} {chart:<BAR_WIDTH$} {read:>6} {written:>7} {uncached:>9}")
}

fn write_explanation(f: &mut fmt::Formatter<'_>, request: &CacheUse) -> fmt::Result {
    let Some(explanation) = &request.explanation else { return Ok(()) };
    let mut effects = Vec::new();
    if let Some(miss) = request.miss {
        effects.push(format!("missed {} tokens, ${:.3}", short(miss.tokens), miss.dollars));
    }
    if request.lost_continuation {
        effects.push("lost the thread continuation".to_owned());
    }
    writeln!(f, "     {}:\n     {}", effects.join(", and "), explanation.cause)?;
    if let Some(diff) = &explanation.diff {
        let [before, after] = &diff.lines;
        writeln!(f, "       - {before}\n       + {after}")?;
    }
    Ok(())
}
