import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { History } from "../extension/history.ts";
import {
  ALL_TARGETS,
  bash,
  CONTROLS,
  count,
  example,
  globalItems,
  profiles,
  ROOT,
  sandbox,
  trailing,
  WORKFLOW,
} from "./kit/index.js";

const FILES = {
  ...globalItems(
    trailing("secret", "{{exec:echo hush-$((1+1))}}"),
    trailing("elsewhere", "x", { providers: ["other"] }),
  ),
  ...profiles("agent", { house: "House style.\nSecond line.", audit: "Audit style." }, { defaultProfile: "house" }),
  ...example("a"),
  "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "a" },
};
const THEIRS = `export default (pi) => pi.on("before_agent_start", (event) => { event.systemPromptOptions.sections.theirs = "Mood: " + (event.prompt === "cross" ? "cross" : "calm"); })`;
const LONG = bash("seq 2000");

async function begin(t, { files, settings, ...options } = {}) {
  const box = await sandbox(t, { files: { ...FILES, ...files }, settings });
  const pi = await box.pi(options);
  const view = async (name = "") => (await pi.command(`/brief ${name}`), pi.entries("pi-brief.report").at(-1));
  return { box, pi, view };
}

test("on every API the overview equals what the provider received", async (t) => {
  const { pi, view } = await begin(t, { before: [THEIRS] });
  for (const target of Object.keys(ALL_TARGETS)) {
    await pi.send("new_session");
    await pi.use(target);
    const request = await pi.prompt("hello", LONG);
    const { texts, skipped, parts, reportedTokens, mayChangeLater } = await view();
    assert.deepEqual([...new Set(texts.map(({ status }) => status))], ["delivered"], target);
    assert.ok(texts.every(({ text }) => text === null || request.text.includes(text)));
    assert.deepEqual(
      [reportedTokens, mayChangeLater, skipped.map(({ name }) => name)],
      [request.usage.total, false, ["elsewhere"]],
      target,
    );
    const names = (author) => parts.filter((part) => part.author === author).map(({ name }) => name);
    assert.deepEqual(
      [names("Pi's prompt"), names("other extensions")],
      [["preamble", "tools", "rules", "docs", "model", "cwd"], ["theirs"]],
      target,
    );
    const estimate = parts.reduce((sum, part) => sum + part.estimatedTokens, 0);
    assert.ok(Math.abs(estimate / reportedTokens - 1) < 0.25, `${target}: ${estimate} of ${reportedTokens}`);
  }
  assert.equal(count(await pi.sessionText(), "hush-2"), 0);
  assert.doesNotMatch((await pi.prompt("again")).text, /estimatedTokens|Last request/);
});

test("before the first request it is a dry run, and later extensions are mentioned", async (t) => {
  const { box, pi, view } = await begin(t, { after: [CONTROLS] });
  await pi.command("/sp use audit");
  const dry = await view();
  assert.deepEqual(
    [dry.sent, box.provider.requests, pi.entries("pi-brief.head"), pi.entries("pi-brief.example")],
    [false, [], [], []],
  );
  await pi.prompt("hello");
  const real = await view();
  const essence = ({ texts }) =>
    texts.filter(({ name }) => name !== "operator_context").map(({ name, text, place }) => [name, text, place]);
  assert.deepEqual([essence(dry), real.mayChangeLater], [essence(real), true]);
});

test("installed as a package, it mentions later extensions only if a package follows it", async (t) => {
  const files = { "theirs/package.json": { pi: { extensions: ["./a.js"] } }, "theirs/a.js": THEIRS };
  for (const [packages, expected] of [
    [["../theirs", ROOT], false],
    [[ROOT, "../theirs"], true],
  ]) {
    const { pi, view } = await begin(t, { files, settings: { packages }, self: [], discover: true });
    assert.match((await pi.prompt("hello")).text, /Mood: calm/);
    assert.equal((await view()).mayChangeLater, expected);
  }
});

test("each miss is put down to the block that changed, or to its event", async (t) => {
  const editor = `export default (pi) => pi.on("context", ({ messages }) => {
    if (messages.some((it) => it.content?.[0]?.text === "edit")) messages[0].content[0].text = "first, edited";
  })`;
  const { pi, view } = await begin(t, {
    before: [THEIRS, CONTROLS, editor],
    settings: { compaction: { enabled: false, keepRecentTokens: 1 } },
  });
  await pi.prompt("first", LONG);
  const cause = async (prompt = "next", ...replies) => (
    await pi.prompt(prompt, ...replies), (await view("cache")).requests.at(-1)
  );
  assert.equal((await cause()).miss, null);

  const crossed = await cause("cross");
  assert.deepEqual(
    [crossed.cause, crossed.diff.map((line) => line.slice(0, 10))],
    ["another extension's section <theirs> changed", ["Mood: calm", "Mood: cros"]],
  );
  assert.ok(crossed.miss.dollars > 0.005);
  await cause();
  await pi.command("/sp use audit");
  assert.equal((await cause()).cause, "pi-brief's system_profile changed");
  await pi.command("/do-tools read,bash,edit");
  assert.match((await cause()).cause, /the tool "write"/);
  assert.match((await cause("edit")).cause, /another extension changed or removed message 3 \(user\)/);
  assert.match((await cause("next", { text: "ok", usage: { read: 0, input: 5000 } })).cause, /^unknown/);
  await pi.use("bedrock");
  assert.match((await cause()).cause, /model changed from claude\/m to bedrock/);
  await pi.send("compact");
  assert.equal((await cause("next", { text: "ok", usage: { read: 0, input: 5000 } })).cause, "compaction");
  assert.match(
    await pi.command("/brief cache"),
    /^Cache: \d misses cost \$0.*Request 4 missed \d.\dk tokens, \$0.0\d+\n +another extension's section.*- Mood: calm\n +\+ Mood: cross\n.*█ read/s,
  );
});

test("an idle gap is an expiry, and an unsaved tail loses the thread without a miss", async (t) => {
  const later = `export default (pi) => { let hours = 0; pi.on("message_end", ({ message }) => message.role === "assistant" ? { message: { ...message, timestamp: message.timestamp + 3600000 * hours++ } } : undefined); }`;
  const idle = await begin(t, { before: [later] });
  await idle.pi.prompt("one", LONG, { text: "ok", usage: { read: 0, input: 5000 } });
  assert.equal((await idle.view("cache")).requests[1].cause, "the cache expired after 60 idle minutes");

  for (const target of ["claude-threads", "codex"]) {
    const { box, pi, view } = await begin(t, { target });
    await pi.prompt("one", LONG);
    box.write(globalItems(trailing("live", "hush-3", { saved: false })));
    await pi.prompt("two", bash("true"));
    const { requests } = await view("cache");
    assert.deepEqual(
      requests.map(({ lostContinuation }) => lostContinuation),
      [false, false, false, true],
      target,
    );
    assert.deepEqual(
      [requests[3].miss, requests[3].cause, count(await pi.sessionText(), "hush-3")],
      [null, "pi-brief's unsaved tail moved", 0],
    );
  }
});

test("timings name each feature and command", async (t) => {
  const { pi, view } = await begin(t, {
    files: globalItems(trailing("slow", "{{exec:sleep 0.05}}", { waitMs: 30_000 })),
  });
  await pi.prompt("one", bash("true"));
  const { timings, totalMs } = await view("timings");
  assert.deepEqual(
    timings.map(({ name }) => name),
    ["facts", "sleep 0.05", "routing", "rules", "prefill", "delivery"],
  );
  assert.ok(timings[1].ranMs >= 50 && totalMs >= timings[1].addedMs);
});

test("check lists every file's problems, unapproved commands, originals and the CLI", async (t) => {
  const { box, view } = await begin(t);
  assert.equal((await box.cli("pi-brief", "check")).code, 0);
  box.write({
    "agent/pi-brief.json": '{\n"fact": {}}',
    "agent/system-prompts/config.json": { defaultProfile: "gone" },
    "agent/prefills/a/user.md": " ",
    "agent/prompt-suggester/config.json": "{",
    "agent/rules/bad.md": "---\npath: a\n---\nx",
    "work/.pi/pi-persist.json": { items: [trailing("cmd", "{{exec:touch ran}}"), 5] },
    "agent/settings.json": { packages: ["npm:pi-prompt-profiles"] },
  });
  const { problems, originals, cli } = await view("check");
  const places = problems.map(
    ({ path, line, isWarning }) => `${isWarning ? "warning" : "error"} ${path.slice(box.root.length + 1)}:${line}`,
  );
  assert.deepEqual([...new Set(places)].sort(), [
    "error agent/pi-brief.json:2",
    "error agent/prefills/a/user.md:null",
    "error agent/prompt-suggester/config.json:1",
    "error agent/rules/bad.md:2",
    "error agent/system-prompts/config.json:2",
    "error work/.pi/pi-persist.json:8",
    "warning work/.pi/pi-persist.json:null",
  ]);
  assert.deepEqual(
    [originals, (await box.node([cli, "check"])).code, box.has("work/ran")],
    [["pi-prompt-profiles"], 1, false],
  );
});

test("show is a dry run that writes nothing, and init --starter writes files that pass check", async (t) => {
  const box = await sandbox(t, {
    files: {
      ...WORKFLOW,
      ...profiles("agent", { big: "Big." }, { bindings: [{ id: "b", profile: "big", match: [{ provider: "acme" }] }] }),
    },
  });
  const before = readdirSync(box.path("agent"));
  const { stdout } = await box.cli(
    "pi-brief",
    "show",
    "--model",
    "acme/x",
    "--prompt",
    "Add a button to export the chart as an image",
  );
  assert.match(
    stdout,
    /-\nbig +profiles +would be sent .*binding b matches acme\/x.*feature-development-workflow.*current_datetime.*── big\nBig\./s,
  );
  assert.deepEqual(readdirSync(box.path("agent")), before);

  assert.match(
    (await box.cli("pi-brief", "init", "--starter")).stdout,
    /^wrote .*pi-brief.json\n.*\nkept .*config.json/,
  );
  assert.match((await box.cli("pi-brief", "check")).stdout, /^0 errors, 0 warning/);
});

test("the text form has the user's texts first under their own names, and the data keeps the tags", async (t) => {
  const { pi } = await begin(t, { files: { "agent/rules/db/sql.md": "Name each column." } });
  await pi.prompt("hello");
  const names = (await pi.command("/brief")).match(/^\S.*?(?= {2,}\w+ +delivered)/gm);
  assert.deepEqual(names.slice(0, 5).sort(), ["a: assistant", "a: user", "db/sql", "house", "secret"]);
  assert.ok(names.slice(5).includes("operator_context"));
  const { texts } = pi.entries("pi-brief.report").at(-1);
  assert.match(texts.find(({ title }) => title === "db/sql").name, /^rule-db-sql-/);
});

test("earlier payloads share what has not changed, and the oldest go when too much has", async () => {
  const history = new History({ conversation: ["messages"], system: ["system"], tools: ["tools"] });
  const payload = (count, system = "") => ({
    system,
    tools: [{ name: "read" }],
    messages: Array.from({ length: count }, (_, index) => ({ role: "user", content: `message ${index}` })),
  });
  for (const number of [1, 2, 3]) history.keep(number, payload(150 * number), 1);
  const [first, second] = [await history.payload(1), await history.payload(2)];
  assert.deepEqual([first, second], [payload(150), payload(300)]);
  assert.ok(first.tools === second.tools && first.messages.every((it, index) => it === second.messages[index]));

  for (const number of [4, 5, 6]) history.keep(number, payload(1, String(number).repeat(9_000_000)), 1);
  assert.deepEqual([await history.payload(4), (await history.payload(5)).system[0]], [undefined, "5"]);
});
