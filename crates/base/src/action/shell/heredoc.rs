//! Takes heredocs out of a line before it is parsed. The grammar ends one at any line that begins with its
//! delimiter, and misreads what follows `<<END` on its own line.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Tree;

/// Each becomes a redirection from this path, followed by its number or, for `<<<`, by its word.
pub const HEREDOC: &str = "/dev/heredoc/";
pub const HERE_STRING: &str = "/dev/here-string/";
/// Each costs another parse of the line.
const MOST: usize = 100;

static OPERATOR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"<<<[ \t]*|<<(?<dash>-?)[ \t]*(?<delimiter>(?:'[^'\n]*'|"[^"\n]*"|[^ \t\n;&|<>()'"])+)"#)
        .expect("the pattern is valid")
});

#[derive(Clone)]
pub struct Heredoc {
    pub text: String,
    /// The shell runs the substitutions in it.
    pub is_expanded: bool,
}

/// Gives the tree of `line` as it is afterwards.
pub fn extract(
    line: &mut String,
    heredocs: &mut Vec<Heredoc>,
    parse: impl Fn(&str) -> Option<Tree>,
) -> Option<Tree> {
    let mut tree = parse(line)?;
    let mut from = 0;
    let mut count = 0;
    while count < MOST
        && line[from..].contains("<<")
        && let Some(found) = OPERATOR.captures_at(line, from)
    {
        let operator = found.get(0)?.range();
        if !is_redirection(&tree, operator.start) {
            from = operator.start + "<<".len();
            continue;
        }
        let mut replacement = format!("< {HERE_STRING}");
        if let Some(typed) = found.name("delimiter").map(|it| it.as_str().to_owned()) {
            let strips_tabs = &found["dash"] == "-";
            let delimiter = typed.replace(['\'', '"', '\\'], "");
            let text = take_body(line, operator.end, &delimiter, strips_tabs);
            replacement = format!("< {HEREDOC}{}", heredocs.len());
            heredocs.push(Heredoc { text, is_expanded: delimiter == typed });
        }
        from = operator.start;
        line.replace_range(operator, &replacement);
        tree = parse(line)?;
        count += 1;
    }
    Some(tree)
}

/// Not text in quotes or a comment, nor a shift in arithmetic.
fn is_redirection(tree: &Tree, offset: usize) -> bool {
    let Some(token) = tree.root_node().descendant_for_byte_range(offset, offset + 1) else { return false };
    token.kind().starts_with('<') && token.parent().is_none_or(|parent| parent.kind() != "binary_expression")
}

fn take_body(line: &mut String, after: usize, delimiter: &str, strips_tabs: bool) -> String {
    let mut breaks = line[after..].match_indices('\n').map(|(offset, _)| after + offset);
    let Some(start) = breaks.find(|at| !line[..*at].ends_with('\\')).map(|at| at + 1) else {
        return String::new();
    };
    let mut body = String::new();
    let mut end = start;
    for typed in line[start..].split_inclusive('\n') {
        let text = if strips_tabs { typed.trim_start_matches('\t') } else { typed };
        // Inside `$(…)`, the bracket may follow it directly.
        if let Some(rest) = text
            .strip_prefix(delimiter)
            .filter(|rest| matches!(rest.trim_end_matches('\n'), "" | ")" | ")\""))
        {
            end += typed.len() - rest.len();
            break;
        }
        body.push_str(text);
        end += typed.len();
    }
    line.replace_range(start..end, "");
    body
}
