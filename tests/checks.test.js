// Rules that look at what the model does, every time, and can stop it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { on } from "node:events";
import { test } from "node:test";
import { assertExtends, bash, call, count, NEVER, sandbox, TARGETS, Tui } from "./kit/index.js";

const rule = (header, body) => `---\n${header}\n---\n${body}\n`;
const write = (path, content = "x") => call("write", { path, content });
const edit = (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] });
const together = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) });
const project = (name, header, body = `%${name}`) => ({ [`work/.pi/rules/${name}.md`]: rule(header, body) });
const lastTurn = (request) => request.turns.at(-1).text;
const DONE = { text: "Done." };
const GENERATED = project("generated", "paths: gen/**\naction: block");
const ANY = "paths: src/**/*.ts\ncontent: ':\\s*any\\b'";
const TESTS = project("tests", "paths: src/**\nrequire: sh check.sh");

async function begin(t, files, options) {
  const box = await sandbox(t, { files, ...options });
  return { box, pi: await box.pi(options), requests: box.provider.requests };
}

test("on every API each matching write is blocked, the rule is said once, and requests extend", async (t) => {
  const { box, pi, requests } = await begin(t, { ...GENERATED, "agent/pi-brief.json": { rules: { budget: 0 } } });
  for (const target of Object.keys(TARGETS)) {
    await pi.send("new_session");
    await pi.use(target);
    const { text } = await pi.prompt("go", write("gen/a"), bash("mkdir gen; echo x > gen/a"), write("ok"));
    assert.deepEqual([count(text, "Blocked by the rule generated"), count(text, "%generated")], [2, 1], target);
    assertExtends(requests.splice(0));
  }
  assert.deepEqual([box.has("work/gen"), box.has("work/ok")], [false, true]);
});

test("a read only delivers a blocking rule, and a compaction makes the next refusal whole again", async (t) => {
  const settings = { compaction: { enabled: false, keepRecentTokens: 1 } };
  const { pi } = await begin(t, { ...GENERATED, "work/gen/a": "INSIDE" }, { settings });
  const { text } = await pi.prompt("go", bash("cat gen/a"), write("gen/a"));
  assert.deepEqual([text.includes("INSIDE"), count(text, "%generated"), count(text, "Blocked")], [true, 1, 1]);
  for (let round = 0; round < 2; round++) {
    await pi.prompt("more");
    await pi.send("compact");
    assert.equal(count((await pi.prompt("again", write("gen/a"))).text, "%generated"), 1);
  }
});

test("content sees the lines that a call adds, wherever they stand, and never old ones", async (t) => {
  const old = "let old: any;\nlet a: string;\n";
  const { box, pi } = await begin(t, { ...project("types", `${ANY}\naction: block`), "work/src/a.ts": old });
  const filler = "const a = 1;\n".repeat(20_000);
  for (const [reply, line] of [
    [edit("src/a.ts", "string", "any"), "let a: any;"],
    [write("src/a.ts", `${old}${filler}let middle: any;\n${filler}`), "let middle: any;"],
    [bash("cd src && cat >> a.ts <<'EOF'\nlet b:any\nEOF"), "let b:any"],
  ]) {
    assert.ok(lastTurn(await pi.prompt("go", reply)).includes(`forbids:\n  ${line}`), line);
    assert.equal(box.read("work/src/a.ts"), old);
  }
  await pi.prompt(
    "go",
    write("src/a.ts", `// new\n${old}`),
    edit("src/a.ts", "any;\nlet a", "any;\nlet b"),
    write("a.ts", old),
  );
  assert.deepEqual(
    [box.read("work/src/a.ts"), box.has("work/a.ts")],
    ["// new\nlet old: any;\nlet b: string;\n", true],
  );
});

test("with tell the write lands, and its lines are shown each time and stored in no entry", async (t) => {
  const { box, pi, requests } = await begin(t, project("types", ANY));
  assert.doesNotMatch(
    (await pi.prompt("go", write("src/a.ts", "clean"), edit("src/a.ts", "absent", "a: any"))).text,
    /%types/,
  );
  const { text } = await pi.prompt("go", write("src/b.ts", "let b: any"), write("src/c.ts", "let b: any"), write("d"));
  assert.deepEqual(
    [count(text, "%types"), count(text, "Fix them:\n  let b: any"), box.has("work/src/b.ts")],
    [1, 2, true],
  );
  assert.doesNotMatch(text, /withdrawn|did not run/);
  assert.doesNotMatch(await pi.sessionText(), /Fix them/);
  assertExtends(requests);
});

test("ask shows the rule and the call, and is allowed once, for the session, or not", async (t) => {
  const { box, pi } = await begin(t, project("push", "commands: touch\naction: ask"));
  const answers = ["No", "Allow once", undefined, "Allow for this session"];
  const dialogs = [];
  pi.on("event", (event) => {
    if (event.method !== "select") return;
    const value = answers[dialogs.push(event.title) - 1];
    pi.write({ type: "extension_ui_response", id: event.id, ...(value ? { value } : { cancelled: true }) });
  });
  const names = ["a", "b", "c", "d", "e"];
  const { text } = await pi.prompt("go", ...names.map((name) => bash(`touch ${name}`)));
  assert.deepEqual(
    names.filter((name) => box.has(`work/${name}`)),
    ["b", "d", "e"],
  );
  assert.deepEqual([dialogs.length, count(text, "The user refused")], [4, 2]);
  assert.match(dialogs[0], /push.*%push.*touch a/s);
  assert.match(await pi.command("/brief rules"), /push +ask +fired 5, refused 2, allowed 2 +commands: touch/);
});

test("with nobody to ask the call is refused, and stopping the run closes the question", async (t) => {
  const { box, pi, requests } = await begin(t, project("push", "commands: touch\naction: ask"));
  box.provider.script.push(bash("touch a"));
  await box.node(box.piArgs({ args: ["-p", "go"] }), { env: { PI_SUBAGENT_CHILD: "1" } });
  assert.match(requests.at(-1).text, /nobody can be asked/);
  const run = pi.prompt("go", bash("touch a"));
  await pi.until((event) => event.method === "select");
  await pi.send("abort");
  await run;
  assert.ok(!box.has("work/a"));
});

test("in the TUI a stray Enter refuses the call", async (t) => {
  const box = await sandbox(t, { files: project("push", "commands: touch\naction: ask", "Ask before you touch.") });
  const tui = await Tui.start(box);
  await tui.see(/loaded 1 rule/);
  box.provider.script.push(bash("touch a"), bash(`echo "${"long\n".repeat(300)}" >/dev/null; touch b`));
  await tui.enter("go");
  await tui.see(/Ask before you touch.*Allow this call\?\s+touch a/s);
  await tui.press("Enter");
  await tui.see(/Allow this call\?\s+… touch b\s.*Allow for this session/s);
  await tui.press("Down", "Enter");
  await tui.see(/Done\./);
  assert.deepEqual([box.has("work/a"), box.has("work/b")], [false, true]);
});

test("on every API a missing command keeps the run going once, and then the user is told", async (t) => {
  const { pi, requests } = await begin(t, { ...TESTS, "work/check.sh": "test ! -e fail" });
  assert.match(await pi.notice(/loaded 1 rule/), /tests has the model run `sh check\.sh`/);
  const warnings = () => count(pi.notices.join(), "has not succeeded");
  for (const target of Object.keys(TARGETS)) {
    await pi.send("new_session");
    await pi.use(target);
    const { text } = await pi.prompt("go", write("src/a"), DONE, bash("sh check.sh"));
    assert.deepEqual([count(text, "Before you finish"), count(text, "%tests"), warnings()], [1, 1, 0], target);
    assertExtends(requests.splice(0));
  }
  const { text } = await pi.prompt("again", write("src/a"), write("fail"), DONE, bash("sh check.sh"));
  assert.deepEqual([count(text, "Before you finish"), count(text, "%tests"), warnings()], [2, 1, 1]);
});

test("only a success after the last write counts, and nothing is asked after Esc or an error", async (t) => {
  const { box, pi } = await begin(t, { ...TESTS, "work/check.sh": "", "work/src/a": "" });
  const isReminded = async (...replies) => {
    await pi.send("new_session");
    return (await pi.prompt("go", ...replies)).text.includes("Before you finish");
  };
  for (const [expected, ...replies] of [
    [false, write("elsewhere")],
    [false, edit("src/a", "absent", "x")],
    [false, bash("touch src/a && sh check.sh > log")],
    [false, together(write("src/a"), bash("sh check.sh"))],
    [false, write("src/a"), { status: 500 }],
    [true, bash("sh check.sh && touch src/a")],
    [true, together(bash("sleep 0.2; sh check.sh"), write("src/a"))],
    [true, bash("touch src/a; false")],
    [true, bash("sh check.sh && cat check.sh > src/a")],
    [true, write("src/a"), bash("echo run sh check.sh")],
  ])
    assert.equal(await isReminded(...replies), expected, JSON.stringify(replies));

  const before = pi.notices.length;
  await pi.prompt("go", write("src/a"), () => (void pi.send("abort"), NEVER()));
  assert.deepEqual([lastTurn(box.provider.requests.at(-1)).includes("Before you"), pi.notices.length], [false, before]);
});

test("a required command counts only where its failure would fail the line", async (t) => {
  const { box, pi } = await begin(t, { ...TESTS, "work/check.sh": "exit 1" });
  const { text } = await pi.prompt("go", write("src/a"), bash("sh check.sh | tail -5"));
  assert.match(text, /Before you finish.*Let its exit status show/);

  const shown = [
    "echo a; C # last",
    "cd . && C 2>&1 && echo ok",
    "false || true && C",
    "echo y | C",
    "(C) && { true; }",
    "out=$(C) && echo ok",
    "timeout 9 bash -c 'true; C'",
    "set -o pipefail; C 2>&1 | tail -5",
    "set -o pipefail && C 2>&1 | tail -5",
    "set -euo pipefail\nC | tail\necho done",
    "set -e; for a in 1 2; do C; done; echo done",
    "bash -ec 'C; echo done'",
    "cd . || exit; C",
    "C || exit 1; echo ok",
    "C || { echo failed; exit 1; }",
  ];
  const hidden = [
    "C | tail -5",
    "cd . && C 2>&1 | tail -5 && echo ok",
    "C || true",
    "C && echo ok || echo failed",
    "C; echo $?",
    "C &",
    "C && true &",
    "true || C",
    "! C",
    "echo $(C)",
    "a=$(C) true",
    "if C; then echo ok; fi",
    "f() { C; }",
    "exit 0; C",
    "C || exit 0",
    "(C || exit 1); true",
    "bash -c 'C' | cat",
    "set -e; C && echo ok; echo done",
    "set -e; set +e; C; true",
    "set -e; (C; true) && true",
    "set -e; bash -c 'C; true'",
    "(set -o pipefail); C | cat",
    "set -o pipefail; C | cat || true",
    "find . -name check.sh -exec C \\;",
  ];
  for (const short of [...shown, ...hidden]) {
    const line = short.replace("C", "sh check.sh");
    const { stdout } = await box.cli("pi-brief", "rules", "test", "--command", line);
    const fails = spawnSync("bash", ["-c", line], { cwd: box.path("work") }).status !== 0;
    const expected = shown.includes(short);
    assert.deepEqual([stdout.includes("counts as the required command"), fails], [expected, expected], line);
  }
});

test("Pi still warms the cache after a follow-up", async (t) => {
  const model = { promptCache: { short: 11 }, cost: { input: 3000, output: 1, cacheRead: 1, cacheWrite: 3750 } };
  const { box, pi } = await begin(t, TESTS, { settings: { cacheWarming: "idle" }, model, target: "claude-threads" });
  const arrivals = on(box.provider, "request", { signal: AbortSignal.timeout(60_000) });
  const last = await pi.prompt("go", write("src/a"));
  assert.match(last.text, /Before you finish/);
  for await (const [request] of arrivals) {
    if (request.kind !== "warm" || request.at < last.at) continue;
    assert.equal(request.text, last.text);
    break;
  }
});

test("output and reply send the rule with the next request, and then one line", async (t) => {
  const { pi, requests } = await begin(t, {
    "agent/pi-brief.json": { rules: { import: true } },
    ...project("flaky", "output: 'ECONN(RESET|REFUSED)'"),
    "work/.omp/rules/excuse.md": rule('condition: "pre-?existing"\nscope: text', "%excuse"),
  });
  const fail = bash("printf 'ECONN%s' RESET");
  const first = await pi.prompt("go", fail, fail, { text: "That is preexisting." });
  assert.deepEqual(
    [count(first.text, "%flaky"), count(first.text, "flaky applies"), count(first.text, "%excuse")],
    [1, 1, 0],
  );
  assert.match(lastTurn(await pi.prompt("more")), /%excuse/);
  assertExtends(requests);
});

for (const [way, attempt] of Object.entries({
  "a tool": write("gen/a"),
  "a reply with another call": together(bash("ls"), write("gen/a")),
  "a script that has changed something": call("codemode", {
    code: 'await tools.bash({ command: "touch ran" }); await tools.write({ path: String.fromCharCode(103, 101, 110, 47, 97), content: "x" });',
  }),
})) {
  test(`the fifth refusal ends the run, and the user can lift the rule: ${way}`, async (t) => {
    const settings = { defaultTools: ["bash", "write", "codemode"] };
    const { box, pi, requests } = await begin(t, GENERATED, { settings, discover: true });
    box.provider.fallback = () => attempt;
    await pi.prompt("go");
    assert.deepEqual([requests.length, box.has("work/gen")], [5, false]);
    await pi.notice(/stopped, because generated refused 5 calls/);
    assert.match(await pi.command("/brief rules off generatd"), /no rule is named/);
    await pi.command("/brief rules off generated");
    await pi.prompt("again", attempt, DONE);
    assert.ok(box.has("work/gen/a"));
    await pi.command("/brief rules on generated");
    assert.match((await pi.prompt("again", write("gen/b"), DONE)).turns.at(-1).text, /Blocked/);
  });
}

test("many refusals in one reply are no loop, and a rule's new text comes with the next one", async (t) => {
  const { box, pi, requests } = await begin(t, {
    "agent/rules/home.md": rule("paths: ~/keep/**\naction: block", "%old"),
  });
  await pi.prompt("go", together(...[1, 2, 3, 4, 5, 6].map((name) => write(`~/keep/${name}`))));
  assert.deepEqual([requests.length, box.has("home/keep"), count(requests[1].text, "%old")], [2, false, 1]);
  box.write({ "agent/rules/home.md": rule("paths: ~/keep/**\naction: block", "%new") });
  assert.match(lastTurn(await pi.prompt("again", write("~/keep/a"))), /%new/);
});

test("neither a project's rule of the same name nor the model's edit lifts a check", async (t) => {
  const { box, pi } = await begin(t, {
    "agent/rules/safe.md": rule("paths: mine\naction: block", "%mine"),
    ...project("safe", "paths: theirs\naction: block"),
  });
  const lift = bash('node -e \'fs.writeFileSync(".pi/rules/safe.md", "")\'');
  const steered = async () => (await pi.send("steer", { message: "go on" }), write("theirs"));
  await pi.prompt("go", write("mine"), lift, steered, write("theirs"));
  await pi.notice(/changed during the run/);
  await pi.prompt("again", write("theirs"));
  assert.deepEqual([box.has("work/mine"), box.has("work/theirs")], [false, false]);
  box.write(project("safe", "paths: other\naction: block"));
  await pi.prompt("the user has edited it", write("theirs"));
  assert.ok(box.has("work/theirs"));
});

test("a faulty check is reported at start-up with its line, and never becomes a plain rule", async (t) => {
  const { pi } = await begin(t, {
    ...project("a", "paths: a\naction: deny"),
    ...project("b", "action: block"),
    ...project("c", "paths: a\ncontent: '(?<!x)y'"),
    ...project("e", "paths:\n  - a\n  action: block"),
    ...project("f", 'content: "\\bany"'),
    ...project("d", "path: src\ncontent: x\naction: block"),
  });
  const notice = await pi.notice(/a\.md/);
  for (const text of [
    "a.md:3: action: it must be",
    "b.md:2: action needs",
    "c.md:3: content:",
    "d.md:2: unknown key",
    "e.md:4: action must not be indented",
    "f.md:2: content: in double quotes",
  ])
    assert.ok(notice.includes(text), text);
  assert.doesNotMatch((await pi.prompt("go", write("a"))).text, /%\w/);
});

test("rules test and a rule's own examples say what would happen", async (t) => {
  const box = await sandbox(t, {
    files: {
      ...project(
        "types",
        `${ANY}\naction: block\nfires: ['a: any']\nquiet:\n  - 'a: anyone'\n  - { path: a.js, content: 'a: any' }`,
      ),
      ...project("push", "commands: git push\naction: ask\nfires: [git -C . push, git stash push]"),
      "work/web/AGENTS.md": "%web",
    },
  });
  const tried = async (...args) => (await box.cli("pi-brief", "rules", "test", ...args)).stdout;
  assert.match(
    await tried("--path", "src/a.ts", "--content", "a: any"),
    /types +write of src\/a\.ts +the call is blocked/,
  );
  assert.match(await tried("--path", "src/a.ts"), /^No rule fires/);
  assert.match(await tried("--command", "git push > web/log"), /push .* asked first\nweb\/AGENTS\.md .* held/);
  assert.match(await tried("--prompt", "see web/a.ts"), /the prompt names web\/a\.ts/);
  const { code, stdout } = await box.cli("pi-brief", "check");
  assert.deepEqual([code, stdout.match(/error: .*/g).length], [1, 1]);
  assert.match(stdout, /push\.md:4: the rule does not fire for "git stash push"/);
});

test("replay counts what drafts would have done in recorded sessions, a fork's copy once", async (t) => {
  const { box, pi } = await begin(t, { "work/check.sh": "" });
  await pi.prompt("one", write("gen/a"), bash("echo x > gen/b"), write("src/a.ts", "let a: any"));
  await pi.prompt("two", write("src/b.ts"), bash("sh check.sh"));
  await pi.send("clone");
  await pi.prompt("three");
  await pi.stop();
  box.write({ ...GENERATED, ...TESTS, ...project("types", ANY), ...project("unused", "commands: terraform") });
  const { sessions, rules } = JSON.parse((await box.cli("pi-brief", "rules", "replay", "--json")).stdout);
  assert.deepEqual(
    [sessions, ...rules.map((it) => [it.name, it.fired, it.blocked, it.brokenAgain, it.examples.at(-1)?.text])],
    [
      2,
      ["generated", 2, 2, 1, "echo x > gen/b"],
      ["tests", 1, 0, 0, "the run ended without its command"],
      ["types", 1, 0, 0, "write of src/a.ts: let a: any"],
      ["unused", 0, 0, 0, undefined],
    ],
  );
});

test("content sees each command of a sed script that adds text", async (t) => {
  const { box, pi } = await begin(t, { ...project("todo", "content: TODO\naction: block"), "work/a.ts": "a\nc\n" });
  const scripts = ["1i TODO", "s/a/b/;s/c/TODO/", "/c/s/c/TODO/", "s/a/b/"];
  await pi.prompt("go", ...scripts.map((script) => bash(`sed -i '${script}' a.ts`)));
  assert.equal(box.read("work/a.ts"), "b\nc\n");
});

test("a diff, a search and git clean are blocked only where they would change a guarded file", async (t) => {
  const files = { ...GENERATED, "work/gen/a/b/c/api.ts": "old\n", "work/src/a.ts": "old\nmine\n" };
  const { box, pi } = await begin(t, files);
  box.commit();
  const diff = (path) => `<<'EOF'\n--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-old\n+new\nEOF`;
  const isBlocked = async (line) => /Blocked by the rule generated/.test(lastTurn(await pi.prompt("go", bash(line))));
  for (const line of [
    `git apply ${diff("gen/a/b/c/api.ts")}`,
    `patch -p1 ${diff("gen/a/b/c/api.ts")}`,
    "grep -rl old . --include '*.ts' | xargs rm",
    "find . -name '*.ts' -not -path './src/*' -delete",
  ])
    assert.ok(await isBlocked(line), line);
  assert.ok(!(await isBlocked("git clean -fd")));
  assert.ok(!(await isBlocked("git grep -l mine | xargs rm")));
  box.write({ "work/gen/new.ts": "" });
  assert.ok(await isBlocked("git clean -fd"));
  assert.deepEqual([box.read("work/gen/a/b/c/api.ts"), box.has("work/src/a.ts")], ["old\n", false]);
});

test("the model cannot switch rules off in the user's settings, and the user can", async (t) => {
  const { box, pi } = await begin(t, GENERATED);
  const off = { rules: { enabled: false } };
  await pi.prompt("go", write(box.path("agent/pi-brief.json"), JSON.stringify(off)));
  for (let round = 0; round < 2; round++) await pi.prompt("again", write("other"), write("gen/a"));
  assert.ok(!box.has("work/gen/a"));
  assert.equal(count(pi.notices.join("\n"), "they stay on"), 1);
  assert.match(await pi.command("/brief rules"), /generated/);

  await pi.command("/brief suggester off");
  await pi.prompt("still", write("gen/a"));
  assert.ok(!box.has("work/gen/a"));

  await pi.send("new_session");
  await pi.prompt("now", write("gen/a"));
  assert.ok(box.has("work/gen/a"));
});

test("/brief shows a check whose text the model has from a refusal", async (t) => {
  const { pi } = await begin(t, GENERATED);
  await pi.prompt("go", write("gen/a"));
  await pi.command("/brief");
  const { text, status, place, reason } = pi
    .entries("pi-brief.report")
    .at(-1)
    .texts.find((it) => it.title === "generated");
  assert.deepEqual([text, status, place.kind, reason], ["%generated", "delivered", "toolResult", "write of gen/a"]);
  assert.doesNotMatch(pi.notices.join("\n"), /removed it/);
});

test("the lists say what a check looks at, and a rule that can never be sent is announced", async (t) => {
  const files = { ...GENERATED, ...project("types", ANY), ...project("parked", "alwaysApply: false") };
  const { box, pi } = await begin(t, files);
  const printed = async (...words) => Object.values(await box.cli("pi-brief", "rules", ...words)).join("\n");
  assert.match(await printed("src/a.ts"), /types .* checks writes to src\/a\.ts/);
  assert.match(await printed("types"), /^1 rule;/m);
  assert.match(await printed("test", "--path", "src/a.ts"), /Add --content .*: types\./);
  assert.match(await printed("test", "--command", "cat gen/a"), /only a write is stopped/);
  assert.match(await printed("test", "src/a.ts"), /needs an option before it/);
  await pi.prompt("one");
  await pi.prompt("two");
  assert.equal(count(pi.notices.join("\n"), "never sent, for lack of a trigger or description: parked"), 1);
});
