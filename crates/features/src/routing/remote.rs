//! Asks a model for the verdict. It sees only what the user typed, as data, and has no tools.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::course::Earlier;
use super::kind::{Decider, Kind, Verdict};
use super::texts::{self, Meaning};
use base::model::Model;
use base::ports::{CallError, Dilemma, Models, Query};
use base::text::plain_line;

const TIME_LIMIT: Duration = Duration::from_secs(15);
const PROMPT_CHARACTERS: usize = 4_096;
const REASON_CHARACTERS: usize = 500;
pub const EARLIER_PROMPTS: usize = 3;
pub const EARLIER_PROMPT_CHARACTERS: usize = 1_024;
const PURPOSE: &str = "routing";

pub struct Request {
    pub prompt: String,
    /// The kind of the task that the prompt may continue. Its text is not kept.
    pub previous: Option<Kind>,
    pub earlier: Earlier,
    /// Only where the prompt may mean one of them, and not simply the task in hand.
    pub earlier_prompts: Vec<String>,
    pub meanings: Vec<Meaning>,
}

/// What the model is shown. The names tell it that the texts are data.
#[derive(Serialize)]
struct Subject<'a> {
    previous_task_kind: &'a Option<Kind>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    untrusted_earlier_requests: &'a [String],
    untrusted_request: String,
}

impl Request {
    pub async fn ask(&self, models: &dyn Models, model: &Model) -> Result<Verdict, CallError> {
        let Ok(answer) = tokio::time::timeout(TIME_LIMIT, self.call(models, model)).await else {
            return Err(CallError::too_slow(TIME_LIMIT));
        };
        match answer? {
            Some(verdict) if self.offers(&verdict) => Ok(verdict),
            _ => Err(CallError::lasting("its reply was not a valid verdict")),
        }
    }

    async fn call(&self, models: &dyn Models, model: &Model) -> Result<Option<Verdict>, CallError> {
        if model.is_classifier != Some(true) {
            let reply = models.ask(model, self.query()).await?;
            return Ok(parse(&reply));
        }
        let decision = models.decide(model, self.dilemma()).await?;
        let percent = decision.confidence.unwrap_or(1.0) * 100.0;
        let reason = format!("The decision model is {percent:.0}% sure.");
        Ok(Some(Verdict::new(Kind::named(&decision.choice), Decider::Model, reason)))
    }

    fn offers(&self, verdict: &Verdict) -> bool {
        self.meanings.iter().any(|meaning| Some(&meaning.kind) == verdict.kind.as_ref())
    }

    fn hint(&self) -> &'static str {
        if self.earlier_prompts.is_empty() {
            ""
        } else if self.earlier == Earlier::Discussion {
            texts::AFTER_DISCUSSION
        } else {
            texts::AFTER_INTERRUPTION
        }
    }

    fn subject(&self) -> Value {
        json!(Subject {
            previous_task_kind: &self.previous,
            untrusted_earlier_requests: &self.earlier_prompts,
            untrusted_request: without_middle(&self.prompt),
        })
    }

    fn query(&self) -> Query {
        Query {
            purpose: PURPOSE,
            system: texts::classifier_prompt(self.hint(), &self.meanings),
            message: texts::classifier_message(&self.subject().to_string()),
            max_tokens: 1024,
        }
    }

    fn dilemma(&self) -> Dilemma {
        let option = |meaning: &Meaning| (meaning.kind.to_string(), meaning.text.as_str().into());
        Dilemma {
            purpose: PURPOSE,
            question: texts::classifier_question(self.hint()),
            subject: self.subject(),
            options: self.meanings.iter().map(option).collect(),
        }
    }
}

/// A long prompt keeps both ends: a request often follows a pasted log.
fn without_middle(prompt: &str) -> String {
    const GAP: [char; 3] = ['\n', '…', '\n'];
    let characters: Vec<char> = prompt.chars().collect();
    if characters.len() <= PROMPT_CHARACTERS {
        return prompt.to_owned();
    }
    let half = PROMPT_CHARACTERS / 2;
    let start = &characters[..half];
    let end = &characters[characters.len() - (half - GAP.len())..];
    [start, &GAP, end].concat().into_iter().collect()
}

/// Exactly `{kind, reason}`, perhaps in a code fence.
fn parse(reply: &str) -> Option<Verdict> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Stated {
        kind: Kind,
        reason: String,
    }
    let json = base::text::unfenced(reply);
    // Serde would take an array for the struct, too.
    if !json.starts_with('{') {
        return None;
    }
    let Stated { kind, reason } = serde_json::from_str(json).ok()?;
    let reason: String = plain_line(&reason).chars().take(REASON_CHARACTERS).collect();
    if reason.is_empty() {
        return None;
    }
    Some(Verdict::new(kind, Decider::Model, reason.trim_end()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_an_exact_object_is_a_verdict() {
        let bug = Some(Verdict::new(Kind::Bug, Decider::Model, "a b"));
        assert_eq!(parse("```json\n{\"kind\":\"bug\",\"reason\":\" a\\n\\u202e b\"}\n```\n"), bug);
        for reply in [
            r#"{"kind":"bug"}"#,
            r#"{"kind":"bug","reason":1}"#,
            r#"{"kind":"bug","reason":"\n"}"#,
            r#"{"kind":"bug","reason":"a","extra":1}"#,
            r#"Sure: {"kind":"bug","reason":"a"}"#,
            r#"["bug","a"]"#,
        ] {
            assert_eq!(parse(reply), None, "{reply}");
        }
    }

    proptest! {
        #![proptest_config(base::testing::seeded(256))]

        #[test]
        fn a_reply_without_both_fields_is_no_verdict(reply in r#"(```|json|"kind":|"bug"|[{}",:\[\]é \n])*"#) {
            prop_assert_eq!(parse(&reply), None);
        }

        #[test]
        fn a_reason_is_one_bounded_line(reason in r"x[a é\n\x1b\u{2028}]{0,900}") {
            let reason = parse(&json!({ "kind": "bug", "reason": reason }).to_string()).unwrap().reason;
            let has_break = reason.contains(['\n', '\x1b', '\u{2028}']);
            prop_assert!(reason.chars().count() <= REASON_CHARACTERS && !has_break);
        }
    }
}
