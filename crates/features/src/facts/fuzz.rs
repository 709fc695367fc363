//! What must hold for any template.

use base::fuzz::Target;

use super::template::{MAX_COMMANDS, Piece, Template};

pub const TARGETS: &[Target] = &[Target {
    name: "template",
    seeds: &["é {{ datetime:iso }} {{exec:awk '{print $1}' ${A} \"}}\" \\}}}} {{{exe:a}} {{exec:"],
    check: |content| {
        let Ok(template) = Template::parse(content) else { return };
        assert!(template.commands().count() <= MAX_COMMANDS);
        // Nothing is made up or reordered, and only a placeholder's frame is left out.
        let mut rest = content;
        for piece in &template.pieces {
            let (Piece::Text(typed) | Piece::Command(typed)) = piece else { continue };
            let Some(start) = rest.find(typed.as_str()) else { panic!("{typed:?} was not typed") };
            rest = &rest[start + typed.len()..];
        }
        if let [Piece::Text(text)] = &template.pieces[..] {
            assert_eq!(text, content);
        }
    },
}];

#[test]
fn templates_keep_their_properties() {
    base::fuzz::try_briefly(TARGETS);
}
