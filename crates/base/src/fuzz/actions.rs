//! Targets for what a tool call does.

use std::path::Path;

use super::target::{Target, recorded_action, workspace};
use crate::action::{Action, Content};

const LINES: &[&str] = &[
    "\\ (a|x{b \\n'\\\\c",
    "\\rm a > b\n\\cp c d",
    "cd db && cat <<'EOF' > n.sql && rm a.sql\n> not.sql\nEOF",
    "for f in a b{1,2}.c; do sed -i -e 's/a/b/g' \"$f\" 2>&1 | tee -a ${f}.log; done",
    "G=git; sudo -u me env A=1 timeout 5 $G -C .. push -f || (pushd x; mv -t y z; popd) &",
    "bash -c 'echo $(cat `ls`) $'\\''a\\n'\\' >> ~/é; find . -name '*.o' -exec rm {} \\; | xargs -n1 cp a",
    "if [[ -f a ]]; then f() { printf '%s\\n' a > b; }; case $1 in a) f;; esac; fi; dd of=c <<< $((1+2))",
    "git log --oneline | head -n 5; grep -rn a src > /dev/null # perl -pi -e s/a/b/ c",
    "git apply -p2 -R --exclude=c <<E\ndiff --git a/é b/é\nrename from d\n--- a/b/c\t1\n+++ \"b/\\n\"\n@\x40 -1 +1\n-a\n+b\nE",
];

pub const SHELL: Target = Target {
    name: "shell",
    seeds: LINES,
    check: |line| {
        let mut action = recorded_action();
        let is_read_only = action.runs(line, workspace());
        assert!(!is_read_only || action.files_written.is_empty(), "a line that writes is not read-only");
        assert_whole_paths(&action);

        // Bash runs a line before it reads the next, however broken that is.
        let mut action = recorded_action();
        assert!(!action.runs(&format!("touch first\n{line}"), workspace()));
        assert!(action.paths_written().any(|path| path == in_work("first")));
    },
};

/// Whatever stands in single quotes or in a quoted heredoc is data.
pub const QUOTING: Target = Target {
    name: "quoting",
    seeds: LINES,
    check: |text| {
        if text.contains("MARK") || text.contains('\0') {
            return;
        }
        let quoted = text.replace('\'', r"'\''");
        for line in
            [format!("echo '{quoted}' > a; touch b"), format!("cat > a <<'MARK'\n{text}\nMARK\ntouch b")]
        {
            let mut action = recorded_action();
            action.runs(&line, workspace());
            assert_eq!(Vec::from_iter(action.paths_written()), [in_work("a"), in_work("b")], "{line:?}");
            assert_eq!(action.commands.len(), 2, "{line:?}");
        }
    },
};

pub const PATCH: Target = Target {
    name: "patch",
    seeds: &[
        "*** Begin Patch\n*** Update File: a\n*** Move to: ../b\n@@ é\n x\n-y\n+z\n*** End Patch",
        "*** Begin Patch\r\n  *** Add File: /c\r\n+d\r\n*** Delete File: ~/e\r\n*** End Patch",
    ],
    check: |text| {
        let mut action = recorded_action();
        action.patches(&workspace().cwd, text, workspace());
        assert_whole_paths(&action);

        let added: String = text.split('\n').map(|line| format!("+{line}\n")).collect();
        let mut action = recorded_action();
        action.patches(&workspace().cwd, &format!("*** Begin Patch\n*** Add File: a\n{added}"), workspace());
        let [write] = &action.files_written[..] else { panic!("added lines were taken for headers") };
        let Content::Whole(content) = &write.content else { panic!("a new file's text is known") };
        assert_eq!(content.replace('\r', ""), text.replace('\r', "") + "\n");
    },
};

pub const SCRIPT: Target = Target {
    name: "script",
    seeds: &[
        "// it's\nawait tools.bash({ command: `rm \\`a\\` ${b}` }); /* \"c.d\" */ x.split(/['\"]/)",
        r#"tools.write({ "path": 'db/é.sql', content: "a\n" }); f("*** Begin Patch\n*** Add File: a\n+b")"#,
    ],
    check: |code| {
        let mut action = recorded_action();
        action.scripts(&format!("tools.write({{ path: 'first' }});\n{code}"), workspace());
        assert!(action.files_written.is_empty(), "a script has done nothing yet");
        let mentions = action.mentions.unwrap();
        assert_eq!(mentions.paths_written().next(), Some(in_work("first").as_path()));
        assert_whole_paths(&mentions);
    },
};

fn in_work(name: &str) -> std::path::PathBuf {
    workspace().cwd.join(name)
}

/// A pattern would miss any other.
fn assert_whole_paths(action: &Action) {
    let is_whole = |path: &Path| path.has_root() && path.iter().all(|step| step != "..");
    assert!(action.files().all(is_whole), "{action:?}");
}
