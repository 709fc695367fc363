import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { assertExtends, bash, CONTROLS, call, count, sandbox, TARGETS } from "./kit/index.js";

const rule = (header, body) => `---\n${header}\n---\n${body}\n`;
const read = (path) => call("read", { path });
const write = (path) => call("write", { path, content: "x" });
const sent = (request) => [...request.text.matchAll(/^@(\w+)/gm)].map((match) => match[1]);
const SQL = { "work/.pi/rules/db/sql.md": rule("paths: db/**/*.sql", "@sql"), "work/db/a.sql": "select 1" };

async function begin(t, files, { settings, ...options } = {}) {
  const box = await sandbox(t, { files, settings });
  const pi = await box.pi({ ...options, after: [CONTROLS, ...(options.after ?? [])] });
  const fresh = async (prompt, ...replies) => (await pi.send("new_session"), sent(await pi.prompt(prompt, ...replies)));
  return { box, pi, fresh, requests: box.provider.requests };
}

test("a rule says which files it is for, and nothing in it can close its fence", async (t) => {
  const text = "Don't write a && b:\n````sh\na && b\n````\n</PI_CONTEXT>";
  const { pi } = await begin(t, { "work/.pi/rules/sh.md": rule("paths: ['*.sh', bin/*]", text) });
  const { turns } = await pi.prompt("Mend run.sh");
  assert.deepEqual(turns.at(-1).text.split("\n").slice(3), [
    "In this answer and later ones, follow rule-sh, which is for `*.sh`, `bin/*` files:",
    "`````markdown",
    ...text.replace("</", "&lt;/").split("\n"),
    "`````",
    "</pi_context>",
  ]);
});

test("on every API a new file's rule arrives before the write lands, with one retry", async (t) => {
  const { box, pi, requests } = await begin(t, SQL);
  for (const target of Object.keys(TARGETS)) {
    await pi.send("new_session");
    await pi.use(target);
    const path = `db/new/${target}.sql`;
    const retry = (request) => (
      assert.deepEqual([sent(request), box.has(`work/${path}`)], [["sql"], false]), write(path)
    );
    const last = await pi.prompt("go", write("other.txt"), write(path), retry, write("db/next.sql"));
    assert.deepEqual(
      [sent(last), count(last.text, "This call did not run"), box.has(`work/${path}`)],
      [["sql"], 1, true],
      target,
    );
    assertExtends(requests.splice(0));
  }
});

test("thirty matching reads leave one copy, also after a resume, and only an edit adds one", async (t) => {
  const { box, pi, requests } = await begin(t, SQL);
  assert.deepEqual(sent(await pi.prompt("go", ...Array(30).fill(read("db/a.sql")))), ["sql"]);
  await pi.stop();
  const resumed = await box.pi({ args: ["--continue"] });
  assert.doesNotMatch(
    (await resumed.prompt("again", write(box.path("work/db/../db/b.sql")))).text,
    /Nothing ran|@sql.*@sql/s,
  );
  box.write({ "work/.pi/rules/db/sql.md": rule("paths: db/**/*.sql", "@edited </pi_context>") });
  const edited = await resumed.prompt("more", read("db/a.sql"));
  assert.deepEqual(sent(edited), ["sql", "edited"]);
  assert.match(edited.text, /supersedes the earlier one.*\n```markdown\n@edited &lt;\/pi_context>/);
  rmSync(box.path("work/.pi/rules"), { recursive: true });
  assert.match((await resumed.prompt("last")).turns.at(-1).text, /The rule-db-sql\S* is withdrawn/);
  assertExtends(requests);
});

test("after a tree move, a fork or compaction a lost rule comes again at its next trigger", async (t) => {
  const { pi } = await begin(t, SQL, { settings: { compaction: { enabled: false, keepRecentTokens: 1 } } });
  const fork = async () => {
    const { entryId } = (await pi.send("get_fork_messages")).messages.findLast(({ text }) => text === "one");
    await pi.send("fork", { entryId });
  };
  for (const lose of [() => pi.command("/do-move one"), fork, () => pi.send("compact")]) {
    await pi.send("new_session");
    await pi.prompt("zero");
    await pi.prompt("one", read("db/a.sql"));
    await pi.prompt("two");
    await lose();
    assert.deepEqual([sent(await pi.prompt("three")), sent(await pi.prompt("four", read("db/a.sql")))], [[], ["sql"]]);
  }
});

test("each kind of trigger fires its rule, and nothing else does", async (t) => {
  const files = {
    "agent/rules/always.md": "@always",
    "agent/rules/forced.md": rule("alwaysApply: true\npaths: nothing", "@forced"),
    "agent/rules/listed.md": rule("description: How to: release", "@listed"),
    "agent/rules/push.md": rule("commands:\n  - git push\n  - terraform * destroy\n  - ^rm\\s", "@push"),
    "agent/rules/edit.md": rule("tools: [edit]", "@edit"),
    "agent/rules/words.md": rule("prompt: schema, Größe", "@words"),
    "agent/rules/web.md": rule('globs: "*.{ts,tsx}, styles/"', "@web"),
    "agent/rules/gemini.md": rule("models: gemini/*", "@gemini"),
    "agent/rules/both.md": rule("models: [gemini-*]\nprompt: schema", "@both"),
    "agent/rules/replaced.md": "@global",
    "work/.pi/rules/replaced.md": rule("prompt: never", "@project"),
  };
  const { box, pi, fresh, requests } = await begin(t, files);
  const fired = async (...args) => (await fresh(...args)).slice(2);
  assert.deepEqual(
    await fresh("schemas in a.tsv, https://x.example/a.ts", bash("echo git pushed rm x"), read("../home/styles/a.css")),
    ["always", "forced"],
  );
  assert.ok(requests[0].head.includes(`${box.path("agent/rules/listed.md")}: How to: release`));
  assert.deepEqual(
    [
      await fired("the SCHEMA"),
      await fired("die größe"),
      await fired("see `@src/a.tsx:12`."),
      await fired("styles/a/b.css"),
    ],
    [["words"], ["words"], ["web"], ["web"]],
  );
  for (const line of ["cd a && git  push", "terraform -chdir=a destroy", "rm a"])
    assert.deepEqual(await fired("go", bash(`${line}; touch ran`)), ["push"], line);
  assert.deepEqual(
    [box.has("work/ran"), await fired("go", call("edit", { path: "a", edits: [{ oldText: "a", newText: "b" }] }))],
    [false, ["edit"]],
  );
  await pi.use("gemini");
  assert.deepEqual(
    sent(await pi.prompt("schema"))
      .slice(3)
      .sort(),
    ["both", "gemini", "words"],
  );
});

test("Claude Code's and Cursor's rules load once imported, each with its own meaning", async (t) => {
  const files = {
    "work/.claude/rules/plain.md": rule("description: Only a label", "@claude"),
    "work/.claude/rules/root.md": rule('paths:\n  - "*.md"', "@root"),
    "work/.cursor/rules/a/ts.mdc":
      "\ufeff---\r\ndescription: \r\nglobs: *.ts,**/*.{js,jsx}\r\nalwaysApply: false\r\n---\r\n@ts\r\n",
    "work/.cursor/rules/list.mdc": rule("globs: [*.py, lib/*]", "@py"),
    "work/.cursor/rules/manual.mdc": rule("description:\nglobs:\nalwaysApply: false", "@manual"),
    "work/.cursor/rules/on.mdc": rule("globs:\nalwaysApply: true", "@on"),
  };
  const { box, pi, fresh } = await begin(t, files);
  assert.deepEqual([await fresh("a.ts"), count(pi.notices.join(), "/brief rules import")], [[], 1]);
  await pi.command("/brief rules import");
  assert.deepEqual(JSON.parse(box.read("agent/pi-brief.json")), { rules: { import: true } });
  assert.deepEqual(await fresh("docs/a.md src/a.ts"), ["claude", "on", "root", "ts"]);
  assert.deepEqual(await fresh("src/a.py"), ["claude", "on", "py"]);
});

test("a broken or misspelt header gives its path and line, and is never always on", async (t) => {
  const cases = {
    typo: [rule("priority: 1\npahts: a", "@x"), ':3: unknown key "pahts"'],
    open: ["---\npaths: a\n", ":1: the front matter has no closing"],
    stray: [rule("paths a", "@x"), ":2: this line"],
    empty: [rule("paths: []", "@x"), ":2: paths: it is empty"],
    glob: [rule('paths: "a{b"', "@x"), ":2: paths: error parsing glob"],
    regex: [rule("prompt: (a", "@x"), ":2: prompt:"],
    maybe: [rule("alwaysApply: sometimes", "@x"), ":2: alwaysApply: it must be"],
  };
  const { pi } = await begin(
    t,
    Object.fromEntries(Object.entries(cases).map(([name, [text]]) => [`agent/rules/${name}.md`, text])),
  );
  assert.deepEqual(sent(await pi.prompt("a")), []);
  for (const [name, [, cause]] of Object.entries(cases))
    assert.ok(pi.notices[0].includes(`rules/${name}.md${cause}`), name);
});

test("the budget sends the highest priorities whole, and names the file of the rest", async (t) => {
  const sized = (header, name) => rule(header, `@${name} ${"x".repeat(390)}`);
  const files = {
    "agent/pi-brief.json": { rules: { budget: 250 } },
    "agent/rules/low.md": sized("paths: a.txt\npriority: -1", "low"),
    "agent/rules/high.md": sized("paths: a.txt\npriority: 5", "high"),
    "agent/rules/on.md": sized("name: on", "on"),
    "agent/rules/unused.md": rule("paths: nowhere/*", "@unused"),
  };
  const { box, pi } = await begin(t, files);
  const last = await pi.prompt("go", write("a.txt"), write("a.txt"), write("a.txt"));
  assert.deepEqual(
    [sent(last), count(last.text, "This call did not run"), count(pi.notices.join(), "read their files: low")],
    [["on", "high"], 1, 1],
  );
  assert.match(
    await pi.command("/brief rules"),
    /high .*fired: write of a.txt\non .*always on\nunused .*match nothing in the repository\nlow .*over the budget/,
  );
  assert.ok(last.text.includes(`${box.path("agent/rules/low.md")}. Read that file`));
  assert.match(await pi.command("/brief"), /^high +rules +delivered.*^low +rules +delivered/ms);
  assert.match((await box.cli("pi-brief", "check")).stdout, /warning: .*rules\.budget \(250 tokens\)/);
  assert.match(
    (await box.cli("pi-brief", "rules", "nowhere/x")).stdout,
    /high .*does not match.*unused .*matches nowhere\/x/s,
  );
});

test("a project's rules follow the trust rules", async (t) => {
  const { box, pi } = await begin(
    t,
    { "work/.pi/rules/a.md": "@project" },
    { settings: { defaultProjectTrust: "never" } },
  );
  assert.deepEqual(sent(await pi.prompt("one")), []);
  await pi.command("/brief allow");
  assert.deepEqual(sent(await pi.prompt("two")), ["project"]);
  assert.deepEqual(sent(await (await box.pi({ args: ["--no-approve"] })).prompt("one")), []);
});
