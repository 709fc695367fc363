use proptest::prelude::*;

use super::{Action, AddedLines, Content, Edit};
use crate::files::Workspace;
use crate::testing::{Scratch, seeded};

const FILES: &[(&str, &str)] =
    &[("work/db/a.sql", "old\nkept\n"), ("work/db/old/b.sql", ""), ("work/x.txt", "")];

struct Judged {
    action: Action,
    is_read_only: bool,
    workspace: Workspace,
}

fn judge(scratch: &Scratch, line: &str) -> Judged {
    let workspace = scratch.context().workspace;
    let mut action = Action::new("bash");
    let is_read_only = action.runs(line, &workspace);
    Judged { action, is_read_only, workspace }
}

impl Judged {
    /// Written files first, and a `<` before each that is read.
    fn files(&self) -> String {
        let short = |path| self.workspace.project.shorten(path).display().to_string();
        let written = self.action.paths_written().map(short);
        let read = self.action.files_read.iter().map(|path| format!("<{}", short(path)));
        written.chain(read).collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn files_are_those_that_a_command_reads_or_writes() {
    let scratch = Scratch::new(FILES);
    for (line, files) in [
        ("echo db/a.sql; ls db/a.sql; git commit -m 'cat db/a.sql' # > c", ""),
        ("ls\n\\rm x.txt\n\n\\touch 'a\n\\b'", "x.txt a\n\\b"),
        ("echo x >db/n.sql 2>&1 2>/dev/null", "db/n.sql"),
        ("cd db && cat <<'EOF' > n.sql && rm a.sql\n> not.sql\nEOF", "db/n.sql db/a.sql"),
        ("cat <<EOF | sudo tee -a db/a.sql\nx\nEOF", "db/a.sql"),
        ("(cd db; touch a) > log; touch b", "db/a log b"),
        ("pushd db; touch a; popd; touch b; cd db | touch c", "db/a b c"),
        ("head -n 5 db/a.sql; wc -l < x.txt", "<db/a.sql <x.txt"),
        ("grep -rn -A 3 a.sql db x.txt --include '*.ts'", "<x.txt"),
        ("sed -n 1p x.txt; sed -i.bak -e s/a/b/ db/a.sql; sed -Ei '' s/a/b/ y", "db/a.sql y <x.txt"),
        ("perl -pi -e 's/a/b/' db/*.sql", "db/a.sql"),
        ("cp x.txt db; mv -t db/new x.txt", "db/x.txt x.txt db/new/x.txt <x.txt"),
        (
            "mkdir new && cp x.txt new; git checkout main; git checkout HEAD db/old",
            "new/x.txt db/old db/old/b.sql <x.txt",
        ),
        ("ls db/*.sql | xargs rm", "db/a.sql"),
        ("rm -rf -- db/old", "db/old db/old/b.sql"),
        ("git -C db mv a.sql c.sql", "db/a.sql db/c.sql"),
        (r#"bash -lc "cd db && echo \"x\" >> 'my file.sql'""#, "db/my file.sql"),
        ("bash <<EOF\ntouch a\nEOF", "a"),
        ("cat > a <<'EOF'; touch b\nEOF_X > c don't\nEOF\ntouch d", "a b d"),
        ("cat <<A <<-B > a\n> x\nA\n\t> y\n\tB\necho '<<A' $((1<<2)) > b\ntouch c", "a b c"),
        ("git commit -m \"$(cat <<'EOF'\nrm x\nEOF\n)\" && touch a", "a"),
        ("find db -name '*.sql' -exec rm {} +", "db/a.sql db/old/b.sql"),
        ("d=db; for f in a b; do touch \"${d}/$f\".{ts,js}; done", "db/a.ts db/a.js db/b.ts db/b.js"),
        ("touch \"$(git rev-parse --show-toplevel)/a\" $PWD/b", "a b"),
        ("echo x.txt | xargs -n 1 rm; if true; then dd if=x.txt of=y; fi", "x.txt y <x.txt"),
        ("echo \"$(cat x.txt)\" `cat db/a.sql`; cat > y x.txt", "y <x.txt <db/a.sql <x.txt"),
    ] {
        assert_eq!(judge(&scratch, line).files(), files, "{line}");
    }
}

#[test]
fn a_wrapped_command_is_seen() {
    let scratch = Scratch::new(&[]);
    for line in [
        "A=1 sudo -u root env -u B C=2 tool run",
        "timeout -k 1 5s nice -n 3 tool run",
        "npx -y tool run",
        "pnpm --filter web exec -- tool run",
        "yarn tool run",
        "uv run --with x python3 -u -m tool run",
        "T=tool; V='run'; $T \"$V\"",
        r"find . -empty -exec tool run \;",
        "eval 'tool run'",
        "echo \"$(t\\ool 'r'un)\"",
        "true &&\n  tool \\\n run",
    ] {
        assert!(
            judge(&scratch, line).action.commands.iter().any(|command| command.text() == "tool run"),
            "{line}"
        );
    }
}

#[test]
fn only_what_is_known_to_change_nothing_is_read_only() {
    let scratch = Scratch::new(FILES);
    for line in [
        "cd src && rg -n 'a > b' | head -5",
        "git -C . log --oneline 2>/dev/null; git status 2>&1",
        "find . -name '*.rs' | sort",
        "sed -n '10,20p' x.txt",
        "cat \"$(ls $DIR)\"",
    ] {
        assert!(judge(&scratch, line).is_read_only, "{line}");
    }
    for line in [
        "ls > out",
        "ls & rm b",
        "echo $(rm b)",
        "cat <<EOF\n$(rm b)\nEOF",
        "echo ${X:-$(rm b)}",
        "[[ -n $(rm b) ]]",
        "cat <(rm b)",
        "git grep -iOrm x",
        "git grep --open=rm x",
        "git -c x=y status",
        "git diff --outp=f",
        "git log $OPTION",
        "find . -de'lete'",
        "rg --pre sh a",
        "sort -ro f",
        "sed -n 'w f' x",
        "X=1 ls",
        "./ls",
        "cat a | tee b",
        "ls 'unclosed",
    ] {
        assert!(!judge(&scratch, line).is_read_only, "{line}");
    }
}

fn added(action: &Action) -> Vec<String> {
    let added = AddedLines::of(&action.files_written[0], action).unwrap();
    added.new_among(added.text.lines().collect()).into_iter().map(str::to_owned).collect()
}

#[test]
fn only_new_lines_count_as_added() {
    let scratch = Scratch::new(FILES);
    for (line, lines) in [
        ("cat > db/a.sql <<'EOF'\n  kept\nnew\nkept\nEOF", &["new", "kept"][..]),
        ("printf '%s\\n' kept new | tee -a db/a.sql", &["kept", "new"]),
        ("cat > db/a.sql <<EOF\n\\a\n  EOF,\nEOF", &["\\a", "  EOF,"]),
        ("cat > db/a.sql <<< 'a b'", &["a b"]),
        ("sed -i 's|ep|EP|' db/a.sql", &["kEPt"]),
        ("{ echo kept; echo \"a b\"; } > db/a.sql", &["a b"]),
    ] {
        assert_eq!(added(&judge(&scratch, line).action), lines, "{line}");
    }
    let mut action = Action::new("edit");
    let edit = Edit { old_text: "ld \r\nke".into(), new_text: "dd\nke".into() };
    action.writes("@db/a.sql", &Content::Edits([edit].into()), &scratch.context().workspace);
    assert_eq!(added(&action), ["odd"]);
}

#[test]
fn a_script_names_paths_and_commands_but_not_what_it_writes() {
    let scratch = Scratch::new(&[]);
    let mut judged = judge(&scratch, "");
    let code = "// don't \"x.c\"\n'a'.replace(/'/g, ''); const p = `db/${n}.sql`; await tools.write({ path: 'Makefile', content: 'a.ts' });\n\
                await tools.bash({ command: \"git push\" })";
    judged.action.scripts(code, &judged.workspace);
    judged.action = *judged.action.mentions.take().unwrap();
    assert_eq!(judged.files(), "db/${n}.sql Makefile");
    assert_eq!(judged.action.commands.last().unwrap().text(), "git push");
}

#[test]
fn long_and_deep_lines_end() {
    let scratch = Scratch::new(&[]);
    for step in ["true && ", "true; ", "true | "] {
        assert_eq!(judge(&scratch, &format!("{}touch a", step.repeat(20_000))).files(), "a");
    }
    for line in
        ["( ".repeat(5_000) + "ls" + &" )".repeat(5_000), "sudo ".repeat(5_000), "eval ".repeat(500) + "ls"]
    {
        assert!(!judge(&scratch, &line).is_read_only);
    }
    let loops = "for a in 1 2 3 4 5 6 7 8; do ".repeat(20) + "b=$b$b$a; rm x" + &"; done".repeat(20);
    assert!(judge(&scratch, &format!("b=1; {loops}")).files().starts_with('x'));
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn any_line_is_judged_without_a_panic(line in r#"(cat |rm |sh -c |<<E|\$\(|\$'|for a in |do |é|[E\n'"`\\$(){}<>|&;=,a* -]){0,30}"#) {
        let judged = judge(&Scratch::new(&[]), &line);
        prop_assert!(judged.action.files().all(|path| path.is_absolute()));
        prop_assert!(!judged.is_read_only || judged.action.files_written.is_empty());
    }
}
