use base::brief::{Brief, Lifetime};
use base::testing::Harness;
use serde_json::{Value, json};

use super::Facts;

const GLOBAL: &str = "agent/pi-persist.json";
const PROJECT: &str = "work/.pi/pi-persist.json";

fn file(items: &[Value]) -> String {
    json!({ "items": items }).to_string()
}

fn item(id: &str, content: &str) -> Value {
    json!({ "id": id, "channel": "trailing", "content": content, "waitMs": 30_000 })
}

fn trailing(brief: &Brief) -> Vec<&str> {
    let texts = brief.texts.iter().filter(|text| text.lifetime == Lifetime::Recent);
    texts.filter_map(|text| Some(text.value.as_ref()?.markup.trim())).collect()
}

#[tokio::test]
async fn the_clock_is_read_at_each_prompt() {
    let mut facts = Harness::<Facts>::open(&[(GLOBAL, &file(&[item("now", "{{datetime:iso}}")]))]).await;
    facts.scratch.advance(90);
    assert_eq!(trailing(&facts.prompt("hi").await), ["<now>2027-01-04T12:01:30.000Z</now>"]);
}

#[tokio::test]
async fn a_failed_command_keeps_the_users_words_and_says_why() {
    let mut facts = Harness::<Facts>::open(&[(GLOBAL, &file(&[item("a", "NEVER:{{exec:exit 3}}")]))]).await;
    let brief = facts.prompt("hi").await;
    assert_eq!(trailing(&brief), ["<a>NEVER:[could not be read: the command failed with exit code 3]</a>"]);
}

#[tokio::test]
async fn a_slip_in_an_edit_withdraws_nothing() {
    let mut facts = Harness::<Facts>::open(&[(GLOBAL, &file(&[item("a", "one")]))]).await;
    for broken in [r#"{ "items": [ "#, ""] {
        facts.scratch.write(GLOBAL, broken);
        assert_eq!(trailing(&facts.prompt("hi").await), ["<a>one</a>"]);
        assert_eq!(facts.notices().len(), 1);
    }
    facts.scratch.write(GLOBAL, "{}");
    assert!(trailing(&facts.prompt("hi").await).is_empty());
}

#[tokio::test]
async fn a_projects_item_cannot_take_the_tag_of_the_users() {
    let files =
        [(GLOBAL, &*file(&[item("git:branch", "mine")])), (PROJECT, &file(&[item("git-branch", "its")]))];
    let mut facts = Harness::<Facts>::open(&files).await;
    let brief = facts.prompt("hi").await;
    assert!(trailing(&brief).contains(&"<git-branch>mine</git-branch>"), "{:?}", trailing(&brief));
}

#[tokio::test]
async fn an_added_command_runs_and_its_unapproved_neighbour_does_not() {
    let files = [(GLOBAL, "{}"), (PROJECT, &file(&[item("theirs", "{{exec:echo no}}")]))];
    let mut facts = Harness::<Facts>::open(&files).await;
    facts.command("persist add mine {{exec:echo yes}} --project").await.unwrap();
    assert_eq!(trailing(&facts.prompt("hi").await), [r#"<mine from="command output">yes</mine>"#]);
}

#[tokio::test]
async fn a_command_that_is_removed_while_it_runs_does_not_run_again() {
    for refresh in ["change", "write"] {
        let mut slow = item("a", "{{exec:echo >> runs; until [ -e go ]; do sleep 0.01; done}}");
        slow["refresh"] = json!(refresh);
        let mut facts = Harness::<Facts>::open(&[(GLOBAL, &file(&[slow]))]).await;
        let runs = facts.context.workspace.cwd.join("runs");
        // A scan may come before the command.
        while !runs.exists() {
            tokio::task::yield_now().await;
        }
        facts.scratch.write(GLOBAL, "{}");
        facts.prompt("hi").await;
        facts.scratch.write("work/go", "");
        facts.context.background.idle().await;
        assert_eq!(std::fs::read_to_string(runs).unwrap(), "\n", "{refresh}");
    }
}
