// A made-up session file with the proportions of a real one: tool calls, signed thinking, and results of all sizes.
import { randomBytes, randomUUID } from "node:crypto";

const CODE = `  const label = "a line of code"; // ${"with words ".repeat(3)}\n`;
/** In lines of code, which makes a session's average line about 2.5 KB. */
const RESULT_SIZES = [1, 2, 2, 5, 8, 15, 30, 60, 120, 300];
const PRICES = { input: 5e-6, output: 25e-6, cacheRead: 0.5e-6, cacheWrite: 6.25e-6 };

function usageOf(tokens) {
  const cost = Object.fromEntries(Object.entries(PRICES).map(([key, price]) => [key, tokens[key] * price]));
  const sum = (values) => Object.values(values).reduce((a, b) => a + b);
  return { ...tokens, totalTokens: sum(tokens), cost: { ...cost, total: sum(cost) } };
}

/** Gives Pi's name for the file, and its text of about that many bytes. */
export function workSession(bytes, day) {
  let now = Date.UTC(2026, 0, 1 + day);
  const id = randomUUID();
  const began = new Date(now).toISOString();
  let text = `${JSON.stringify({ type: "session", version: 3, id, timestamp: began, cwd: "/app" })}\n`;
  let parentId = null;
  const add = (message) => {
    now += 4_000;
    const entry = {
      type: "message",
      id: randomBytes(4).toString("hex"),
      parentId,
      timestamp: new Date(now).toISOString(),
    };
    text += `${JSON.stringify({ ...entry, message: { ...message, timestamp: now } })}\n`;
    parentId = entry.id;
  };

  let size = 0;
  for (let step = 0; text.length < bytes; step++) {
    if (step % 6 === 0) add({ role: "user", content: [{ type: "text", text: "Please go on with the next part." }] });
    const cacheRead = step % 30 === 0 ? 0 : size;
    size = size > 180_000 ? 30_000 : size + 1_500;
    const edits = [{ oldText: CODE.repeat(step % 5), newText: CODE.repeat(step % 17) }];
    const call = {
      type: "toolCall",
      id: `toolu_${randomBytes(12).toString("hex")}`,
      name: "edit",
      arguments: { path: "a.ts", edits },
    };
    const thinking = {
      type: "thinking",
      thinking: "Look here first. ".repeat(10),
      thinkingSignature: randomBytes(300).toString("base64"),
    };
    const usage = usageOf({
      input: 3,
      output: 250,
      cacheRead: Math.min(cacheRead, size),
      cacheWrite: Math.max(0, size - cacheRead),
    });
    const model = { api: "anthropic-messages", provider: "anthropic", model: "claude-opus-4-6" };
    add({ role: "assistant", content: [thinking, call], ...model, usage, stopReason: "toolUse" });
    const content = [{ type: "text", text: CODE.repeat(RESULT_SIZES[step % RESULT_SIZES.length]) }];
    add({ role: "toolResult", toolCallId: call.id, toolName: "edit", content, isError: false });
  }
  return { name: `${began.replace(/[:.]/g, "-")}_${id}.jsonl`, text };
}
