//! Fits finished text into a terminal by wrapping inside its columns. Nothing is cut.

use textwrap::{Options, wrap};
use unicode_width::UnicodeWidthStr;

/// Between two columns.
pub(crate) const GAP: &str = "  ";
/// Help fits 80 columns, of which Pi takes one on each side.
const HELP_WIDTH: usize = 78;
/// A table whose columns would get narrower is shown as one record for each row.
const NARROWEST_COLUMN: usize = 12;

/// Lays out again each [`crate::report::Table`] of a text that is wider than `width`.
pub fn fit_tables(text: &str, width: usize) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let mut fitted = Vec::new();
    let mut rest = &lines[..];
    while let Some(first) = rest.first() {
        let Some(rows) = leading_table(rest) else {
            fitted.push((*first).to_owned());
            rest = &rest[1..];
            continue;
        };
        // Its rule is a line too.
        let (table, after) = rest.split_at(rows.len() + 1);
        if table.iter().all(|line| line.width() <= width) {
            fitted.extend(table.iter().map(|line| (*line).to_owned()));
        } else if let Some(widths) = column_widths(&rows, width) {
            fitted.extend(as_columns(&rows, &widths));
        } else {
            fitted.extend(as_records(&rows, width));
        }
        rest = after;
    }
    fitted.join("\n")
}

/// Wraps each long line of a command's help below the start of its description.
pub(crate) fn fit_help(text: &str) -> String {
    let mut fitted = Vec::new();
    for line in text.lines() {
        let term_end = line.rfind(GAP).filter(|_| line.starts_with(GAP) && line.width() > HELP_WIDTH);
        let Some(term_end) = term_end else {
            fitted.push(line.to_owned());
            continue;
        };
        let (term, description) = line.split_at(term_end + GAP.len());
        let indent = " ".repeat(term.width());
        let options = Options::new(HELP_WIDTH).initial_indent(term).subsequent_indent(&indent);
        fitted.extend(wrap(description, options).into_iter().map(String::from));
    }
    fitted.join("\n")
}

/// The heading and the rows of the table that `lines` begin with. Its rule tells where the columns are.
fn leading_table<'a>(lines: &[&'a str]) -> Option<Vec<Vec<&'a str>>> {
    let [heading, rule, body @ ..] = lines else { return None };
    let dashes: Vec<&str> = rule.split(GAP).collect();
    let is_rule = dashes.len() > 1 && dashes.iter().all(|it| !it.is_empty() && it.bytes().all(|c| c == b'-'));
    if !is_rule {
        return None;
    }
    let widths: Vec<usize> = dashes[..dashes.len() - 1].iter().map(|it| it.len()).collect();
    let mut rows = vec![cells(heading, &widths)?];
    rows.extend(body.iter().map_while(|line| cells(line, &widths)));
    Some(rows)
}

/// `widths` are those of all columns but the last. `None` for a line that is no row.
fn cells<'a>(line: &'a str, widths: &[usize]) -> Option<Vec<&'a str>> {
    let mut cells = Vec::new();
    let mut rest = line;
    for &width in widths {
        let (cell, after) = split_at_width(rest, width);
        if cell.width() > width {
            return None;
        }
        cells.push(cell.trim_end());
        rest = if after.is_empty() && cells.len() > 1 { after } else { after.strip_prefix(GAP)? };
    }
    cells.push(rest);
    Some(cells)
}

fn split_at_width(text: &str, width: usize) -> (&str, &str) {
    // Whole prefixes are measured, since some characters join into one.
    let mut ends = text.match_indices(' ').map(|(offset, _)| offset);
    text.split_at(ends.find(|&offset| text[..offset].width() >= width).unwrap_or(text.len()))
}

/// Narrows the widest columns first. `None` if the table cannot fit.
fn column_widths(rows: &[Vec<&str>], width: usize) -> Option<Vec<usize>> {
    let columns = rows[0].len();
    let widest = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let natural: Vec<usize> = (0..columns).map(widest).collect();
    let room = width.checked_sub(GAP.len() * (columns - 1))?;
    let capped = |cap: usize| natural.iter().map(|&it| it.min(cap)).collect::<Vec<_>>();
    (NARROWEST_COLUMN..=room).rev().map(capped).find(|widths| widths.iter().sum::<usize>() <= room)
}

fn as_columns(rows: &[Vec<&str>], widths: &[usize]) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let wrapped: Vec<_> = row.iter().zip(widths).map(|(cell, &width)| wrap(cell, width)).collect();
        for line in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
            let parts = wrapped.iter().map(|cell| cell.get(line).map_or("", |part| part));
            lines.push(aligned(parts, widths));
        }
        if index == 0 {
            lines.push(widths.iter().map(|&width| "-".repeat(width)).collect::<Vec<_>>().join(GAP));
        }
    }
    lines
}

fn as_records(rows: &[Vec<&str>], width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for row in &rows[1..] {
        lines.extend(wrap(row[0], width).into_iter().map(String::from));
        for (heading, cell) in rows[0].iter().zip(row).skip(1).filter(|(_, cell)| !cell.is_empty()) {
            let options = Options::new(width).initial_indent("  ").subsequent_indent("    ");
            let field = format!("{}: {cell}", heading.to_lowercase());
            lines.extend(wrap(&field, options).into_iter().map(String::from));
        }
    }
    lines
}

/// One line of a table.
pub(crate) fn aligned<'a>(cells: impl Iterator<Item = &'a str>, widths: &[usize]) -> String {
    let pad =
        |(cell, width): (&str, &usize)| cell.to_owned() + &" ".repeat(width.saturating_sub(cell.width()));
    cells.zip(widths).map(pad).collect::<Vec<_>>().join(GAP).trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::report::Table;

    fn table(rows: &[[&str; 3]]) -> String {
        Table::new(["ID", "WHY", "WHAT"], rows.iter().map(|row| row.map(str::to_owned))).to_string()
    }

    #[test]
    fn cells_wrap_inside_their_columns_and_other_lines_stay() {
        let rows = [["日本", "it matches the path of the file", "the call is blocked"], ["b", "short", ""]];
        let text = format!("{}warning: a line that is no row, however long it is", table(&rows));
        assert_eq!(
            fit_tables(&text, 40),
            "ID    WHY               WHAT\n\
             ----  ----------------  ----------------\n\
             日本  it matches the    the call is\n      path of the file  blocked\n\
             b     short\n\
             warning: a line that is no row, however long it is"
        );
        assert_eq!(fit_tables(&text, 200), text);
        assert!(fit_tables(&text, 24).starts_with("日本\n  why: it matches the\n    path of the file\n"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]

        #[test]
        fn a_table_fits_and_loses_nothing(
            rows in prop::collection::vec(prop::array::uniform3("x[x日 ]{0,60}"), 1..4),
            width in 20..100_usize,
        ) {
            let text = Table::new(["A", "B", "C"], rows).to_string();
            let fitted = fit_tables(&text, width);
            prop_assert!(fitted.lines().all(|line| line.width() <= width), "{fitted}");
            prop_assert_eq!(fitted.matches(['x', '日']).count(), text.matches(['x', '日']).count());
        }
    }
}
