// All features together, in conversations that take an unusual course.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as kit from "./kit/index.js";

const { assertExtends, bash, call } = kit;
const FEATURE = "Add a button to export the chart as an image";
const OVERFLOW = { status: 400, message: "prompt is too long: 250000 tokens > 200000 maximum" };
const FILES = {
  ...kit.PATIENT,
  ...kit.WORKFLOW,
  ...kit.globalItems(kit.trailing("step", "{{exec:cat step}}")),
  ...kit.profiles("agent", { house: "@profile" }, { defaultProfile: "house" }),
  ...kit.example("a"),
  "agent/prefills/config.json": { schemaVersion: 2, defaultProfileId: "a" },
  "agent/rules/always.md": "@always",
  "agent/rules/sql.md": "---\npaths: '*.sql'\nprompt: deploy\n---\n@sql",
  "work/step": "0",
};
const settled = (pi) => pi.until(({ type }) => type === "agent_settled");

async function begin(t, { files, settings, model, ...options } = {}) {
  const box = await kit.sandbox(t, { files: { ...FILES, ...files }, settings, model });
  return { box, pi: await box.pi(options), requests: box.provider.requests };
}

test("a run that an earlier extension starts as the session opens gets everything", async (t) => {
  const before = [
    `export default (pi) => pi.on("session_start", () =>
      void pi.sendMessage({ customType: "a", content: "wake", display: true }, { triggerTurn: true }))`,
  ];
  const { box, pi, requests } = await begin(t, { before });
  await settled(pi);
  await pi.prompt("ok");
  await pi.stop();
  await settled(await box.pi({ before, args: ["--continue"] }));
  assert.match(requests[0].text, /@profile.*@always.*a answer.*<step[^>]*>0/s);
  assertExtends(requests);
});

for (const target of ["gemini", "claude", "claude-threads"]) {
  test(`${target}: when a compaction leaves only its summary, that carries the texts`, async (t) => {
    const { pi, requests } = await begin(t, { target, settings: { compaction: { enabled: true } } });
    await pi.prompt("ok");
    await pi.command("/route feature");
    await pi.prompt(" log".repeat(30_000), OVERFLOW, call("write", { path: "b.txt", content: "x" }));
    assert.doesNotMatch(requests[2].text, /log log/);
    assert.deepEqual([requests[2].values("step"), requests[2].values("routing_note").length], [["0"], 1]);
    assert.doesNotMatch(pi.notices.join(), /another extension/);
    assertExtends(requests.slice(2));
  });
}

test("a !!command before the first prompt leaves the system prompt in the lead", async (t) => {
  const { pi } = await begin(t, { target: "claude-threads" });
  await pi.send("bash", { command: "true", excludeFromContext: true });
  const { head, conversation } = await pi.prompt("ok");
  assert.deepEqual([head.startsWith("@profile"), conversation.includes("a answer")], [true, true]);
});

test("steering during a retry keeps the route", async (t) => {
  const { pi } = await begin(t, { settings: { retry: { enabled: true, baseDelayMs: 1 } } });
  const steer = () => pi.send("steer", { message: "Fix the crash when the list is empty" });
  const last = await pi.prompt(FEATURE, bash("true"), () => steer().then(() => ({ status: 503 })), bash("true"));
  assert.deepEqual([last.text.includes("Fix the crash"), pi.status("feature-category")], [true, "lightweight-feature"]);
});

test("a rule that the prompt fired survives a compaction inside its run", async (t) => {
  const { pi } = await begin(t, { settings: { compaction: { enabled: true, keepRecentTokens: 100 } } });
  await pi.prompt("ok");
  const { text } = await pi.prompt("deploy it", bash("seq 5000"), OVERFLOW, bash("true"));
  assert.deepEqual([text.includes("deploy it"), kit.count(text, "@sql")], [false, 1]);
});

test("a path fires its rule from the middle of a long prompt, but not from a skill's wrapper", async (t) => {
  const files = { "work/.pi/skills/s/SKILL.md": "---\nname: s\ndescription: d\n---\nSteps." };
  files["agent/rules/md.md"] = "---\npaths: '*.md'\n---\n@markdown";
  const { pi } = await begin(t, { files, args: ["--approve"] });
  const words = "word ".repeat(2000);
  const { text } = await pi.prompt(`/skill:s ${words} a.sql ${words}`);
  assert.deepEqual([/Steps\./.test(text), /@sql/.test(text), /@markdown/.test(text)], [true, true, false]);
});

test("a message that Pi cannot measure costs that request's texts, and misplaces no later one", async (t) => {
  const spoiler = `export default (pi) => { let count = 0; pi.on("context_with_system", ({ messages }) => {
    const broken = { role: "assistant", content: [{ type: "thinking" }], stopReason: "aborted", timestamp: 5 };
    return ++count === 2 ? { messages: [...messages, broken] } : undefined;
  }); }`;
  const { box, pi } = await begin(t, { before: [spoiler] });
  await pi.prompt("ok");
  await pi.send("prompt", { message: "ok" });
  const failure = await pi.until(({ type }) => type === "extension_error");
  await pi.until(({ type }) => type === "agent_settled", pi.events.indexOf(failure));
  pi.events.length = 0;
  box.write({ "work/step": "1" });
  assert.match((await pi.prompt("ok")).turns.at(-1).text, /step is now: 1/);
});

for (const target of ["claude", "bedrock"]) {
  test(`${target}: an image's bytes are not taken for text`, async (t) => {
    const pixel = "R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=";
    const data = Buffer.concat([Buffer.from(pixel, "base64"), Buffer.alloc(200_000)]).toString("base64");
    const attach = `export default (pi) => pi.on("before_agent_start", () => ({ message: {
      customType: "a", display: false, content: [{ type: "image", mimeType: "image/gif", data: "${data}" }] } }))`;
    const { pi } = await begin(t, { target, model: { input: ["text", "image"] }, before: [attach] });
    assert.ok((await pi.prompt("ok")).bytes > 200_000);
    assert.match(await pi.command("/brief"), /conversation ~\d{1,2}\n/);
  });
}
