import assert from "node:assert/strict";
import { test } from "node:test";
import { assertExtends, bash, sandbox, TARGETS } from "./kit/index.js";

const appending = (message) => `export default (pi) => pi.on("before_provider_request", ({ payload }) => {
  const list = ["messages", "input", "contents"].find((key) => payload[key]);
  const text = list === "contents" ? { parts: [{ text: "x" }] } : { content: payload.modelId ? [{ text: "x" }] : "x" };
  return { ...payload, [list]: [...payload[list], { ...text, ...${JSON.stringify(message)} }] };
})`;

test("the provider refuses a role that the API lacks", async (t) => {
  const box = await sandbox(t);
  const pi = await box.pi({ self: [], after: [appending({ role: "developer" })] });
  for (const target of Object.keys(TARGETS)) {
    await pi.use(target);
    await pi.prompt("hello");
  }
  const refusing = new Set(box.provider.refusals.splice(0).map((refusal) => refusal.split(":")[0]));
  assert.deepEqual(
    Object.keys(TARGETS).filter((target) => !refusing.has(target)),
    ["chat-mid", "responses", "codex"],
  );
});

test("the provider refuses a second system message, and on Mistral a user after a tool", async (t) => {
  const box = await sandbox(t);
  await (await box.pi({ target: "chat", self: [], after: [appending({ role: "system" })] })).prompt("hello");
  await (await box.pi({ target: "mistral-local", self: [], after: [appending({ role: "user" })] })).prompt(
    "hello",
    bash("true"),
  );
  assert.deepEqual(box.provider.refusals.splice(0), [
    "chat: a system message must come first",
    "mistral-local: Unexpected role 'user' after role 'tool'",
  ]);
});

test("a vanishing message shows as a changed prefix, a lost thread and dropped reasoning", async (t) => {
  const box = await sandbox(t);
  const tail = `export default (pi) => pi.on("context", ({ messages }) => ({ messages: [...messages, { role: "user", content: "x", timestamp: 0 }] }))`;
  const last = await (await box.pi({ target: "claude-threads", self: [], after: [tail] })).prompt(
    "hello",
    bash("true"),
  );
  assert.throws(() => assertExtends(box.provider.requests), /request 1 changed/);
  assert.deepEqual([last.continued, last.droppedThinking], [false, 1]);
});
