//! Small drawings and numbers for reports.

/// Divides `width` cells among the amounts, with at least one for each that is not zero.
pub fn bar(parts: &[(char, f64)], width: usize) -> String {
    let present: Vec<_> = parts.iter().filter(|(_, amount)| *amount > 0.0).collect();
    let whole = total(parts.iter().map(|(_, amount)| *amount));
    let spare = width.saturating_sub(present.len()) as f64;
    let mut bar = String::new();
    let mut sum = 0.0;
    let mut spent = 0;
    for &(glyph, amount) in present {
        // Rounding the running sum keeps the errors from adding up.
        sum += amount;
        let end = (sum / whole * spare).round() as usize;
        bar.extend(std::iter::repeat_n(glyph, 1 + end - spent));
        spent = end;
    }
    bar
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_bar_has_its_width_and_shows_small_parts() {
        assert_eq!(super::bar(&[('a', 1000.0), ('b', 0.0), ('c', 1.0), ('d', 1000.0)], 9), "aaaacdddd");
    }
}
