//! oh-my-pi's `condition` and `scope`, as our own triggers.

use base::files::front_matter::Field;
use base::patterns::TrailingStars;

use super::parsed::Fault;
use crate::rules::fields::{items, list};
use crate::rules::patterns::command::CommandPattern;
use crate::rules::patterns::text::{Case, TextPattern};
use crate::rules::rule::Header;

/// What it looks at without a `scope`.
const DEFAULT_SCOPE: [&str; 2] = ["text", "tool"];

pub fn read(condition: &Field, scope: Option<&Field>, header: &mut Header) -> Result<(), Fault> {
    let fault = |cause: String| Fault::in_field(condition, &cause);
    let values = items(condition).unwrap_or_else(|_| vec![condition.text().into()]);
    let (globs, expressions): (Vec<_>, Vec<_>) =
        values.iter().filter_map(|it| it.as_str()).partition(|it| is_glob(it));
    for glob in globs {
        header.paths.add(glob, TrailingStars::Kept).map_err(fault)?;
    }
    let patterns = || {
        let all = expressions.iter().map(|typed| TextPattern::expression(typed, Case::Matters));
        all.collect::<Result<Vec<_>, _>>().map_err(fault)
    };
    for token in scope.map_or_else(|| DEFAULT_SCOPE.map(str::to_owned).to_vec(), list) {
        let (stream, glob) = token.split_once('(').unwrap_or((&token, ""));
        if let Some(glob) = glob.strip_suffix(')') {
            header.paths.add(glob, TrailingStars::Kept).map_err(fault)?;
        }
        let stream = stream.to_lowercase();
        let stream = stream.trim_start_matches("tool:");
        let is_any_tool = stream == "tool" || stream == "toolcall";
        if stream == "text" || stream == "thinking" {
            header.check.reply = patterns()?;
        }
        if is_any_tool || stream == "edit" || stream == "write" {
            header.check.content = patterns()?;
        }
        if is_any_tool || stream == "bash" {
            header.commands = patterns()?.into_iter().map(CommandPattern::Expression).collect();
        }
    }
    if header.has_trigger() {
        Ok(())
    } else {
        Err(fault("its scope names nothing that can be seen here".into()))
    }
}

/// A condition such as `*.rs` means any write of such a file.
fn is_glob(condition: &str) -> bool {
    let is_shaped = condition.starts_with("*.") || (condition.contains('/') && condition.contains('*'));
    is_shaped && !condition.contains(['\\', '^', '$', '+', '|', '(', ')'])
}
