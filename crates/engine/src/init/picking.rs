//! Lets the user pick among the proposals, in a dialog or at a shell's prompt.

use base::Context;
use base::dialogs::Dialogs;
use base::ports::{Choice, Level, UiKind};

use super::offer::Offer;
use super::report::SetUp;

enum Step {
    Write,
    Toggle(usize),
    Read,
    Cancel,
}

/// Cancelling leaves nothing picked.
pub async fn pick(set_up: &mut SetUp, context: &Context) {
    let is_confirmed = match context.ui.kind() {
        UiKind::Shell => at_prompt(set_up, context.dialogs()).await,
        _ => in_dialog(set_up, context.dialogs()).await,
    };
    if !is_confirmed {
        set_up.proposals.iter_mut().for_each(|offer| offer.is_picked = false);
    }
}

async fn in_dialog(set_up: &mut SetUp, dialogs: Dialogs<'_>) -> bool {
    let title = "Set up this project: choose a row to tick or untick it";
    // A plain dialog has no pane, so its heading holds the texts.
    let heading = if dialogs.has_screen() { set_up.remarks() } else { set_up.preview() };
    let heading: Vec<_> = heading.lines().map(str::to_owned).collect();
    let mut row = 0;
    loop {
        match dialogs.pick_from(row, title, &heading, steps(&set_up.proposals, dialogs)).await {
            Some(Step::Write) => return true,
            Some(Step::Toggle(index)) => {
                let offer = &mut set_up.proposals[index];
                offer.is_picked = !offer.is_picked;
                // A second Enter then undoes the first, and does not write.
                row = index + 1;
            }
            Some(Step::Read) => dialogs.read("The files as they would be", &set_up.preview()).await,
            Some(Step::Cancel) | None => return false,
        }
    }
}

fn steps(offers: &[Offer], dialogs: Dialogs) -> Vec<(Choice, Step)> {
    let picked: Vec<_> =
        offers.iter().filter(|offer| offer.is_picked).map(|offer| offer.shown_path.as_str()).collect();
    let write = Choice::new(format!("Write the {} ticked", picked.len()), "").previewing(&picked.join("\n"));
    let mut steps = vec![(write, Step::Write)];
    for (index, offer) in offers.iter().enumerate() {
        let tick = if offer.is_picked { 'x' } else { ' ' };
        let choice = Choice::new(format!("[{tick}] {}", offer.name), &offer.summary);
        steps.push((choice.previewing(&offer.preview()), Step::Toggle(index)));
    }
    if dialogs.has_screen() {
        steps.push((Choice::new("Read the files in full", ""), Step::Read));
    } else {
        steps.push((Choice::new("Cancel", ""), Step::Cancel));
    }
    steps
}

async fn at_prompt(set_up: &mut SetUp, dialogs: Dialogs<'_>) -> bool {
    dialogs.notify(Level::Info, &set_up.preview());
    let count = set_up.proposals.len();
    loop {
        let question = "Write which? [all, none, or numbers such as 1 3]";
        let Some(answer) = dialogs.input(question, "").await else { return false };
        if let Some(numbers) = numbers(&answer, count) {
            for (offer, number) in set_up.proposals.iter_mut().zip(1..) {
                offer.is_picked = numbers.contains(&number);
            }
            return true;
        }
        dialogs.notify(Level::Warning, &format!("Type all, none, or numbers from 1 to {count}."));
    }
}

/// `None` for an answer that means nothing.
fn numbers(answer: &str, count: usize) -> Option<Vec<usize>> {
    match answer.to_lowercase().as_str() {
        "a" | "all" | "y" | "yes" => Some((1..=count).collect()),
        "n" | "no" | "none" | "q" => Some(Vec::new()),
        "" => None,
        _ => {
            let words = answer.split([' ', ',']).filter(|word| !word.is_empty());
            words.map(|word| word.parse().ok().filter(|number| (1..=count).contains(number))).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_names_numbers_or_is_asked_again() {
        assert_eq!(numbers("All", 2), Some(vec![1, 2]));
        assert_eq!(numbers("3, 1", 3), Some(vec![3, 1]));
        assert_eq!(numbers("none", 3), Some(vec![]));
        for answer in ["", "0", "4", "1 x", "-1"] {
            assert_eq!(numbers(answer, 3), None, "{answer}");
        }
    }
}
