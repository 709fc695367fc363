//! `list` and `preview`. Texts are escaped so that the original can be read back.

use std::fmt;
use std::path::PathBuf;

use base::brief::Exchange;
use base::error::Result;
use base::files::Reader;
use base::files::Workspace;
use base::text::reversible;
use serde::{Serialize, Serializer};

use crate::prefill::catalog::{Catalog, SkippedFolder};
use crate::prefill::folder::{ExampleFolder, combined_bytes, root};
use crate::prefill::legacy::LegacyCode;
use crate::prefill::precedence::ChosenExample;

#[derive(Serialize)]
struct ShownLabels {
    id: String,
    name: String,
    description: String,
}

impl ShownLabels {
    fn of(example: &ExampleFolder) -> Self {
        let labels = &example.labels;
        Self {
            id: labels.id.clone(),
            name: reversible(&labels.name),
            description: reversible(&labels.description),
        }
    }
}

impl fmt::Display for ShownLabels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.id, self.name)?;
        if !self.description.is_empty() {
            write!(f, " — {}", self.description)?;
        }
        Ok(())
    }
}

/// A line for each, or in JSON its code.
pub struct SkippedFolders(pub Vec<SkippedFolder>);

impl Serialize for SkippedFolders {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|it| LegacyCode::of_skipped_folder(&it.problem, it.ordinal)))
    }
}

impl fmt::Display for SkippedFolders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for folder in &self.0 {
            writeln!(f, "Skipped {}", folder.problem)?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "list")]
pub struct ExampleList {
    #[serde(rename = "profiles")]
    examples: Vec<ShownLabels>,
    #[serde(rename = "invalidCandidates")]
    skipped: SkippedFolders,
    #[serde(skip)]
    root: PathBuf,
}

pub fn list(workspace: &Workspace) -> Result<ExampleList> {
    let catalog = Catalog::load(&mut Reader::new(workspace))?;
    let examples = catalog.examples.iter().map(ShownLabels::of).collect();
    Ok(ExampleList { examples, skipped: SkippedFolders(catalog.skipped), root: root(workspace) })
}

impl fmt::Display for ExampleList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.examples.is_empty() {
            writeln!(
                f,
                "There are no examples in {}. The menu of /brief examples creates one.",
                self.root.display()
            )?;
        }
        for example in &self.examples {
            writeln!(f, "{example}")?;
        }
        write!(f, "{}", self.skipped)
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "preview", rename_all = "camelCase")]
pub struct ExamplePreview {
    #[serde(rename = "profile")]
    example: ShownExample,
    combined_bytes: usize,
    #[serde(skip)]
    transcript: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ShownExample {
    #[serde(flatten)]
    labels: ShownLabels,
    #[serde(flatten)]
    first_exchange: Option<ShownExchange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    later_exchanges: Vec<ShownExchange>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ShownExchange {
    user_text: String,
    assistant_text: String,
}

pub fn preview(workspace: &Workspace, id: &str) -> Result<ExamplePreview> {
    let folder = ChosenExample::by_user(&mut Reader::new(workspace), id)?.folder;
    let exchanges = folder.exchanges();
    let mut shown = exchanges.iter().map(|exchange| ShownExchange {
        user_text: reversible(&exchange.user),
        assistant_text: reversible(&exchange.assistant),
    });
    let example = ShownExample {
        labels: ShownLabels::of(&folder),
        first_exchange: shown.next(),
        later_exchanges: shown.collect(),
    };
    Ok(ExamplePreview {
        example,
        combined_bytes: combined_bytes(&exchanges),
        transcript: transcript(&exchanges),
    })
}

impl fmt::Display for ExamplePreview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} bytes)\n{}", self.example.labels, self.combined_bytes, self.transcript)
    }
}

pub fn transcript(exchanges: &[Exchange]) -> String {
    let mut lines = Vec::new();
    for exchange in exchanges {
        lines.push(format!("User: {}", exchange.user.trim_end()));
        lines.push(format!("Assistant: {}", exchange.assistant.trim_end()));
    }
    reversible(&lines.join("\n"))
}
