use classifier::KINDS;

use super::*;

fn kind(prompt: &str) -> Option<Kind> {
    settled(Prompt::plain(prompt), Earlier::OtherWork, &[])?.kind
}

#[test]
fn every_trained_kind_is_a_built_in_one() {
    let built_in = crate::routing::texts::built_in_meanings().map(|meaning| meaning.kind.to_string());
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
fn a_title_that_begins_like_a_chore_is_not_taken_for_one() {
    for title in ["Commit history viewer", "Release notes generator", "Deploy status badge"] {
        assert!(kind(title).is_none_or(|kind| kind.is_feature()), "{title}");
    }
    assert_eq!(kind("commit staged changes"), Some(Kind::Operations));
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

#[test]
fn a_prompt_that_stands_by_itself_is_settled_after_anything() {
    for (prompt, expected) in [
        ("Fix the crash when the list is empty", Kind::Bug),
        ("Why does the linker need this flag?", Kind::Question),
        ("commit and push", Kind::Operations),
        ("run the tests", Kind::Test),
        ("fix the failing test", Kind::Test),
        ("install the dependencies", Kind::Maintenance),
        ("format the code", Kind::Maintenance),
        ("update the README", Kind::Documentation),
        ("thanks", Kind::Other),
    ] {
        for earlier in [Earlier::Discussion, Earlier::Task, Earlier::InterruptedTask, Earlier::Detour] {
            let kind = settled(Prompt::plain(prompt), earlier, &[]).and_then(|verdict| verdict.kind);
            assert_eq!(kind.as_ref(), Some(&expected), "{prompt} after {earlier:?}");
        }
    }
}

#[test]
fn messy_prompts_are_settled() {
    let traceback = "Traceback (most recent call last):\n  File \"/srv/job.py\", line 3, in <module>\n    \
                     make(total)\nZeroDivisionError: division by zero";
    for (prompt, expected) in [
        (traceback, Kind::Bug),
        ("ugh, I pressed the export button and it crashed again. can you fix it", Kind::Bug),
        ("Looks great! can you commit and push it to github", Kind::Operations),
        ("hm, where does @src/store.ts keep the token?", Kind::Question),
        ("i want to know why the cache is needed", Kind::Question),
        ("write a short README explaining the setup", Kind::Documentation),
        ("no, you edited the wrong one, undo that", Kind::Continuation),
    ] {
        assert_eq!(kind(prompt), Some(expected), "{prompt}");
    }
}

#[test]
fn a_feature_in_disguise_is_not_settled_as_other_work() {
    for prompt in include_str!("disguised_features.txt").lines().filter(|line| !line.starts_with('#')) {
        assert!(kind(prompt).is_none_or(|kind| kind.is_feature()), "{prompt}");
    }
}

fn kind_beside(route: &Route, prompt: &str) -> Option<Kind> {
    settled(Prompt::plain(prompt), Earlier::OtherWork, std::slice::from_ref(route))?.kind
}

fn route(skill: &str, description: &str, examples: &[&str]) -> Route {
    let examples = examples.iter().map(ToString::to_string).collect();
    Route { skill: skill.into(), description: description.into(), examples, requires: Vec::new() }
}

#[test]
fn plain_prompts_are_settled_beside_a_route_of_the_users() {
    let release = route("release", "Publishing a new version", &["Cut a release"]);
    for (prompt, expected) in [
        ("thanks", Kind::Other),
        ("push it", Kind::Operations),
        ("commit this", Kind::Operations),
        ("run the tests", Kind::Test),
        ("format the code", Kind::Maintenance),
        ("What does this function do?", Kind::Question),
        ("try again", Kind::Continuation),
    ] {
        assert_eq!(kind_beside(&release, prompt), Some(expected), "{prompt}");
    }
}

#[test]
fn a_prompt_that_a_route_could_claim_is_left_to_a_model() {
    let release = route("release", "Publishing a new version", &["Cut a release"]);
    let git = route("git-flow", "Committing work", &[]);
    let security = route("security-review", "", &[]);
    let tutor = route("tutor", "Explaining code to a beginner", &[]);
    let billing = route("billing", "Anything about invoices", &[]);
    let support = route("support", "Help for the team", &["Why was this customer charged?"]);
    let foreign = route("ablauf", "Änderungen einchecken und hochladen", &[]);
    for (route, prompt) in [
        (&release, "push the release tag"),
        (&release, "how do we publish?"),
        (&release, "is it tagged?"),
        (&release, "deploy it"),
        (&release, "bump the version"),
        (&release, "run scripts/release.sh"),
        (&release, "continue with the release"),
        (&release, "Fix the crash when the list is empty"),
        (&release, "Add a button to export the chart as an image"),
        (&git, "push it"),
        (&security, "is this vulnerable?"),
        (&tutor, "What does this function do?"),
        (&billing, "where is the invoice stored?"),
        (&support, "What does this function do?"),
        (&foreign, "push it"),
    ] {
        assert_eq!(kind_beside(route, prompt), None, "{prompt} beside {}", route.skill);
    }
}
