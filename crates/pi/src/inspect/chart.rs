//! Small drawings and numbers for reports.

/// Divides `width` cells among the amounts, with at least one for each that is not zero.
pub fn bar(parts: &[(char, f64)], width: usize) -> String {
    let total: f64 = parts.iter().map(|(_, amount)| amount).sum();
    let present = || parts.iter().filter(|(_, amount)| *amount > 0.0);
    let spare = width.saturating_sub(present().count()) as f64;
    let (mut drawn, mut sum) = (0, 0.0);
    let mut segment = |&(glyph, amount): &(char, f64)| {
        sum += amount;
        let end = (sum / total * spare).round() as usize;
        std::iter::repeat_n(glyph, 1 + end - std::mem::replace(&mut drawn, end))
    };
    present().flat_map(&mut segment).collect()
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
