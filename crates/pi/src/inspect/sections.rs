//! Splits a system prompt at Pi's `<name>` blocks.

use std::ops::Range;

/// The name for text before the first block.
pub const PREAMBLE: &str = "preamble";
/// The name for text between or after the blocks.
pub const UNTAGGED: &str = "untagged";

pub struct Section<'a> {
    pub name: &'a str,
    pub range: Range<usize>,
}

pub fn sections(system: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    let mut covered = 0;
    let mut line_start = 0;
    for line in system.split_inclusive('\n') {
        if line_start >= covered
            && let Some(block) = block_at(system, line_start, line)
        {
            sections.extend(loose_text(system, covered..line_start));
            covered = block.range.end;
            sections.push(block);
        }
        line_start += line.len();
    }
    sections.extend(loose_text(system, covered..system.len()));
    sections
}

fn block_at<'a>(system: &str, start: usize, line: &'a str) -> Option<Section<'a>> {
    let name = line.strip_prefix('<')?.strip_suffix(">\n")?;
    if !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-')) {
        return None;
    }
    let closing = format!("\n</{name}>");
    let end = start + system[start..].find(&closing)? + closing.len();
    Some(Section { name, range: start..end })
}

fn loose_text(system: &str, range: Range<usize>) -> Option<Section<'static>> {
    if system[range.clone()].trim().is_empty() {
        return None;
    }
    let name = if range.start == 0 { PREAMBLE } else { UNTAGGED };
    Some(Section { name, range })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_closed_outer_blocks_are_sections() {
        let system = "Hello.\n<a>\n<b>\nx\n</b>\n</a>\n\n<open>\ny";
        let found: Vec<_> =
            super::sections(system).into_iter().map(|it| (it.name, &system[it.range])).collect();
        let expected =
            [("preamble", "Hello.\n"), ("a", "<a>\n<b>\nx\n</b>\n</a>"), ("untagged", "\n\n<open>\ny")];
        assert_eq!(found, expected);
    }
}
