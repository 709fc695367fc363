//! Runs each line for real, and compares the files that it changed with those that were foreseen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

use super::{Action, AddedLines};
use crate::testing::Scratch;

const DIFF: &str = "--- a/gen/api.ts\n+++ b/gen/api.ts\n@@ -1 +1 @@\n-old()\n+fresh()\n";
const FILES: &[(&str, &str)] = &[
    ("work/.gitignore", "dist\n*.log\n"),
    ("work/fix.diff", DIFF),
    ("work/gen/api.ts", "old()\n"),
    ("work/gen/a/b/c/d/deep.ts", "bold\n"),
    ("work/src/main.ts", "old()\n"),
    ("work/src/my notes.md", "OLD\n"),
    ("work/dist/main.js", "old()\n"),
    ("work/run.log", "old\n"),
];
const COMMIT: &str = "git init -q $INIT && git add . && git -c user.name=a -c user.email=a@b commit -qm a \
                      && mkdir new && echo 1 > new/a.ts && echo 2 > gen/new.ts && echo 3 > later && git add -N later";

fn shell(line: &str, folder: &Path) {
    let mut command = Command::new("bash");
    command.args(["-c", line]).current_dir(folder).env("HOME", folder).env("GIT_CONFIG_NOSYSTEM", "1");
    let output = command.output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries =
        WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
    entries.filter_map(|entry| Some((entry.path().to_owned(), fs::read(entry.path()).ok()?))).collect()
}

fn assert_foreseen(set_up: &str, line: &str) {
    let scratch = Scratch::new(FILES);
    let folder = scratch.context().workspace.project.root.clone();
    shell(set_up, &folder);
    let before = contents(&folder);
    let mut action = Action::new("bash");
    action.runs(line, &scratch.context().workspace);
    shell(line, &folder);

    let after = contents(&folder);
    let files: BTreeSet<&Path> = before.keys().chain(after.keys()).map(PathBuf::as_path).collect();
    let changed: BTreeSet<_> =
        files.iter().copied().filter(|file| before.get(*file) != after.get(*file)).collect();
    let foreseen: BTreeSet<_> = action.paths_written().filter(|path| files.contains(path)).collect();
    assert_eq!(foreseen, changed, "{line}");
}

#[test]
fn the_files_that_find_picks() {
    for line in [
        "find . -name '*.ts' -delete",
        "find gen src -maxdepth 1 -type f -delete",
        "find . -name '*.ts' -not -path './gen/*' -delete",
        r"find . \( -name '*.md' -o -iname '*.JS' \) -exec rm {} +",
        r"find . -path ./gen -prune -o -name '*.ts' -exec sh -c 'echo >> {}' \;",
        "find . -name '*.ts' -print -o -name '*.log' -delete",
        "find . -type d -empty -delete",
        "find . -type d -name b -prune -exec rm -rf {} +",
        "find g* -mindepth 2 -type f -print0 | sort -z | xargs -0 rm",
        "find . -name '*.ts' | grep -v gen/ | xargs -I % mv % %.bak",
        "find src -type f | while IFS= read -r file; do echo >> \"$file\"; done",
        "while read file; do rm $file; done < <(find gen -type f)",
        "for file in $(find . -name '*.ts' -mmin -60); do rm $file; done",
        r#"find . -name '*.ts' -exec sh -c 'rm "$1"' _ {} \;"#,
        r#"find gen -type f -exec sh -c 'for file; do rm "$file"; done' sh {} +"#,
        "find . -type l -delete",
        "find . -name '*.a' -delete; find . -name '*.log' -delete",
    ] {
        assert_foreseen(COMMIT, line);
    }
}

#[test]
fn the_files_that_a_search_names() {
    for line in [
        "grep -rl 'old(' . --exclude-dir=.git | xargs rm",
        "grep -rlw old --include '*.ts' . | xargs rm",
        r"rm $(grep -rl 'bold\|^old$' gen run.log)",
        "grep -rilE --null '^(old|none)$' src | xargs -0 rm",
        "find . -name '*.ts' | xargs grep -lF 'd()' | xargs rm",
        "git grep -l old -- '*.ts' ':!src' | xargs rm",
        "git ls-files 'src/*.ts' | xargs rm",
        "git grep -l old -- '*.ts' | grep -v '^gen/' | xargs rm",
        "grep -rl old | grep '^gen/' | xargs rm",
        "git ls-files gen | xargs rm",
        "git ls-files --others --exclude-standard | xargs rm",
        "git ls-files -m gen | xargs -r rm",
        "git diff --name-only gen | xargs -r grep -l old | xargs -r rm",
        "cd src && git grep -l old -- ../gen | xargs rm",
        "grep -rlE 'import { x }' . | xargs -r rm",
    ] {
        assert_foreseen(COMMIT, line);
    }
}

#[test]
fn the_files_that_git_clean_removes() {
    for options in ["-f", "-fd", "-fdx", "-fdX", "-nd", "-f new", "-fdx -e '*.log'"] {
        assert_foreseen(COMMIT, &format!("git clean {options}"));
    }
    assert_foreseen(COMMIT, "git -C gen clean -fdx");
    assert_foreseen(COMMIT, "cd src; git clean -f :/");
    assert_foreseen(COMMIT, "cd src; git clean -f ../new");
    assert_foreseen(&format!("{COMMIT} && git update-index --split-index"), "git clean -fd");
    assert_foreseen(&format!("{COMMIT} && git update-index --index-version 4"), "git clean -fd");
    assert_foreseen(&format!("INIT=--object-format=sha256; {COMMIT}"), "git clean -fd");
}

#[test]
fn the_files_that_a_diff_changes() {
    let renaming = "diff --git a/src/main.ts b/lib/main.ts\nsimilarity index 100%\nrename from src/main.ts\nrename to lib/main.ts\n";
    let adding = "--- /dev/null\n+++ b/gen/more.ts\n@@ -0,0 +1 @@\n+a\n";
    for line in [
        "git apply fix.diff",
        "git apply --check fix.diff",
        "cat fix.diff | git apply -",
        "git apply -p2 --directory gen < fix.diff",
        "patch -p1 < fix.diff",
        "git apply --exclude='gen/*' fix.diff",
        &format!("cd gen && git apply <<'EOF'\ndiff --git a/gen/api.ts b/gen/api.ts\n{DIFF}EOF"),
        "patch -p1 --dry-run -i fix.diff",
        "patch src/main.ts fix.diff",
        &format!("git apply <<'EOF'\n{renaming}EOF"),
        &format!("cat > p <<'EOF'\n{DIFF}{adding}EOF\npatch -p1 -i p"),
    ] {
        assert_foreseen(COMMIT, line);
    }
}

#[test]
fn a_diff_adds_its_lines() {
    let scratch = Scratch::new(FILES);
    for (line, expected) in [("git apply fix.diff", "fresh()"), ("git apply -R fix.diff", "old()")] {
        let mut action = Action::new("bash");
        action.runs(line, &scratch.context().workspace);
        let added = AddedLines::of(&action.files_written[0], &action).unwrap();
        assert_eq!(added.new_among(added.text.lines().collect()), [expected]);
    }
}

#[test]
fn many_files_do_not_hide_others() {
    let crowd = "mkdir -p a z && touch a/{1..2500} z/{1..2500} && cp -r a src/a && cp -r z src/z";
    assert_foreseen(&format!("{COMMIT} && {crowd}"), "rm -rf src a/*");
}
