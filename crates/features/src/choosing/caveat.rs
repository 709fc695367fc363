use base::ports::Level;
use base::report::Report;

/// A change is made even while its feature is held back, but the user must not take it for one in effect.
pub fn with_caveat(mut report: Report, obstacle: Option<&str>) -> Report {
    if let Some(obstacle) = obstacle {
        report.text += &format!("\nThis has no effect while {obstacle}.");
        report.level = report.level.max(Level::Warning);
    }
    report
}
