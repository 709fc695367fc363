//! Small drawings and numbers for reports.

/// Divides `width` cells among the amounts, with at least one for each that is not zero.
pub fn cells<const COUNT: usize>(amounts: [f64; COUNT], width: usize) -> [usize; COUNT] {
    let whole = total(amounts.into_iter());
    let present = amounts.iter().filter(|amount| **amount > 0.0).count();
    let spare = width.saturating_sub(present) as f64;
    let mut sum = 0.0;
    let mut spent = 0;
    amounts.map(|amount| {
        if amount <= 0.0 {
            return 0;
        }
        // Rounding the running sum keeps the errors from adding up.
        sum += amount;
        let start = std::mem::replace(&mut spent, (sum / whole * spare).round() as usize);
        1 + spent - start
    })
}

/// Each amount's cells, filled with its glyph.
pub fn bar<const COUNT: usize>(parts: &[(char, f64); COUNT], width: usize) -> String {
    let widths = cells(parts.map(|(_, amount)| amount), width);
    parts.iter().zip(widths).flat_map(|((glyph, _), width)| std::iter::repeat_n(glyph, width)).collect()
}

/// Unlike `sum`, it gives 0 for no amounts, and not -0.
pub fn total(amounts: impl Iterator<Item = f64>) -> f64 {
    amounts.fold(0.0, |sum, amount| sum + amount)
}

/// A token count in a few characters.
pub fn short(tokens: f64) -> String {
    match tokens {
        ..1e3 => format!("{tokens:.0}"),
        ..1e6 => format!("{:.1}k", tokens / 1e3),
        _ => format!("{:.1}M", tokens / 1e6),
    }
}

/// A token count that is our own estimate.
pub fn estimate(tokens: usize) -> String {
    format!("~{}", short(tokens as f64))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_bar_has_its_width_and_shows_small_parts() {
        assert_eq!(super::bar(&[('a', 1000.0), ('b', 0.0), ('c', 1.0), ('d', 1000.0)], 9), "aaaacdddd");
    }
}
