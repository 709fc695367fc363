import assert from "node:assert/strict";
import { test } from "node:test";
import { ALL_TARGETS, assertExtends, bash, sandbox, TARGETS } from "./kit/index.js";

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

// Each edit spoils the payload that follows a tool call. It runs inside Pi, so it can use nothing from this file.
const MARKERS = "at most 4 cache markers are allowed, and there are 5";
const BLANK_HEAD = "the system prompt has a blank text block";
const UNSIGNED = "a function call lacks its thought signature";
const SPOILED = {
  "claude-threads": [
    [(p) => p.messages.unshift({ role: "system", content: "x" }), "a system message must follow a user message"],
    [
      (p) => p.messages.push({ role: "assistant", content: "a" }, { role: "system", content: "x" }),
      "a system message must follow a user message",
    ],
    [
      (p) =>
        p.messages.splice(-1, 0, { role: "system", content: "x" }) && p.messages.push({ role: "user", content: "u" }),
      "a system message must directly precede the assistant",
    ],
    [
      (p) => p.messages.splice(-2, 0, { role: "system", content: "x" }),
      "message 3 comes between a tool call and its result",
    ],
    [(p) => p.messages.push({ role: "system", content: "x" }, { role: "system", content: "y" }), undefined],
  ],
  claude: [
    [(p) => p.messages.push({ role: "system", content: "x" }), 'message 3 has the unknown role "system"'],
    [(p) => p.system.push(p.system.at(-1)), undefined],
    [(p) => p.system.push(p.system.at(-1), p.system.at(-1)), MARKERS],
    [(p) => Object.assign(p.messages[2].content[0], { content: [p.system.at(-1), p.system.at(-1)] }), MARKERS],
    [(p) => p.system.push({ type: "text", text: " " }), BLANK_HEAD],
    [(p) => p.messages[2].content.push({ type: "text", text: "\n" }), "message 2 has a blank text block"],
    [(p) => p.messages.unshift({ role: "user", content: [] }), "message 0 has no content"],
  ],
  "chat-markers": [
    [(p) => p.messages[0].content.push(p.messages[0].content[0], p.messages[0].content[0]), MARKERS],
    [(p) => p.messages[0].content.push({ type: "text", text: " " }), BLANK_HEAD],
    [(p) => p.messages.push({ role: "user", content: " " }), "message 4 has a blank text block"],
  ],
  chat: [[(p) => p.messages.push({ role: "user", content: " " }), undefined]],
  bedrock: [
    [(p) => p.system.push(...p.system, ...p.system, ...p.system), MARKERS],
    [(p) => p.messages[0].content.unshift(p.system.at(-1)), "a cache point has nothing before it to cache"],
    [(p) => p.system.push({ text: " " }), BLANK_HEAD],
    [(p) => p.messages[0].content.push({ text: "\n" }), "message 0 has a blank text block"],
    [(p) => p.messages[0].content.splice(0), "message 0 has no content"],
    [(p) => p.messages.push({ role: "system", content: [{ text: "x" }] }), 'message 3 has the unknown role "system"'],
  ],
  "mistral-local": [
    [(p) => p.messages.push({ role: "system", content: "x" }), "a system message must come first"],
    [
      (p) => p.messages.splice(2, 0, { role: "assistant", content: "" }),
      "an assistant message needs content or tool calls",
    ],
    [(p) => p.messages.push({ role: "assistant", content: "x" }), "the last message is the model's own"],
  ],
  gemini: [
    [(p) => delete p.contents[1].parts[0].thoughtSignature, UNSIGNED],
    [(p) => delete p.contents[1].parts[0].thoughtSignature && p.contents.push(p.contents[0]), undefined],
    [(p) => p.contents[0].parts.push({ text: "" }), "message 0 has an empty text block"],
  ],
  interactions: [[(p) => delete p.input[1].signature, UNSIGNED]],
};

for (const [target, cases] of Object.entries(SPOILED)) {
  test(`${target}: the provider refuses what the real one does, and no more`, async (t) => {
    const spoiler = `export default (pi) => {
      const edits = [${cases.map(([edit]) => edit)}];
      let edit, requests;
      pi.on("input", ({ text }) => void ([edit, requests] = [edits[text], 0]));
      pi.on("before_provider_request", ({ payload }) => {
        if (++requests !== 2) return;
        const copy = JSON.parse(JSON.stringify(payload));
        edit(copy);
        // Gemini's holds an abort signal.
        return { ...copy, config: payload.config };
      });
    }`;
    const box = await sandbox(t, {
      model: { compat: { ...ALL_TARGETS[target].compat, supportsMessageThreads: false } },
    });
    const pi = await box.pi({ target, self: [], after: [spoiler] });
    for (const [index, [edit, refusal]] of cases.entries()) {
      await pi.prompt(String(index), bash("true"));
      assert.deepEqual(box.provider.refusals.splice(0), refusal ? [`${target}: ${refusal}`] : [], String(edit));
      assert.equal(box.provider.requests.splice(0).length, refusal ? 1 : 2, String(edit));
      await pi.send("new_session");
    }
  });
}
