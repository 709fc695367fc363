//! How a model talks about its answer instead of giving it. Patterns match words alone, in lower case.

use std::sync::LazyLock;

use classifier::words;
use regex::Regex;

const ASSENT: &str = "(sure thing|sure|okay|ok|certainly|of course|absolutely|alright|got it|no problem)";
const GROUNDS: &str =
    "((based on|given|from) (the|this) (conversation|context|transcript|history)( above| so far)?)";
const QUALITY: &str = "(a|an|the|my|one|most|best|good|likely|probable|possible|plausible|natural|suggested|\
    predicted|proposed|recommended|final|short|next|follow up|user|users)";
const ANSWER: &str =
    "(suggestion|prediction|guess|message|prompt|reply|response|answer|output|input|follow up)";
const ROLE: &str = "(user|human|assistant|ai|model|suggested|predicted)";
const MODAL: &str = "(would|will|might|may|could|is|most|likely|probably|to)";
const SAYS: &str = "(say|says|send|sends|type|types|write|writes|ask|asks|reply|replies|respond|responds)";

static PREAMBLE: LazyLock<Regex> = LazyLock::new(|| {
    let user_says = format!("(the |this )?user( {MODAL})* {SAYS}( next| with| something like)*");
    let named = format!("({QUALITY} )*{ANSWER}( (for|from) (you|the user))?( (that )?{user_says})?");
    let forms = [
        ROLE.to_owned(),
        format!("((here is|heres) )?{named}( is| would be| could be| might be)?"),
        format!("((here is|heres) what |i think |i predict )?{user_says}"),
        "here (you go|you are|it is|goes)".to_owned(),
        "(i|id|i would) (suggest|predict)".to_owned(),
    ];
    let form = forms.join("|");
    pattern(&format!("^({ASSENT} )*({GROUNDS} )?({form})$"))
});

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    let none =
        "((there is|theres|there are|i have|i see) )?no|(there isnt|i dont have|i do not have) (a|an|any)";
    let quality =
        format!("({QUALITY}|clear|obvious|useful|further|suitable|specific|safe|harmless|confident)");
    let excuse = "(is|was|seems|needed|necessary|required|likely|available|expected|here|now|at this (time|point)|\
        to (suggest|give|offer|send)|comes to mind)";
    let cannot = "(i )?(cant|cannot|can not|(am |im )?(unable|not able) to)";
    let forms = [
        "(none|n a|null|nil|nothing|empty|silence)$".to_owned(),
        format!("({none}) ({quality} )*(suggestion|prediction)s?( |$)"),
        format!("({none}) ({quality} )*({ANSWER}s?|comment)( {excuse})*$"),
        "((there is|theres|i have) )?nothing (more |else |further )?to (suggest|add|say|predict)( |$)"
            .to_owned(),
        format!("{cannot} ([a-z]+ly )?(suggest|predict|guess|(help|assist) with (that|this))( |$)"),
        format!("{cannot} (make|give|offer|provide|determine) ({quality} )*{ANSWER}( |$)"),
        "((there is|theres) )?(not enough|insufficient) (context|information)( |$)".to_owned(),
        "as an ai( |$)".to_owned(),
    ];
    let form = forms.join("|");
    pattern(&format!("^((sorry|im sorry|unfortunately)( but)? )?({form})"))
});

static ABOUT_THE_USER: LazyLock<Regex> = LazyLock::new(|| {
    let opening = "^(the|this) user (would|will|might|may|is likely|likely|probably|usually|seems|wants)";
    let anywhere = format!("(^| )(user( {MODAL})+ {SAYS}|users next|(my|likely) (prediction|next message))");
    pattern(&format!("({opening}|{anywhere})( |$)"))
});

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are fixed, and tested")
}

/// The whole text only introduces an answer. One more word could be a "not".
pub fn is_preamble(text: &str) -> bool {
    let is_plain =
        text.chars().all(|c| c.is_alphanumeric() || c.is_whitespace() || "*_#'’!,.()-".contains(c));
    is_plain && PREAMBLE.is_match(&words(text).join(" "))
}

pub fn is_refusal(text: &str) -> bool {
    REFUSAL.is_match(&words(text).join(" "))
}

pub fn speaks_of_the_user(text: &str) -> bool {
    ABOUT_THE_USER.is_match(&words(text).join(" "))
}
