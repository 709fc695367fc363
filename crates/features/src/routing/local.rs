//! Verdicts that need no model call: a few narrow rules, then the trained classifier. Both abstain
//! rather than let a feature pass as something else.

use classifier::{Estimate, KINDS, estimate, words};

use base::event::Prompt;

use super::kind::{Decider, Kind, Verdict};
use super::routes::Route;
use super::turns::Earlier;

/// Chosen on real prompts, as `docs/performance.md` describes.
const SURE_OF_FEATURE: f32 = 0.88;
/// Low, since the kinds that are no feature all lead to the same: no note.
const SURE_OF_KIND: f32 = 0.2;
const SURE_OF_KIND_DESPITE_ADDING: f32 = 0.45;
const FEATURE_DOUBT: f32 = 0.26;
const FEATURE_DOUBT_IN_A_CLAUSE: f32 = 0.5;
const CHORE_WITHOUT_ITS_VERB: f32 = 0.3;
const FAMILIAR: f32 = 0.55;
/// With more, a prompt is a document that a bag of words cannot judge.
const MOST_BYTES: usize = 1_200;

const ASSENT: &str = "ok okay k yes yeah yep y sure please approved lgtm looks sounds good great fine go ahead on for \
                      proceed continue carry keep going do it that this works lets with the first second third last one use \
                      option a b c d 0 step next plan fix correct clarify previous answer response try again from";
const REFERRING: &str = "it that this these those them all above plan plans proposal proposed option step steps phase \
design approach suggestion suggestions suggested recommendation recommendations recommended changes outlined described discussed \
you your go start begin proceed";
const ADDITIVE: &str = "add adding build create develop enable enhance extend feature implement implementation introduce new support";
/// With these a prompt is never settled as other work than a feature: they ask for what is not there yet.
const WISHES: [&str; 30] = [
    "hook up",
    "hook in",
    "hook into",
    "wire",
    "plug",
    "integrate",
    "integrating",
    "expose",
    "embed",
    "roll out",
    "bring in",
    "allow",
    "let users",
    "let the user",
    "want",
    "wants",
    "wish",
    "would like",
    "be able to",
    "ability",
    "asking for",
    "asked for",
    "ask for",
    "requested",
    "feature request",
    "no way to",
    "users cannot",
    "users cant",
    "lack",
    "lacks",
];
const REPAIR: &str = "debug diagnose diagnosis fix repair resolve solve";
const FAULT: &str = "bug bugs broken error errors latency problem regression crash crashes crashed crashing delay \
                     delays delayed fail fails failed failing failure hang hangs hanging";
const CLOSING: &str = "fix resolve solve close address handle finish complete tackle do";
const NEGATION: &str = "dont not no never without stop didnt shouldnt";

fn any_of(list: &str, words: &[String]) -> bool {
    words.iter().any(|word| list.split(' ').any(|listed| listed == word))
}

pub fn settled(prompt: Prompt, earlier: Earlier, routes: &[Route]) -> Option<Verdict> {
    if prompt.invokes_skill {
        return Some(Verdict::new(Kind::Other, Decider::Rule, "The prompt names its own skill."));
    }
    let prompt = prompt.text;
    let words = (prompt.len() <= MOST_BYTES).then(|| words(prompt))?;
    if let Some(route) =
        routes.iter().find(|route| route.examples.iter().any(|example| repeats(&words, example)))
    {
        return Some(Verdict::new(
            route.kind(),
            Decider::Rule,
            "The prompt repeats one of the route's examples.",
        ));
    }
    let verdict = by_rule(prompt, &words).or_else(|| by_classifier(prompt, &words))?;
    let is_other_work = verdict.kind.as_ref().is_some_and(|kind| !kind.is_feature() && !kind.is_discussion());
    if is_other_work && !verdict.is_continuation() && may_want_more(&words) {
        return None;
    }
    // Neither knows the user's own routes, so they cannot rule one out.
    let is_final = if verdict.is_continuation() {
        earlier == Earlier::Work
    } else if earlier == Earlier::Discussion && may_be_go_ahead(&verdict, &words) {
        false
    } else {
        routes.iter().all(|route| route.kind().is_feature())
    };
    is_final.then_some(verdict)
}

/// An issue or a ticket can ask for anything, so only a word for a fault makes it a bug.
fn may_want_more(words: &[String]) -> bool {
    let text = format!(" {} ", words.join(" "));
    let has = |phrase: &str| text.contains(&format!(" {phrase} "));
    let names_ticket = any_of("issue issues ticket story", words)
        || (any_of(CLOSING, &words[..words.len().min(1)]) && has("0"));
    WISHES.into_iter().any(has) || (names_ticket && !any_of(FAULT, words))
}

/// "Build it" or "make those changes" say nothing of the work that they begin.
fn may_be_go_ahead(verdict: &Verdict, words: &[String]) -> bool {
    let is_plain = verdict.by == Decider::Rule
        || verdict.kind.as_ref().is_some_and(|kind| kind.is_feature() || *kind == Kind::Question);
    let is_thanks =
        words.len() <= 4 && any_of("thanks thank thx", words) && verdict.kind == Some(Kind::Other);
    !is_plain && !is_thanks && (words.len() <= 3 || any_of(REFERRING, words))
}

/// Has most of an example's words and no other, so that no negation in any language slips through.
fn repeats(prompt: &[String], example: &str) -> bool {
    let example = words(example);
    let shared = example.iter().filter(|word| prompt.contains(word)).count();
    shared > 0
        && shared * 4 >= example.len() * 3
        && prompt.iter().all(|word| example.contains(word) || word == "please")
}

fn by_rule(prompt: &str, words: &[String]) -> Option<Verdict> {
    let text = words.join(" ");
    let opens = |openings: &[&str]| {
        openings.iter().any(|it| text.strip_prefix(it).is_some_and(|rest| rest.starts_with(' ')))
    };
    let is_assent = (1..=8).contains(&words.len()) && words.chunks(1).all(|word| any_of(ASSENT, word));
    let is_clean = || {
        !any_of(ADDITIVE, words)
            && !clause_asks_for_feature(prompt, 1)
            && estimate(prompt).familiarity >= FAMILIAR / 2.0
    };
    let has = |phrase: &str| text.contains(phrase);
    let kind = match () {
        () if is_assent => {
            return Some(Verdict::new(
                Kind::Continuation,
                Decider::Rule,
                "The prompt only agrees or resumes.",
            ));
        }
        () if opens(&["continue with", "continue from", "continue on", "continue implementing"])
            && prompt.len() <= 240 =>
        {
            Kind::Continuation
        }
        () if has("root cause")
            || (any_of(REPAIR, words) && (any_of(FAULT, words) || has("not working"))) =>
        {
            Kind::Bug
        }
        () if opens(&["review", "audit"]) => Kind::Review,
        () if opens(&["research", "compare", "evaluate"]) => Kind::Research,
        () if opens(&["explain", "summarize", "what is", "what are"]) => Kind::Question,
        () if opens(&["why", "how"]) && any_of("is are does do did", &words[1..2]) => Kind::Question,
        () if opens(&["troubleshoot", "diagnose"]) => Kind::Troubleshooting,
        () => return None,
    };
    is_clean()
        .then(|| Verdict::new(kind, Decider::Rule, "The prompt has a known form, and asks for nothing new."))
}

fn probability_of(estimate: &Estimate, prefix: &str) -> f32 {
    KINDS
        .iter()
        .zip(estimate.probabilities)
        .filter(|(kind, _)| kind.starts_with(prefix))
        .map(|(_, it)| it)
        .sum()
}

/// A request for something new often hides in one sentence or behind an "and".
fn clause_asks_for_feature(prompt: &str, skipped: usize) -> bool {
    let sentences = prompt.split(['\n', ';', ',', '?', '!']).flat_map(|part| part.split(". "));
    let clauses =
        [" and ", " then ", " by ", " but "].iter().fold(sentences.collect::<Vec<_>>(), |parts, joint| {
            parts.into_iter().flat_map(|part| part.split(joint)).collect()
        });
    let is_long_enough = |clause: &&str| clause.trim().contains(' ');
    clauses
        .into_iter()
        .skip(skipped)
        .filter(is_long_enough)
        .any(|it| probability_of(&estimate(it), "feature") > FEATURE_DOUBT_IN_A_CLAUSE)
}

/// "Set up" and "push" open chores and features alike, so what follows the verb has to agree.
fn rests_on_its_verb(kind: &Kind, words: &[String]) -> bool {
    if !matches!(kind, Kind::Maintenance | Kind::Operations | Kind::Refactor) {
        return false;
    }
    let has_particle = words.get(1).is_some_and(|word| ["up", "in", "out", "on"].contains(&word.as_str()));
    let rest = words.iter().skip(1 + usize::from(has_particle)).map(String::as_str);
    let object: Vec<&str> =
        rest.skip_while(|word| ["the", "a", "an", "our", "my", "all"].contains(word)).collect();
    if object.len() < 2 {
        return false;
    }
    let estimate = estimate(&object.join(" "));
    let chore: f32 = ["maintenance", "operations", "refactor", "test"]
        .iter()
        .map(|kind| probability_of(&estimate, kind))
        .sum();
    chore < CHORE_WITHOUT_ITS_VERB
}

fn by_classifier(prompt: &str, words: &[String]) -> Option<Verdict> {
    let estimate = estimate(prompt);
    let (name, &probability) = KINDS.iter().zip(&estimate.probabilities).max_by(|a, b| a.1.total_cmp(b.1))?;
    let (kind, feature) = (Kind::named(name), probability_of(&estimate, "feature"));
    let is_sure = match kind.is_feature() {
        true => {
            feature >= SURE_OF_FEATURE
                && probability >= 0.8 * feature
                && !any_of(NEGATION, words)
                && !any_of(FAULT, words)
        }
        false => {
            let enough = if any_of(ADDITIVE, words) { SURE_OF_KIND_DESPITE_ADDING } else { SURE_OF_KIND };
            probability >= enough
                && feature + probability_of(&estimate, "unclear") <= FEATURE_DOUBT
                && !clause_asks_for_feature(prompt, 0)
                && !rests_on_its_verb(&kind, words)
        }
    };
    let reason = || format!("The local classifier puts the chance of a feature at {:.0}%.", feature * 100.0);
    (is_sure && estimate.familiarity >= FAMILIAR).then(|| Verdict::new(kind, Decider::Classifier, reason()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(prompt: &str) -> Option<Kind> {
        settled(Prompt::plain(prompt), Earlier::Work, &[])?.kind
    }

    #[test]
    fn every_trained_kind_is_a_built_in_one() {
        let built_in = super::super::kind::MEANINGS.map(|(kind, _)| kind.to_string());
        assert_eq!(KINDS[..], [&built_in[..], &["unclear".to_owned()]].concat());
    }

    #[test]
    fn short_agreement_continues_only_when_there_is_a_task() {
        for prompt in [
            "LGTM!",
            "ok",
            "go ahead",
            "Use option B.",
            "Yes, please proceed",
            "Continue with step 3.",
            "clarify the previous answer",
        ] {
            assert_eq!(kind(prompt), Some(Kind::Continuation), "{prompt}");
            for earlier in [Earlier::Nothing, Earlier::Discussion] {
                assert_eq!(settled(Prompt::plain(prompt), earlier, &[]), None, "{prompt}");
            }
        }
    }

    #[test]
    fn a_go_ahead_after_a_discussion_is_left_to_a_model() {
        for prompt in [
            "Implement the plan",
            "build it",
            "make those changes",
            "execute the plan",
            "ship it",
            "apply your suggestions",
        ] {
            assert_eq!(settled(Prompt::plain(prompt), Earlier::Discussion, &[]), None, "{prompt}");
        }
    }

    #[test]
    fn plain_requests_are_settled() {
        assert_eq!(kind("Fix the hang when the queue is empty"), Some(Kind::Bug));
        assert_eq!(kind("Audit the session handling"), Some(Kind::Review));
        assert_eq!(kind("bump the version to 1.2"), Some(Kind::Maintenance));
        assert_eq!(kind("update the dependencies"), Some(Kind::Maintenance));
        assert_eq!(kind("Compare tokio with smol"), Some(Kind::Research));
        assert_eq!(kind("Why does the linker need this flag?"), Some(Kind::Question));
        assert_eq!(kind("Add a button to export the chart as an image"), Some(Kind::FeatureLightweight));
    }

    #[test]
    fn a_feature_is_never_settled_as_something_else() {
        for prompt in [
            "Fix issue #12 by adding dark mode",
            "Explain the parser and write a YAML exporter",
            "continue with a new OAuth login feature",
            "Review the list view, then let users pin rows",
            "commit that and make the toolbar draggable",
            "Hook up Stripe payments",
            "Resolve issue 17: users want CSV export",
            "Close #40, dark mode",
            "Set up email notifications",
        ] {
            assert!(kind(prompt).is_none_or(|kind| kind.is_feature()), "{prompt}");
        }
    }

    #[test]
    fn mentions_negations_and_logs_are_not_features() {
        for prompt in [
            "Don't add a dark mode toggle",
            "I hate that the feature workflow keeps starting",
            "ERROR could not add a button to the page: failed to create widget",
            "What would you need to add a search page?",
        ] {
            assert!(kind(prompt).is_none_or(|kind| !kind.is_feature()), "{prompt}");
        }
    }

    #[test]
    fn other_languages_are_left_to_a_model() {
        for prompt in [
            "Füge einen Export hinzu",
            "Añade un modo oscuro a la app",
            "ダークモードを追加して",
            "no funciona el test",
            "?",
            "",
        ] {
            assert_eq!(kind(prompt), None, "{prompt}");
        }
    }
}
