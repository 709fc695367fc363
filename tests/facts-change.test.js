import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { test } from "node:test";
import {
  assertExtends,
  bash,
  CONTROLS,
  call,
  count,
  globalItems,
  NEVER,
  PATIENT,
  projectItems,
  sandbox,
  section,
  Tui,
  trailing,
} from "./kit/index.js";

/** Prints how often it has run. */
const COUNTER = "{{exec:echo >> ~/runs; grep -c '' ~/runs}}";
const ON_CHANGE = { refresh: "change" };
const read = call("read", { path: "a.rs" });
const write = (path) => call("write", { path, content: "new" });
const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });
/** No reading of this line tells which files it writes. */
const unseen = (line) => bash(`echo ${btoa(line)} | base64 -d | sh`);

async function begin(t, options, { files, settings, content = COUNTER, ...piOptions } = {}) {
  const all = { ...PATIENT, ...globalItems(trailing("runs", content, options)), "work/a.rs": "old", ...files };
  const box = await sandbox(t, { files: all, settings });
  const pi = await box.pi(piOptions);
  /** The value in each request of a prompt. */
  const values = async (...replies) => {
    const from = box.provider.requests.length;
    await pi.prompt("go", ...replies);
    return box.provider.requests.slice(from).map((request) => Number(request.latest("runs")));
  };
  return { box, pi, values };
}

test("reading runs nothing, and each reply that may have written costs one run", async (t) => {
  const { box, pi, values } = await begin(t, ON_CHANGE);
  assert.deepEqual(await values(read, bash("ls | wc -l"), bash("cat gone")), [1, 1, 1, 1]);
  assert.deepEqual(await values(read), [1, 1]);
  assert.deepEqual(
    await values(together(write("b"), write("c")), read, unseen("true"), bash("touch d; false")),
    [1, 2, 2, 3, 4],
  );
  assert.doesNotMatch(box.provider.requests.at(-1).text, /runs:pending/);
  assertExtends(box.provider.requests);
  assert.deepEqual(pi.notices, []);
});

test("without watch, an editor's write counts at the next prompt, and the command's own never does", async (t) => {
  const { box, values } = await begin(t, ON_CHANGE, { content: `{{exec:echo >> log; grep -c '' log}}` });
  assert.deepEqual([await values(), await values(), await values()], [[1], [1], [1]]);
  box.write({ "work/a.rs": "edited" });
  assert.deepEqual([await values(read), await values()], [[2, 2], [2]]);
});

test("refresh on write runs at each prompt and after each reply that may have written", async (t) => {
  const { box, values } = await begin(t, { refresh: "write" });
  const [first] = await values();
  const since = async (...replies) => (await values(...replies)).map((value) => value - first);
  assert.deepEqual(await since(read, bash("ls")), [1, 1, 1]);
  assert.deepEqual(await since(together(write("b"), write("c")), read, unseen("true")), [2, 3, 3, 4]);
  assert.doesNotMatch(box.provider.requests.at(-1).text, /runs:pending/);
  assertExtends(box.provider.requests);
});

test("refresh on write has the state after the last of several calls", async (t) => {
  const { pi } = await begin(t, { refresh: "write" }, { content: "{{exec:cat a.rs}}" });
  const calls = together(write("b"), bash("sleep 0.2; echo late > a.rs"), write("c"));
  assert.equal((await pi.prompt("go", calls)).latest("runs"), "late");
});

test("the command runs after the call has ended, also in the section and after Esc", async (t) => {
  const files = globalItems(section("text", "{{exec:cat a.rs}}", ON_CHANGE));
  const { box, pi } = await begin(t, {}, { files });
  assert.equal((await pi.prompt("go", bash("sleep 0.3; echo late > a.rs"))).latest("text"), "late");

  const stopped = pi.prompt("go", bash("echo stopped > a.rs; echo ready; sleep 600"), NEVER);
  await pi.until(
    (event) => event.type === "tool_execution_update" && /ready/.test(JSON.stringify(event.partialResult)),
  );
  pi.write({ type: "abort" });
  await stopped;
  box.provider.script.length = 0;
  assert.equal((await pi.prompt("again")).latest("text"), "stopped");
});

test("a call that was blocked or held has written nothing", async (t) => {
  const files = {
    "agent/rules/lock.md": "---\npaths: '*.lock'\naction: block\n---\nLeave it.",
    "agent/rules/sql.md": "---\npaths: '*.sql'\n---\nName each column.",
  };
  const guard = `export default (pi) => pi.on("tool_call", ({ input }) => ({ block: input.path === "theirs" }))`;
  const { values } = await begin(t, ON_CHANGE, { files, after: [guard] });
  assert.deepEqual(await values(write("a.lock"), write("theirs"), write("a.sql"), write("a.sql")), [1, 1, 1, 1, 2]);
});

test("another extension's tool counts unless it is read-only, and a script counts by its calls", async (t) => {
  const tools = `export default (pi) => {
    for (const [name, readOnlyHint] of [["subagent", undefined], ["lookup", true]])
      pi.registerTool({ name, label: name, description: name, parameters: { type: "object", properties: {} },
        annotations: { readOnlyHint }, execute: async () => ({ content: [{ type: "text", text: "ok" }] }) });
  }`;
  const settings = { defaultTools: ["read", "write", "codemode"] };
  const { values } = await begin(t, ON_CHANGE, { settings, discover: true, after: [tools] });
  assert.deepEqual(await values(call("lookup", {}), call("subagent", {})), [1, 1, 2]);
  const script = (code) => call("codemode", { code });
  assert.deepEqual(
    await values(script('await tools.read({ path: "a.rs" })'), script('await tools.write({ path: "b", content: "" })')),
    [2, 2, 3],
  );
});

test("the user's own command counts once, unless it only reads", async (t) => {
  const { pi, values } = await begin(t, ON_CHANGE);
  assert.deepEqual(await values(), [1]);
  await pi.send("bash", { command: "ls" });
  assert.deepEqual(await values(), [1]);
  await pi.send("bash", { command: "touch b", excludeFromContext: true });
  assert.deepEqual([await values(), await values()], [[2], [2]]);
});

test("the user's own command counts also on a branch that they have left", async (t) => {
  const { pi, values } = await begin(t, ON_CHANGE, { after: [CONTROLS] });
  await pi.prompt("one");
  await pi.prompt("two");
  await pi.send("bash", { command: "touch b" });
  await pi.command("/do-move two");
  assert.deepEqual(await values(), [2]);
});

test("with watch alone, only a matching file counts, whoever wrote it", async (t) => {
  const files = { "work/.gitignore": "target", "work/target/x.rs": "" };
  const { box, pi, values } = await begin(t, { watch: "*.{rs,toml}, !gen/" }, { files });
  assert.deepEqual(await values(write("notes.md"), write("gen/b.rs"), write("src/B.RS")), [1, 1, 1, 2]);
  assert.deepEqual(
    await values(unseen("echo x > target/x.rs"), unseen("echo changed > a.rs"), unseen("rm -r src")),
    [2, 2, 3, 4],
  );
  box.write({ "work/notes.md": "from an editor" });
  assert.deepEqual(await values(), [4]);
  box.write({ "work/Cargo.toml": "from an editor" });
  assert.deepEqual([await values(), await values()], [[5], [5]]);
  rmSync(box.path("work/a.rs"));
  assert.deepEqual(await values(), [6]);
  assert.deepEqual(pi.notices, []);
});

test("a command that writes a file which it watches comes to rest", async (t) => {
  const { values } = await begin(t, { watch: ["*"] }, { content: COUNTER.replaceAll("~/", "") });
  await values();
  const [settled] = await values();
  assert.deepEqual([await values(read), await values()], [[settled, settled], [settled]]);
});

for (const options of [ON_CHANGE, { watch: ["*.rs"] }]) {
  test(`a slow command is behind until it has seen the last write: ${JSON.stringify(options)}`, async (t) => {
    // Each run reports that it has read the file, and then waits to be let go.
    const content = "{{exec:cat a.rs; if [ -p ~/gate ]; then cat ~/began ~/gate; fi}}";
    const files = { "agent/pi-brief.json": {} };
    const { box, pi } = await begin(t, { ...options, waitMs: 0 }, { content, files });
    assert.equal((await pi.prompt("go")).latest("runs"), "old");
    execFileSync("mkfifo", ["began", "gate"], { cwd: box.path("home") });
    const pass = (name) => writeFile(box.path(`home/${name}`), "");
    const after = (names, reply) => async () => {
      for (const name of names) await pass(name);
      return reply;
    };

    const writes = [bash("echo one > a.rs"), after(["began"], unseen("echo three > a.rs"))];
    await pi.prompt("go", ...writes, after(["gate", "began"], read));
    const [, , first, second, third] = box.provider.requests;
    const state = (request) => [request.latest("runs"), count(request.text, "<runs:pending>")];
    assert.deepEqual([first, second, third].map(state), [
      ["old", 1],
      ["old", 1],
      ["one", 2],
    ]);

    await pass("gate");
    let request;
    do request = await pi.prompt("and now?");
    while (request.latest("runs") !== "three");
    assert.equal(request.latest("runs:pending"), null);
  });
}

test("in the TUI, a slow command hears of an editor's change at the first keystroke", async (t) => {
  const item = trailing("text", "{{exec:cat a.rs; if [ -p ~/gate ]; then cat ~/gate; fi}}", {
    watch: "*.rs",
    waitMs: 0,
  });
  const box = await sandbox(t, { files: { ...globalItems(item), "work/a.rs": "old" } });
  const tui = await Tui.start(box);
  await tui.see(/pi-brief.ts/);
  await tui.enter("hello");
  await tui.see((screen) => screen.includes("Done.") && !screen.includes("Working"));
  execFileSync("mkfifo", [box.path("home/gate")]);
  box.write({ "work/a.rs": "edited" });
  await tui.press("x");
  await writeFile(box.path("home/gate"), "");
  assert.equal(box.provider.requests.length, 1);
});

test("a wrong or needless watch is reported, and the item still refreshes", async (t) => {
  const files = globalItems(
    trailing("runs", COUNTER, { watch: ["*.rs", "[z-a]"] }),
    trailing("text", "{{exec:cat a.rs}}", { watch: "*.rs", refresh: "session" }),
    trailing("plain", "words", { watch: "*.rs" }),
    trailing("number", "{{exec:true}}", { watch: 5 }),
  );
  const { box, values } = await begin(t, {}, { files });
  assert.deepEqual(await values(read, write("a.rs")), [1, 1, 2]);
  assert.equal(box.provider.requests.at(-1).latest("text"), "new");
  const { stdout } = await box.cli("pi-persist", "list");
  for (const problem of [/z-a.*after every write/, /"session" is ignored/, /without a command/, /a list of patterns/])
    assert.match(stdout, problem);
});

test("a project's watch counts from its folder, and a change to it needs approval again", async (t) => {
  const item = (watch) => projectItems(trailing("runs", COUNTER, { watch }));
  const box = await sandbox(t, { files: { ...PATIENT, ...item("src/**"), "work/sub/a": "" } });
  box.commit();
  const pi = await box.pi({ cwd: "work/sub", args: ["--approve"] });
  await pi.command("/brief allow");
  assert.equal((await pi.prompt("go", write("src/a"), write("../src/a"))).latest("runs"), "2");
  box.write(item("~/**"));
  assert.equal((await pi.prompt("go")).latest("runs"), null);
});

test("a contribution can refresh on change, and is told that it cannot watch", async (t) => {
  const extension = `export default () => {
    const counter = (calls) => () => String(++calls);
    const contributions = new Map([["runs", { content: counter(0), refresh: "change" }], ["b", { content: counter(0), watch: ["*.rs"] }]]);
    globalThis[Symbol.for("pi-persist/messages/v1")] = { protocol: "pi-persist/messages", version: 1, contributions };
  }`;
  const { box, pi, values } = await begin(t, {}, { files: globalItems(), before: [extension] });
  assert.deepEqual([await values(read, write("b"), read), await values()], [[1, 1, 2, 2], [2]]);
  assert.equal(box.provider.requests.at(-1).latest("b"), "2");
  assert.deepEqual(pi.notices, [
    `pi-brief: contribution "b": "watch" is only for files' items; it is refreshed after every write`,
  ]);
});
