//! What the model is told after the fact: the lines that it added, or a reminder of a rule that it has.

use base::Context;
use base::brief::{Key, Lifetime, Origin, Text, Value};

use super::hits::Hit;
use super::markup::{defused, quoted_lines, trigger};
use super::options::NAME;
use super::rule::Rule;
use super::state::{Remark, State};
use super::texts;

const TAG_END: &str = ":now";

pub fn of_lines(hit: &Hit) -> Remark {
    let text = format!("{}\n{}", texts::lines_break(&hit.reason, &hit.rule.name), quoted_lines(&hit.lines));
    Remark::new(&hit.rule, &hit.reason, text)
}

/// `None` if the rule itself is about to be sent, which says enough.
pub fn reminder(hit: &Hit, state: &State) -> Option<Remark> {
    let text = texts::applies_again(&hit.rule.name);
    state.model_has(&hit.rule).then(|| Remark::new(&hit.rule, &hit.reason, text))
}

impl Remark {
    fn new(rule: &Rule, reason: &str, text: String) -> Self {
        let tag = rule.parts.first().map(|part| format!("{}{TAG_END}", part.tag)).unwrap_or_default();
        Self { rule: rule.name.clone(), path: rule.path.clone(), tag, reason: reason.to_owned(), text }
    }
}

/// The new remarks, each time as news. Earlier ones stand as they are, instead of being withdrawn.
pub fn take(state: &mut State, held: &[Key], context: &Context) -> Vec<Text> {
    let mut remarks = std::mem::take(&mut state.remarks);
    remarks.sort_by(|a, b| a.tag.cmp(&b.tag));
    let mut texts = Vec::new();
    for same in remarks.chunk_by(|a, b| a.tag == b.tag) {
        let Remark { rule, tag, path, reason, .. } = &same[0];
        let trigger = state.records.get(rule).and_then(|record| trigger(record, &context.workspace.project));
        let mut lines: Vec<_> = same.iter().map(|remark| remark.text.as_str()).collect();
        lines.dedup();
        state.remarks_made += 1;
        let change_key = format!("{} {}", context.now(), state.remarks_made);
        texts.push(Text {
            key: Key::new(tag),
            value: Some(Value::with_change_key(defused(&lines.join("\n")), &change_key)),
            lifetime: Lifetime::Note,
            origin: Origin {
                is_private: true,
                trigger,
                ..Origin::new(NAME, path.display(), reason).titled(rule)
            },
        });
    }
    for key in held.iter().filter(|key| key.tag.ends_with(TAG_END)) {
        if texts.iter().all(|text| text.key != *key) {
            let origin = Origin { is_private: true, ..Origin::built_in(NAME, "a check matched earlier") };
            texts.push(Text { key: key.clone(), value: None, lifetime: Lifetime::Note, origin });
        }
    }
    texts
}
