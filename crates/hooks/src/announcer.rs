//! Names to the user the texts that go to the model, unless they are only repeated.

use std::collections::{BTreeMap, HashMap};

use base::brief::Text;
use engine::line::{self, Mention};
use engine::planner::Update;
use engine::trace::News;
use engine::visible::Said;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Announcer {
    /// By section and tag.
    told: BTreeMap<String, Told>,
    /// Until a hook has sent all pages.
    waiting: Vec<Told>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Told {
    feature: String,
    name: String,
    remark: Option<String>,
    /// As in [`News::IfChanged`].
    state: Option<String>,
}

impl Announcer {
    pub fn note(&mut self, updates: &[Update], texts: &[Text]) {
        let texts: HashMap<_, _> = texts.iter().map(|text| (&text.key, text)).collect();
        for update in updates {
            let name = format!("{}/{}", update.key.section.as_deref().unwrap_or(""), update.key.tag);
            if update.said == Said::Withdrawn {
                let remark = Some("withdrawn".to_owned());
                self.waiting.extend(self.told.remove(&name).map(|told| Told { remark, ..told }));
                continue;
            }
            let Some(text) = texts.get(&update.key).filter(|_| update.said != Said::Outdated) else {
                continue;
            };
            let state = match News::of(text) {
                News::Never => continue,
                News::IfChanged(state) => Some(state),
                News::EachCopy => None,
            };
            if state.is_some() && self.told.get(&name).is_some_and(|told| told.state == state) {
                continue;
            }
            let told = Told {
                feature: text.origin.feature.to_owned(),
                name: text.origin.title.clone().unwrap_or_default(),
                remark: text.origin.trigger.clone(),
                state,
            };
            self.told.insert(name, told.clone());
            self.waiting.push(told);
        }
    }

    /// After a loss, a repeat is news.
    pub fn forget_states(&mut self) {
        self.told.values_mut().for_each(|told| told.state = None);
    }

    /// What has been noted and not yet taken.
    pub fn line(&self) -> Option<String> {
        let mentions: Vec<_> = self.waiting.iter().map(Told::mention).collect();
        (!mentions.is_empty()).then(|| line::describe(&mentions, &[]))
    }

    pub fn take_line(&mut self) -> Option<String> {
        let line = self.line();
        self.waiting.clear();
        line
    }
}

impl Told {
    fn mention(&self) -> Mention<'_> {
        Mention { feature: &self.feature, name: &self.name, remark: self.remark.as_deref() }
    }
}
