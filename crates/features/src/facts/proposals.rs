//! What `init` offers in a repository: its branch and its status.

use base::Context;
use base::files::{append_object, is_repository};
use base::setup::{Change, Inventory, JsonAddition, Proposal};
use serde_json::{Value, json};

use super::library::{FILE, Items};
use super::verbs::items_of;

/// With more, `git status` is too slow to run after every write.
const MANY_FILES: usize = 10_000;
const STATUS_BYTES: usize = 1_000;

/// A plain `git status` locks the index, which can make the user's own git command fail.
const STATUS: &str = "git --no-optional-locks status --porcelain --branch";

struct GitFact {
    label: &'static str,
    item: Value,
    /// A command with one of these words tells the same.
    signs: &'static [&'static str],
}

pub fn propose(inventory: &Inventory, context: &Context) -> Vec<Proposal> {
    if !is_repository(&context.workspace.project.root) {
        return Vec::new();
    }
    let existing = Items::load(&mut context.reader());
    let is_large = inventory.files.len() > MANY_FILES || !inventory.unseen.is_empty();
    let mut facts = vec![branch(), status(is_large)];
    facts.retain(|fact| !fact.is_among(&existing));
    if facts.is_empty() || has_own_status(&existing) {
        return Vec::new();
    }
    let labels: Vec<_> = facts.iter().map(|fact| fact.label).collect();
    // The status begins with the branch, and a second command would slow each refresh.
    if !is_large && labels.contains(&"status") {
        facts.retain(|fact| fact.label != "branch");
    }
    let addition = JsonAddition {
        load: |reader| drop(Items::load(reader)),
        add: Box::new(move |root, path| {
            let items = items_of(root, path)?;
            facts.iter().for_each(|fact| append_object(&items, fact.item.clone()));
            Ok(())
        }),
    };
    vec![Proposal {
        name: "git-facts".to_owned(),
        summary: format!("Run git to show the model the {}", labels.join(" and ")),
        file: FILE.to_owned(),
        change: Change::AddToJson(addition),
    }]
}

/// That one names the branch too.
fn has_own_status(existing: &Items) -> bool {
    existing.items.iter().flat_map(|item| item.template.commands()).any(|command| command == STATUS)
}

fn branch() -> GitFact {
    let content = "{{exec:git branch --show-current}}";
    GitFact {
        label: "branch",
        item: json!({ "id": "git_branch", "channel": "trailing", "content": content, "refresh": "write" }),
        signs: &["--show-current", "--abbrev-ref", "symbolic-ref"],
    }
}

fn status(is_large: bool) -> GitFact {
    let item = json!({
        "id": "git_status",
        "channel": "trailing",
        "content": format!("{{{{exec:{STATUS}}}}}"),
        "maxBytes": STATUS_BYTES,
        "refresh": if is_large { "prompt" } else { "write" },
    });
    GitFact { label: "status", item, signs: &["status"] }
}

impl GitFact {
    fn is_among(&self, existing: &Items) -> bool {
        let tells_the_same = |command: &str| {
            let has = |wanted: &str| command.split_whitespace().any(|word| word == wanted);
            has("git") && self.signs.iter().any(|sign| has(sign))
        };
        let mut items = existing.items.iter();
        items.any(|item| self.item["id"] == item.spec.id || item.template.commands().any(tells_the_same))
    }
}
