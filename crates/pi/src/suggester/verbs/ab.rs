//! `ab`: two variants on the last turn, and the tally of the user's picks.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Commands, as_strs, usage};
use crate::suggester::config::Config;
use crate::suggester::history::History;
use base::error::{Error, Location, Result};
use base::files::{append_line, read_lines};
use base::ports::Choice;
use base::report::{Report, Table};

const FILE: &str = "ab-results.ndjson";

impl Commands<'_> {
    pub async fn ab(&self, words: &[String]) -> Result<Option<Report>> {
        match as_strs(words)[..] {
            ["test", a, b] => self.compare([a, b]).await,
            [] | ["stats"] => Ok(Some(self.stats())),
            _ => Err(usage("ab")),
        }
    }

    async fn compare(&self, names: [&str; 2]) -> Result<Option<Report>> {
        let (setup, variants) = (self.paying()?, self.variants());
        if let Some(unknown) = names.iter().find(|name| !variants.variants.contains_key(**name)) {
            return Err(Error::Invalid(format!("there is no variant \"{unknown}\"")));
        }
        let turn = setup
            .turn()
            .await
            .ok_or_else(|| Error::Invalid("there is no reply to suggest for yet".into()))?;
        let steers = History::read(&setup.context.branch).steers;
        let [a, b] = names
            .map(|name| Config::load_base(&mut self.reader(), &self.layout).with_variant(&variants, name));
        let (a, b) = tokio::try_join!(setup.predict(&a, &turn, &steers), setup.predict(&b, &turn, &steers))
            .map_err(|failure| Error::Invalid(failure.to_string()))?;
        let [a, b] = [a, b].map(|text| text.unwrap_or_else(|| "(no suggestion)".into()));
        let options =
            [("A", a.as_str(), "A"), ("B", &b, "B"), ("Tie", "", "tie"), ("Both are bad", "", "both_bad")];
        let options =
            options.map(|(label, text, winner)| (Choice::new(label, text).previewing(text), winner));
        let Some(winner) = self.context.dialogs().pick("Which suggestion is better?", &[], options).await
        else {
            return Ok(None);
        };
        let result = json!({
            "at": jiff::Timestamp::now().to_string(),
            "turnId": turn.id,
            "variantA": names[0],
            "variantB": names[1],
            "suggestionA": a,
            "suggestionB": b,
            "winner": winner,
        });
        let path = self.layout.path(&self.layout.state(FILE));
        append_line(&path, &result).map_err(|error| Location::file(&path).io_problem(&error))?;
        Ok(Some(self.stats()))
    }

    fn stats(&self) -> Report {
        let mut tallies = BTreeMap::<String, [usize; 4]>::new();
        for result in
            self.layout.either(FILE).iter().flat_map(|place| read_lines::<Value>(&self.layout.path(place)))
        {
            for side in ["A", "B"] {
                let column = match result["winner"].as_str() {
                    Some("tie") => 2,
                    Some("both_bad") => 3,
                    winner => usize::from(winner != Some(side)),
                };
                tallies
                    .entry(result[format!("variant{side}")].as_str().unwrap_or("?").to_owned())
                    .or_default()[column] += 1;
            }
        }
        let rows = tallies.iter().map(|(name, [wins, losses, ties, bad])| {
            [name.clone(), wins.to_string(), losses.to_string(), ties.to_string(), bad.to_string()]
        });
        let json = tallies.iter().map(|(name, [wins, losses, ties, bad])| {
            (name, json!({ "wins": wins, "losses": losses, "ties": ties, "bothBad": bad }))
        });
        Report::new(Table::new(["VARIANT", "WINS", "LOSSES", "TIES", "BOTH BAD"], rows), json.collect())
    }
}
