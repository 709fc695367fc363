use base::action::{Action, Content};
use base::brief::{Brief, Key, Lifetime};
use base::event::Event;
use base::testing::Harness;

use super::Rules;

/// Keeps the notes that a conversation would hold.
struct Session {
    rules: Harness<Rules>,
    notes: Vec<Key>,
}

impl Session {
    async fn open(files: &[(&str, &str)]) -> Self {
        Self { rules: Harness::open(files).await, notes: Vec::new() }
    }

    async fn holds(&self, line: &str) -> bool {
        let mut action = Action::new("bash");
        action.is_read_only = action.runs(line, &self.rules.context.workspace);
        // As the gate does.
        self.rules.act(&action).await.notes.iter().any(|note| !self.notes.contains(&note.text.key))
    }

    /// Gives all that the next request holds.
    async fn write(&mut self, path: &str) -> String {
        let mut action = Action::new("write");
        action.writes(path, &Content::Unknown, &self.rules.context.workspace);
        self.rules.act(&action).await;
        let brief = self.rules.brief(&self.notes).await;
        let notes = brief.texts.iter().filter(|text| text.lifetime == Lifetime::Note);
        self.notes = notes.map(|text| text.key.clone()).collect();
        markup(&brief)
    }
}

fn markup(brief: &Brief) -> String {
    brief.texts.iter().filter_map(|text| Some(text.value.as_ref()?.markup.clone() + "\n")).collect()
}

/// The words in capitals.
fn marks(markup: &str) -> String {
    let words = markup
        .split_whitespace()
        .filter(|word| word.len() > 1 && word.chars().all(|c| c.is_ascii_uppercase()));
    words.collect::<Vec<_>>().join(" ")
}

fn rule(header: &str, body: &str) -> String {
    format!("---\n{header}\n---\n{body}\n")
}

const IMPORT: (&str, &str) = ("work/.pi/pi-brief.json", r#"{ "rules": { "import": true } }"#);

#[tokio::test]
async fn commands_match_by_program_and_arguments() {
    for (pattern, matching, others) in [
        (
            "git push --force",
            &["git push origin main --force", "git -C . push -uf", "F=--force; sudo /usr/bin/git push $F"][..],
            &["git push --force-with-lease", "git commit -m 'git push --force'", "grep 'git push --force' a"]
                [..],
        ),
        (
            "git push",
            &["cd a && git -c a=b push"],
            &["git stash push", "git --no-pager stash push", "echo git push"],
        ),
        ("git\u{a0}push", &["git push"], &["git pull"]),
        ("git add .", &["git add -v ./", "git add a ."], &["git add .gitignore"]),
        (
            "rm -rf",
            &["rm -r -f a", "rm a -fR", "find . | xargs rm --recursive --force"],
            &["rm -r a", "rm -- -rf", "pnpm rm -rf"],
        ),
        ("npm test -- -u", &["npm run test -- -u"], &["npm test -u"]),
        ("git commit -n", &["git commit -anm x", "git commit --no-verify"], &["git commit -mnote"]),
        ("find -delete", &["find . -delete"], &["find . -type d -depth -ls"]),
        ("cat .env", &["cat a ./config/.env"], &["cat .env.example"]),
        ("terraform * destroy", &["terraform -chdir=a destroy"], &["terraform plan"]),
        ("npm run test*", &["npm --prefix web run test:unit"], &["npm run build test"]),
        ("git push*--force", &["git push a --force b"], &["git push --force-with-lease"]),
        ("pip install", &["uv run python3.12 -m pip install a", "pip3 install a"], &["pip uninstall a"]),
        (
            "prisma migrate --env=prod",
            &["npx prisma@6 migrate dev --env prod"],
            &["prisma migrate --env=dev"],
        ),
        ("/drop table/i", &["psql <<EOF\nDROP TABLE a\nEOF"], &["psql -c 'drop view a'"]),
        ("^make clean$", &["cd a; sudo 'make' clean"], &["make clean all"]),
    ] {
        let session =
            Session::open(&[("agent/rules/r.md", &rule(&format!("commands: {pattern}"), "x"))]).await;
        for line in matching {
            assert!(session.holds(line).await, "{pattern} should match {line}");
        }
        for line in others {
            assert!(!session.holds(line).await, "{pattern} should not match {line}");
        }
    }
}

#[tokio::test]
async fn a_pattern_that_names_no_program_is_reported() {
    let text = rule("commands: [DROP TABLE, --force, .env, echo > a, Rscript a, ./x.sh]", "x");
    let notices = Session::open(&[("agent/rules/r.md", &text)]).await.rules.notices().join("\n");
    assert_eq!(notices.matches("no command matches it").count(), 4, "{notices}");
    assert!(notices.contains("write /--force/"), "{notices}");
}

#[tokio::test]
async fn each_format_has_its_own_meaning() {
    const ALWAYS: [bool; 2] = [true, true];
    const FOR_TS: [bool; 2] = [false, true];
    const UNSENT: [bool; 2] = [false, false];
    for (file, header, expected) in [
        (".claude/rules/a.md", "description: a\nalwaysApply: false\ncommands: [", ALWAYS),
        (".claude/rules/a.md", "paths: []", ALWAYS),
        (".claude/rules/a.md", "paths: '**'", ALWAYS),
        (".claude/rules/a.md", "paths:\n  - lib/**\n  - !*.md\nalwaysApply: true", FOR_TS),
        (".claude/rules/a.md", "globs: *.ts\nstray words", FOR_TS),
        (".cursor/rules/a.md", "globs: *.ts\nalwaysApply: true", ALWAYS),
        (".cursor/rules/a.mdc", "globs: lib/**", UNSENT),
        (".cursor/rules/a.mdc", "description: a\nglobs:\nalwaysApply:", UNSENT),
        (".github/instructions/a.instructions.md", "applyTo: '*.js, **/*.ts'", FOR_TS),
        (".github/instructions/a.instructions.md", "excludeAgent: x", UNSENT),
        (".windsurf/rules/a.md", "trigger: always_on\nglobs: *.js", ALWAYS),
        (".windsurf/rules/a.md", "trigger: manual\nglobs: *.ts", UNSENT),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: *.ts", FOR_TS),
        (".clinerules/a.md", "description: a\nauthor: b", ALWAYS),
        (".roo/rules/a", "", ALWAYS),
        (".clinerules/workflows/a.md", "", UNSENT),
        (".kiro/steering/a.md", "inclusion: fileMatch\nfileMatchPattern: ['*.ts']", FOR_TS),
        (".kiro/steering/a.md", "", ALWAYS),
        (".omp/rules/a.md", "globs: ['*.ts']", FOR_TS),
        (".windsurfrules", "trigger: manual", ALWAYS),
    ] {
        let mut session = Session::open(&[IMPORT, (&format!("work/{file}"), &rule(header, "TEXT"))]).await;
        let sent = [session.write("lib.md").await, session.write("src/lib/a.ts").await]
            .map(|it| it.contains("TEXT"));
        assert_eq!(sent, expected, "{file}: {header}");
    }
}

#[tokio::test]
async fn equal_texts_are_sent_once() {
    let mut session = Session::open(&[
        IMPORT,
        ("work/AGENTS.md", "LOADED by Pi"),
        ("work/.github/copilot-instructions.md", "@../AGENTS.md"),
        ("work/.claude/rules/a.md", &rule("paths: '*.ts'", "COPY")),
        ("work/.cursor/rules/a.mdc", &rule("globs: *.ts", "COPY\r")),
        ("work/a/AGENTS.md", "TWIN"),
        ("work/b/AGENTS.md", "TWIN"),
    ])
    .await;
    session.write("a/x.ts").await;
    let sent = session.write("b/x.ts").await;
    assert_eq!(marks(&sent), "COPY TWIN");
    assert_eq!(sent.matches("applies here too").count(), 1, "{sent}");
}

#[tokio::test]
async fn imports_come_with_their_rule_and_a_private_one_needs_approval() {
    let body = "OWN see @../../notes/a.md, not `@../../notes/c.md`\n@notes/private.md\n@pytest.mark.unit";
    let mut session = Session::open(&[
        ("work/.pi/rules/a.md", &rule("paths: '*.rb'", body)),
        ("work/notes/a.md", "FIRST\n@b.md"),
        ("work/notes/b.md", "SECOND\n@a.md"),
        ("work/notes/c.md", "QUOTED"),
        ("work/notes/private.md", "PRIVATE"),
        ("work/.gitignore", "private.md"),
    ])
    .await;
    assert!(session.rules.notices().join("").contains("private.md, which is ignored by git"));
    assert_eq!(marks(&session.write("a.txt").await), "");
    assert_eq!(marks(&session.write("a.rb").await), "OWN FIRST SECOND");
}

#[tokio::test]
async fn the_budget_goes_by_rank_and_names_the_file_of_the_rest() {
    let sized = |header: &str, mark: &str, tokens: usize| {
        rule(header, &format!("{mark} {}", "x".repeat(tokens * 4 - 10)))
    };
    let mut session = Session::open(&[
        ("agent/pi-brief.json", r#"{ "rules": { "budget": 1000 } }"#),
        ("agent/rules/mine.md", &sized("", "MINE", 300)),
        ("work/.pi/rules/large.md", &sized("priority: 9", "LARGE", 600)),
        ("work/.pi/rules/a.md", &sized("paths: a", "FIRST", 500)),
        ("work/.pi/rules/b.md", &sized("paths: b", "SECOND", 500)),
        ("work/.pi/rules/c.md", &sized("paths: c\npriority: 100", "URGENT", 500)),
    ])
    .await;
    session.write("a").await;
    assert!(session.holds("touch b").await);
    session.write("b").await;
    assert!(!session.holds("touch b").await);
    let sent = session.write("c").await;
    assert_eq!(marks(&sent), "MINE FIRST URGENT");
    assert!(
        sent.contains("rules/large.md. Read that file") && sent.contains("rules/b.md. Read that file"),
        "{sent}"
    );
    assert_eq!(session.rules.notices().join("").matches("rules.budget").count(), 1);
}

#[tokio::test]
async fn a_compaction_before_the_reply_leaves_a_rule_due() {
    let sql = rule("paths: '*.sql'", "SQL");
    for (end, expected) in
        [(Event::RunEnded { is_complete: false }, "SQL"), (Event::RunEnded { is_complete: true }, "")]
    {
        let mut session = Session::open(&[("agent/rules/sql.md", &sql)]).await;
        session.write("a.sql").await;
        session.rules.send(end).await;
        session.rules.send(Event::Compacted).await;
        assert_eq!(marks(&markup(&session.rules.brief(&[]).await)), expected);
    }
}
