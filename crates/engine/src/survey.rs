//! Reads every file of every feature, whether or not it is on.

use base::Context;
use base::error::Problem;
use base::feature::Declaration;
use base::files::{Findings, Reader, strays};
use base::settings::{self, Settings};

/// Their problems, and what needs approval.
pub fn findings(declarations: &[Declaration], context: &Context) -> Findings {
    let mut reader = Reader::surveying(&context.workspace);
    let settings = Settings::load(&mut reader, &context.settings_keys);
    for declaration in declarations {
        (declaration.survey)(&mut reader, &settings);
    }
    reader.finish()
}

pub async fn check(declarations: &[Declaration], context: &Context) -> Vec<Problem> {
    let findings = findings(declarations, context);
    let mut checked = strays::misnamed(&context.workspace, settings::FILE);
    for declaration in declarations {
        checked.extend((declaration.check)(context).await);
    }
    let (warnings, errors): (Vec<_>, Vec<_>) = checked.into_iter().partition(|problem| problem.is_warning);

    let mut problems = findings.problems.clone();
    problems.extend(errors);
    problems.extend(findings.refusals().map(|problem| problem.coded("untrusted").warning()));
    let reminders = findings.reminders(context.allow_with());
    problems.extend(reminders.into_iter().map(|problem| problem.coded("unapproved").warning()));
    problems.extend(warnings);
    Problem::distinct(problems)
}
