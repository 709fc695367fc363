import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { assertExtends, bash, CONTROLS, count, example, NEVER, sandbox, TARGETS } from "./kit/index.js";

const CONFIG = "agent/prefills/config.json";
const FILES = { ...example("a"), ...example("b"), [CONFIG]: { schemaVersion: 2, defaultProfileId: "a" } };
const sent = (request) => [...request.conversation.matchAll(/^(\w+) question/gm)].map((match) => match[1]);

async function begin(t, { files, settings, ...options } = {}) {
  const box = await sandbox(t, { files: { ...FILES, ...files }, settings });
  const pi = await box.pi({ ...options, after: [CONTROLS, ...(options.after ?? [])] });
  const next = async (on = pi) => sent(await on.prompt("hello"));
  return { box, pi, next, fresh: async () => (await pi.send("new_session")) && next() };
}

test("a project's example does not replace the user's of the same id", async (t) => {
  const theirs = (id) => ({
    [`work/.pi/prefills/${id}/user.md`]: "project question",
    [`work/.pi/prefills/${id}/assistant.md`]: "project answer",
  });
  const { box, pi, next, fresh } = await begin(t, { files: { ...theirs("a"), ...theirs("b"), ...theirs("c") } });
  assert.deepEqual(await next(), ["a"]);
  assert.deepEqual(await next(await box.pi({ args: ["--prefill", "b"] })), ["b"]);
  assert.match((await box.cli("pi-brief", "examples", "preview", "b")).stdout, /b question/);
  box.write({ "work/.pi/prefills/config.json": { schemaVersion: 2, defaultProfileId: "b" } });
  assert.deepEqual(await fresh(), ["project"]);
  await pi.command("/prefill use b");
  assert.deepEqual(await fresh(), ["b"]);
  box.write({ "agent/prefills/b/user.md": "" });
  assert.deepEqual(await fresh(), []);
  await pi.command("/prefill use c");
  assert.deepEqual(await fresh(), ["project"]);
});

test("on every API the exchanges come first, as illustrations, and requests extend", async (t) => {
  const { box, pi } = await begin(t, {
    files: example("a", { "user.2.md": "line\r\nends\r\n", "assistant.2.md": "second" }),
  });
  for (const [target, { continues }] of Object.entries(TARGETS)) {
    await pi.send("new_session");
    await pi.use(target);
    await pi.prompt("real", bash("true"));
    const { turns, head, continued } = await pi.prompt("two");
    assert.deepEqual(
      turns.slice(0, 4).map(({ text }) => text),
      ["a question", "a answer", "line\nends\n", "second"],
      target,
    );
    assert.match(turns[4].text, /^real/);
    assert.match(head, /opens with an example, which ends with the reply that begins/);
    assert.equal(continued, Boolean(continues));
    assertExtends(box.provider.requests.splice(0));
  }
  assert.deepEqual(pi.notices, []);
});

test("a conversation keeps its example through edits, deletion, use, off, resume and compaction", async (t) => {
  const { box, pi, next } = await begin(t, {
    target: "claude-threads",
    settings: { compaction: { enabled: false, keepRecentTokens: 1 } },
  });
  await next();
  box.write(example("a", { "user.md": "edited question" }));
  await next();
  await pi.command("/prefill use b");
  await pi.command("/prefill off");
  rmSync(box.path("agent/prefills/a"), { recursive: true });
  await pi.stop();
  const resumed = await box.pi({ target: "claude-threads", args: ["--continue"] });
  assert.deepEqual(await next(resumed), ["a"]);
  assertExtends(box.provider.requests);
  await resumed.send("compact");
  assert.match((await resumed.prompt("after")).conversation, /^a question\na answer\n.*summary/s);
  assert.ok(box.provider.asides.every((summary) => sent(summary).length === 0));
});

test("a choice affects new conversations only, and a move to the first prompt begins one", async (t) => {
  const { pi, next, fresh } = await begin(t, { files: { [CONFIG]: { schemaVersion: 1 } } });
  assert.deepEqual(sent(await pi.prompt("first")), []);
  await pi.command("/prefill use b");
  assert.deepEqual(await next(), []);
  await pi.command("/do-move first");
  assert.deepEqual(sent(await pi.prompt("again")), ["b"]);
  await pi.command("/prefill use a");
  await pi.command("/do-move again");
  assert.deepEqual([await next(), await fresh()], [["a"], ["a"]]);
});

test("an aborted first run, a ! command and another extension's message do not prevent it", async (t) => {
  const other = `export default (pi) => pi.on("before_agent_start", () => ({ message: { customType: "x", content: "theirs", display: false } }))`;
  const { box, pi, next } = await begin(t, { before: [other] });
  await pi.send("bash", { command: "echo hi" });
  const [arrived, run] = [once(box.provider, "request"), pi.prompt("first", NEVER)];
  await arrived;
  await pi.send("abort");
  assert.deepEqual([sent(await run), await next()], [["a"], ["a"]]);
});

test("a choice, then the model's binding, the provider's and the default decide", async (t) => {
  const rule = (profileId, provider, model) => ({ id: `for-${profileId}`, profileId, provider, model });
  const bindings = [rule("b", "chat"), rule("c", "chat", "m"), rule("b", "gemini", "*"), rule("gone", "codex", null)];
  const { box, pi, next } = await begin(t, {
    files: { ...example("c"), [CONFIG]: { schemaVersion: 1, defaultProfileId: "a", bindings } },
  });
  const on = async (target) => (await pi.send("new_session")) && (await pi.use(target)) && next();
  assert.deepEqual(
    [await on("chat"), await on("gemini"), await on("claude"), await on("codex")],
    [["c"], ["b"], ["a"], []],
  );
  assert.match(pi.notices.join(), /no example is sent: .*example "gone" is unavailable/);
  box.write({ [CONFIG]: { schemaVersion: 2, bindings: [{ ...rule("b", "chat"), modle: "x" }] } });
  assert.deepEqual(await on("chat"), []);
  assert.match(pi.notices.at(-1), /config.json:8: unknown key "bindings.0.modle"/);
  await pi.command("/prefill use b");
  assert.deepEqual(await on("chat"), ["b"]);
});

test("nothing in a project takes the user's example away", async (t) => {
  const { box, fresh } = await begin(t);
  for (const files of [
    { "work/.pi/prefills/config.json": "{" },
    { "work/.pi/prefills/config.json": { schemaVersion: 2, defaultProfileId: "gone" } },
    { "work/.pi/pi-assistant-prefill/selection.json": { schemaVersion: 1, profileId: null, disabled: true } },
    { "work/.pi/pi-brief.json": "{" },
    { "work/.pi/pi-brief.json": { prefill: { enabled: false } } },
  ]) {
    box.write(files);
    assert.deepEqual(await fresh(), ["a"], JSON.stringify(files));
  }
});

test("apply and remove change the running conversation, after naming the cost", async (t) => {
  const { pi, next } = await begin(t);
  await next();
  assert.match(
    await pi.command("/prefill apply b"),
    /^The next request misses the prompt cache: about \d+ tokens, or \$.*\n.*"b"/,
  );
  assert.deepEqual(await next(), ["b"]);
  assert.match(await pi.command("/prefill remove"), /misses the prompt cache/);
  await pi.command("/do-reload");
  assert.deepEqual(await next(), []);
});

test("flags and variables act for one process, and subagents get none unless asked", async (t) => {
  const { box, next } = await begin(t);
  await next();
  const start = async (env, ...args) => next(await box.pi({ env, args }));
  const child = { PI_SUBAGENT_CHILD: "1" };
  assert.deepEqual(await start({}, "--continue", "--prefill-off"), []);
  assert.deepEqual(await start({ PI_PREFILL_OFF: "1" }, "--continue"), []);
  assert.deepEqual(await start({ PI_PREFILL_OFF: "0" }, "--continue"), ["a"]);
  assert.deepEqual([await start({}, "--prefill", "b"), await start({ PI_PREFILL_OFF: "true" })], [["b"], []]);
  assert.deepEqual([await start(child), await start(child, "--prefill", "b")], [[], ["b"]]);
  box.write({ "agent/pi-brief.json": { prefill: { subagents: true } } });
  assert.deepEqual([await start(child), box.has("agent/pi-assistant-prefill")], [["a"], false]);
});

test("under another extension's whole prompt the example explains itself", async (t) => {
  const { pi } = await begin(t, {
    after: [`export default (pi) => pi.on("before_agent_start", () => ({ systemPrompt: "Mine." }))`],
  });
  assert.match((await pi.prompt("hello")).turns[0].text, /example did not happen.*\n\na question$/s);
});

test("a conversation that pi-assistant-prefill began continues with its example", async (t) => {
  const files = example("a", {
    "profile.json": '{"schemaVersion":1,"id":"a","name":"A","description":"d"}',
    "user.md": "Q\n",
    "assistant.md": "R\n",
  });
  const record = {
    schemaVersion: 1,
    applicationId: crypto.randomUUID(),
    profileId: "a",
    combinedBytes: 4,
    revision: "5278a1fb84f140bf8e3edb3acd216e7146c7f5111a5752eaa919300be642fded",
  };
  const original = `export default (pi) => pi.on("before_agent_start", () => {
    for (const phase of ["intent", "projected", "committed"]) pi.appendEntry("pi-assistant-prefill.application", { ...${JSON.stringify(record)}, phase });
  })`;
  const box = await sandbox(t, { files });
  const old = await box.pi({ self: [], after: [original] });
  await old.prompt("one");
  await old.stop();

  box.write({ "agent/prefills/a/user.md": "changed" });
  const pi = await box.pi({ args: ["--continue"] });
  assert.match((await pi.prompt("two")).conversation, /^one/);
  assert.equal(count(pi.notices.join(), "has changed since"), 1);
  box.write(files);
  assert.match((await pi.prompt("three")).conversation, /^Q\n\nR\n\none/);
  box.write({ "agent/prefills/a/user.md": "changed" });
  assert.match((await pi.prompt("four")).conversation, /^Q\n\nR\n\none/);
  assert.deepEqual([pi.entries("pi-brief.example").length, pi.entries("pi-assistant-prefill.application")], [1, []]);
});

test("ordinary files work", async (t) => {
  const files = {
    "home/dots/user.md": Buffer.from("\ufefflinked question", "utf16le"),
    "home/dots/assistant.md": "\ufeffanswer",
    "home/config.json": '// mine\r\n{"$schema": "x", "schemaVersion": 2, "defaultProfileId": "linked",}',
    "agent/prefills/.git/HEAD": "",
    "agent/prefills/.DS_Store": "",
    ...example("b", { "profile.json": { $schema: "x", schemaVersion: 1, id: "b", name: "B", description: "" } }),
  };
  const { box, pi, next } = await begin(t, { files });
  rmSync(box.path(CONFIG));
  symlinkSync(box.path("home/config.json"), box.path(CONFIG));
  symlinkSync(box.path("home/dots"), box.path("agent/prefills/linked"));
  assert.deepEqual(await next(), ["linked"]);
  assert.equal(await pi.command("/prefill"), "a: A — About a\nb: B\nlinked: linked");
});

test("a move to the first prompt with a summary keeps the conversation's example", async (t) => {
  const mover = `export default (pi) => pi.registerCommand("sum-up", { handler: (_, ctx) =>
    ctx.navigateTree(ctx.sessionManager.getBranch().find((it) => it.message?.role === "user").id, { summarize: true }) })`;
  const { box, pi, next } = await begin(t, { after: [mover] });
  await next();
  await pi.command("/prefill use b");
  await pi.command("/sum-up");
  assert.deepEqual([await next(), box.provider.asides.length], [["a"], 1]);
});
