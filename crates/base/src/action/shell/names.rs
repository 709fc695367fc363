//! How the names of a listing get from one command to another.

use super::walker::{ShellState, Stream, Walker};
use crate::action::arguments::{Arguments, is_among};
use crate::action::file_use::SEARCH_VALUED;
use crate::action::listing::{Find, Goal, Listing, RUNNERS, TextFilter, marked};
use crate::action::words::Word;
use crate::action::wrappers::{Run, Wrapped};

/// What they print is some or all of the names that they read.
const PASSING_ON: &str = "sort uniq head tail tac shuf tr";

impl Walker<'_> {
    /// A line with a marker, if the command prints a listing's names.
    pub(super) fn listed_names(
        &mut self,
        name: &str,
        arguments: &[Word],
        input: Option<&str>,
        state: &ShellState,
    ) -> Stream {
        let listing = match Listing::printed_by(name, arguments, &state.folder) {
            Some(listing) => listing,
            None => {
                let mut listing = self.listings.get(marked(input?)?.number)?.clone();
                if is_among(name, "grep egrep fgrep rg") {
                    listing.filters.extend(TextFilter::of(name, &Arguments::parse(arguments, SEARCH_VALUED)));
                } else if !is_among(name, PASSING_ON) {
                    return None;
                }
                listing
            }
        };
        Some(self.remember(listing).text + "\n")
    }

    pub(super) fn run_by_find(&mut self, arguments: &[Word], state: &ShellState) -> Vec<Wrapped> {
        let mut commands = Vec::new();
        for (number, after) in arguments.split(|word| is_among(&word.text, RUNNERS)).skip(1).enumerate() {
            let files = self.remember(Find::listing(arguments, Goal::Run(number), &state.folder));
            let words = after.iter().take_while(|word| !is_among(&word.text, "; +"));
            let words = words.map(|word| word.replacing("{}", &files.text)).collect();
            commands.push(Wrapped { run: Run::Words(words), folder: None });
        }
        commands
    }
}

/// As in `find … | while read file`.
pub fn read_listed_name(words: &[Word], input: Option<&str>, state: &mut ShellState) {
    if let [program, arguments @ ..] = words
        && program.text == "read"
        && let Some(names) = input.filter(|names| marked(names).is_some())
        && let Some(variable) = Arguments::parse(arguments, "-d -n -p -t -u").operands.first()
    {
        state.variables.insert(variable.text.clone(), names.trim().to_owned());
    }
}
