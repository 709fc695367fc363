//! Divides updates among blocks that an agent passes on whole, and gives each block an id to find it by.

use base::brief::Key;
use base::text::{ENVELOPE_TAG, random_hex};
use engine::block::{Block, Part};
use engine::planner::Update;

use crate::texts;

const ID_BYTES: usize = 4;
/// For the envelope, the id, and the sentence after facts.
const PAGE_MARGIN: usize = 200;
/// For the sentence above a piece, without its tag.
const PIECE_MARGIN: usize = 120;

pub struct Page {
    pub id: String,
    pub text: String,
    /// The places of the updates that end on it.
    pub updates: Vec<usize>,
}

impl Page {
    fn new(mark: &str, parts: &[Part], updates: Vec<usize>) -> Self {
        let id = random_hex::<ID_BYTES>();
        Self { text: format!("{}<!--{id}-->", Block::new(mark, parts).text), id, updates }
    }
}

/// In the units that JavaScript counts.
pub fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

pub fn paginate(mark: &str, updates: &[Update], page_size: usize) -> Vec<Page> {
    let room = page_size - PAGE_MARGIN;
    let page_of = |places: Vec<usize>| {
        let parts: Vec<_> = places.iter().map(|place| updates[*place].part()).collect();
        Page::new(mark, &parts, places)
    };
    let mut pages = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut used = 0;
    for (place, update) in updates.iter().enumerate() {
        let alone = length(&update.markup) + 1 + section_length(&update.key);
        if used + alone > room && !open.is_empty() {
            pages.push(page_of(std::mem::take(&mut open)));
            used = 0;
        }
        if alone > room {
            pages.extend(in_pieces(mark, update, place, room));
            continue;
        }
        let shares_section = open.last().is_some_and(|last| updates[*last].key.section == update.key.section);
        used += if shares_section { alone - section_length(&update.key) } else { alone };
        open.push(place);
    }
    if !open.is_empty() {
        pages.push(page_of(open));
    }
    pages
}

fn section_length(key: &Key) -> usize {
    key.section.as_ref().map_or(0, |name| 2 * name.len() + "<>\n</>\n".len())
}

fn in_pieces(mark: &str, update: &Update, place: usize, room: usize) -> Vec<Page> {
    let name = base::text::excerpt(&update.key.tag, PIECE_MARGIN);
    let pieces = split(&update.markup, room - PIECE_MARGIN - name.len() - section_length(&update.key));
    let page = |(piece, number)| {
        let markup = format!("{}\n{piece}", texts::piece(name, number, pieces.len()));
        let part = Part { key: &update.key, markup: &markup, is_fact: false };
        Page::new(mark, &[part], Vec::from_iter((number == pieces.len()).then_some(place)))
    };
    pieces.iter().zip(1..).map(page).collect()
}

/// Between lines where it can, or else between words.
fn split(mut text: &str, room: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    loop {
        let mut used = 0;
        let overflows = |(_, letter): &(usize, char)| {
            used += letter.len_utf16();
            used > room
        };
        let Some((end, _)) = text.char_indices().find(overflows) else { break };
        let late_break = |mark: char| text[..end].rfind(mark).filter(|at| *at > end / 2).map(|at| at + 1);
        let (piece, rest) = text.split_at(late_break('\n').or_else(|| late_break(' ')).unwrap_or(end));
        pieces.push(piece.strip_suffix('\n').unwrap_or(piece));
        text = rest;
    }
    pieces.push(text);
    pieces
}

/// The ids of the pages in a text from a log, however JSON or XML has escaped it.
pub fn ids_in(text: &str) -> Vec<String> {
    const FARTHEST: usize = "&gt;&lt;".len();
    let id_after = |rest: &str| {
        let (between, id) = rest.split_once("!--")?;
        let id = id.get(..2 * ID_BYTES).filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        (between.len() <= FARTHEST).then(|| id.to_owned())
    };
    text.split(&format!("/{ENVELOPE_TAG}")).skip(1).filter_map(id_after).collect()
}

#[cfg(test)]
mod tests {
    use base::brief::Nature;
    use base::testing::seeded;
    use engine::visible::Said;
    use proptest::prelude::*;

    use super::*;

    fn update() -> impl Strategy<Value = Update> {
        ("[a-z]{1,200}", any::<bool>(), "[X😀é \n]{1,40}", 1..90_usize).prop_map(
            |(tag, in_section, text, copies)| Update {
                key: Key { section: in_section.then(|| "operator_rules".to_owned()), tag },
                said: Said::Withdrawn,
                markup: text.repeat(copies),
                nature: Nature::Authored,
                is_fact: true,
            },
        )
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn pages_fit_and_hold_everything_in_order(updates in prop::collection::vec(update(), 0..12)) {
            let pages = paginate("5f3a9c1e", &updates, 1_500);
            let letters = |text: &str| text.chars().filter(|letter| "X😀é".contains(*letter)).collect::<String>();
            let sent: String = pages.iter().map(|page| letters(&page.text)).collect();
            assert_eq!(sent, updates.iter().map(|update| letters(&update.markup)).collect::<String>());
            assert!(pages.iter().flat_map(|page| page.updates.clone()).eq(0..updates.len()));
            for page in pages {
                assert!(length(&page.text) <= 1_500);
                assert_eq!(ids_in(&page.text.replace('<', "&lt;").replace('>', "&gt;")), [page.id]);
            }
        }
    }
}
