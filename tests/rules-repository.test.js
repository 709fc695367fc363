// An instruction reaches the model from wherever in a repository it stands, however a file is touched.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertExtends, bash, call, count, sandbox } from "./kit/index.js";

const rule = (header, body) => `---\n${header}\n---\n${body}\n`;
const read = (path) => call("read", { path });
const write = (path) => call("write", { path, content: "x" });
const script = (code) => call("codemode", { code });
const sent = (request) => [...request.text.matchAll(/^%(\w+)/gm)].map((match) => match[1]);
const held = (request) => count(request.text, "did not run");
const SQL = { "work/.pi/rules/sql.md": rule("paths: db/**/*.sql", "%sql"), "work/db/a.sql": "select 1" };
const IMPORT = { "agent/pi-brief.json": { rules: { import: true } } };
const CODEMODE = { defaultTools: ["read", "bash", "edit", "write", "codemode"], codemode: { mode: "only" } };

async function repository(t, files, options) {
  const box = await sandbox(t, { files, ...options });
  box.commit();
  /** Each call of the result is a new session with one prompt. */
  const start = async (more) => {
    const pi = await box.pi(more);
    return async (prompt, ...replies) => (await pi.send("new_session"), pi.prompt(prompt, ...replies));
  };
  return { box, start };
}

test("from a package, each rule's patterns count from where the rule stands", async (t) => {
  const { start } = await repository(t, {
    "work/.pi/rules/root.md": rule("paths: packages/a/src/**", "%root"),
    "work/packages/a/.pi/rules/root.md": rule("paths: src/**", "%own"),
    "work/packages/b/AGENTS.md": "%sibling",
    "work/packages/c/.pi/rules/deploy.md": rule("commands: make deploy", "%deploy"),
    "agent/rules/fromRoot.md": rule("paths: packages/*/src/*", "%fromRoot"),
    "agent/rules/fromStart.md": rule("paths: src/*", "%fromStart"),
    "agent/rules/name.md": rule("paths: '*.txt'", "%name"),
  });
  const fresh = await start({ cwd: "work/packages/a" });
  assert.deepEqual(sent(await fresh("go", write("src/a.ts"))), ["fromRoot", "fromStart", "root", "own"]);
  assert.deepEqual(sent(await fresh("go", bash("cd ../c && make deploy"))), ["deploy"]);
  assert.deepEqual(sent(await fresh("go", write("../b/a.ts"))), ["sibling"]);
  assert.deepEqual(sent(await fresh("go", write("~/src/a.txt"))), ["name"]);
});

test("a nested file arrives before the first write below it, once, and follows edits after a resume", async (t) => {
  const { box } = await repository(t, {
    "work/AGENTS.md": "%top",
    "work/web/AGENTS.md": "%web",
    "work/web/CLAUDE.md": "%shadowed",
    "work/web/ui/CLAUDE.md": "%ui",
    "work/web/.pi/rules/css.md": rule("paths: /ui/*.css", "%css"),
  });
  const pi = await box.pi();
  const retry = () => (assert.ok(!box.has("work/web/ui/new/a.ts")), write("web/ui/new/a.ts"));
  const last = await pi.prompt("go", write("a.ts"), write("web/ui/new/a.ts"), retry, read("web/AGENTS.md"));
  assert.deepEqual([sent(box.provider.requests.at(-2)), held(last)], [["top", "web", "ui"], 1]);
  await pi.stop();
  box.write({ "work/web/ui/CLAUDE.md": "%edited" });
  const resumed = await (await box.pi({ args: ["--continue"] })).prompt("more", write("web/ui/a.css"));
  assert.deepEqual(sent(resumed).slice(-2), ["edited", "css"]);
  assert.doesNotMatch(resumed.text, /withdrawn/);
  assertExtends(box.provider.requests);
  const without = await box.pi({ args: ["--no-context-files"] });
  assert.deepEqual(sent(await without.prompt("go", write("web/ui/a.css"))), ["css"]);
});

test("nothing is discovered in an ignored folder or another repository, but in a submodule", async (t) => {
  const { box, start } = await repository(t, {
    "work/.gitignore": "build/\n.claude\n",
    "lib/AGENTS.md": "%lib",
    ...IMPORT,
  });
  box.commit("lib");
  box.git("work", "submodule", "add", "../lib", "sub");
  box.git("work", "clone", "../lib", "clone");
  box.write({
    "work/build/x/AGENTS.md": "%built",
    "work/node_modules/x/AGENTS.md": "%package",
    "work/app/.claude/rules/a.md": "%app",
  });
  const fresh = await start();
  assert.deepEqual(sent(await fresh("go", bash("cat build/x/a node_modules/x/a clone/a"))), []);
  assert.deepEqual(sent(await fresh("go", bash("cat sub/a app/a"))), ["app", "lib"]);
  const { rules } = JSON.parse((await box.cliIn("work/app", "pi-brief", "rules", "--json")).stdout);
  assert.deepEqual(
    rules.map(({ path }) => path),
    ["work/app/.claude/rules/a.md", "work/sub/AGENTS.md"].map((path) => box.path(path)),
  );
});

test("a path fires its rule however it is spelled, and not when it is only printed", async (t) => {
  const { box, start } = await repository(t, SQL);
  symlinkSync("db", box.path("work/link"));
  const fresh = await start();
  const url = pathToFileURL(box.path("work/db/b.sql")).href;
  for (const reply of [
    write("link/b.sql"),
    write(url),
    write("@db/b.sql"),
    write("DB/B.SQL"),
    bash("cd db && cat <<EOF > b.sql\nx\nEOF"),
    bash("sh -c 'sed -i s/1/2/ db/*'"),
    bash("rm -r db"),
  ]) {
    const last = await fresh("go", reply);
    assert.deepEqual([sent(last), held(last)], [["sql"], 1], JSON.stringify(reply));
  }
  assert.deepEqual([box.has("work/db/b.sql"), box.read("work/db/a.sql")], [false, "select 1"]);
  const reading = await fresh("go", bash("head -1 db/a.sql"));
  assert.deepEqual([sent(reading), held(reading)], [["sql"], 0]);
  assert.deepEqual(sent(await fresh("go", bash("echo db/a.sql > notes"))), []);
  assert.deepEqual(sent(await fresh("このdb/a.sqlを直して")), ["sql"]);
});

test("a read-only command that a rule names is held once", async (t) => {
  const { start } = await repository(t, {
    "agent/rules/env.md": rule("commands: cat .env", "%env"),
    "work/.env": "k3y",
  });
  const retry = (request) => (assert.doesNotMatch(request.text, /k3y/), bash("cat .env"));
  const last = await (await start())("go", bash("cat ./.env"), retry);
  assert.deepEqual([sent(last), held(last), last.text.includes("k3y")], [["env"], 1, true]);
});

test("a script is held for what it names, and its call only while it has changed nothing", async (t) => {
  const { box, start } = await repository(t, SQL, { settings: CODEMODE });
  const fresh = await start({ discover: true });
  const log = 'await tools.bash({ command: "echo ran >> log" });';
  const hidden =
    'await tools.write({ path: ["d", "b", "n"].join("").replace("n", String.fromCharCode(47, 110, 46)) + "sql", content: "x" });';

  const named = await fresh("go", script(`${log} await tools.write({ path: "db/n.sql", content: "x" });`));
  assert.deepEqual([sent(named), held(named), box.has("work/log")], [["sql"], 1, false]);
  const first = await fresh("go", script(`await tools.bash({ command: "ls" }); ${hidden} ${log}`));
  assert.deepEqual([sent(first), box.has("work/db/n.sql"), box.has("work/log")], [["sql"], false, false]);
  const later = await fresh("go", script(`${log} ${hidden}`));
  assert.deepEqual([sent(later), held(later), box.has("work/db/n.sql")], [["sql"], 0, true]);
});

test("without import the files are named, and a project cannot import those of the user's home", async (t) => {
  const { box, start } = await repository(t, {
    "home/.claude/rules/mine.md": "%home",
    "work/.kiro/steering/a.md": "%kiro",
    "work/web/.cursorrules": "%web",
    "work/CLAUDE.md": "%top\n@docs/style.md",
    "work/docs/style.md": "%style",
  });
  for (const verb of ["rules", "check"])
    assert.match((await box.cli("pi-brief", verb)).stdout, /\.kiro\/steering\/a\.md.*web\/\.cursorrules/s);
  const fresh = await start();
  box.write({ "work/.pi/pi-brief.json": { rules: { import: true } } });
  assert.deepEqual(sent(await fresh("go")).sort(), ["kiro", "style", "top"]);
  box.write(IMPORT);
  assert.deepEqual(sent(await fresh("see web/a.ts")).sort(), ["home", "kiro", "style", "top", "web"]);
});

test("a nested file that links out of the project waits for approval", async (t) => {
  const { box } = await repository(t, { "home/private.md": "%private" });
  mkdirSync(box.path("work/web"));
  symlinkSync(box.path("home/private.md"), box.path("work/web/AGENTS.md"));
  const pi = await box.pi();
  assert.deepEqual(sent(await pi.prompt("go", write("web/a"))), []);
  await pi.notice(/private\.md, which is outside the project/);
  await pi.command("/brief allow");
  assert.deepEqual(sent(await pi.prompt("go", write("web/a"))), ["private"]);
});

test("the default budget is a tenth of the context window", async (t) => {
  const sized = (name, tokens) => `%${name} ${"word ".repeat(tokens * 0.8)}`;
  const files = { "agent/rules/a.md": sized("fits", 15_000), "agent/rules/b.md": sized("over", 15_000) };
  const { start } = await repository(t, files, { model: { contextWindow: 200_000 } });
  const request = await (await start())("go");
  assert.deepEqual([sent(request), count(request.head, "b.md. Read that file")], [["fits"], 1]);
});
