// Pi's own `pi-messages` format, which carries its transcript as it is.
import { asList, checkTurns, sse, textOf } from "../rules.js";

function turn({ role, content, toolCallId }) {
  if (role === "toolResult")
    return { role, blocks: [{ type: "result", id: toolCallId, text: textOf(content), raw: content }] };
  const block = (raw) => ({ type: raw.type === "toolCall" ? "call" : raw.type, id: raw.id, text: raw.text, raw });
  return { role, blocks: asList(content).map(block) };
}

export default {
  read({ context: { messages } }) {
    const [{ content, sections = {}, toolsAdded = [] }, ...rest] = messages;
    const turns = rest.filter(({ role }) => role !== "system").map(turn);
    checkTurns(turns, { roles: ["user", "assistant", "toolResult"] });
    const text = [textOf(content), ...Object.values(sections)].join("\n\n");
    return { tools: toolsAdded.map((raw) => ({ raw })), head: [{ text, raw: text }], turns };
  },

  events({ text, calls }, { input, total, read, write }) {
    const parts = calls.map(({ id, name, args }) => [
      { type: "toolcall_start", id, toolName: name },
      { type: "toolcall_end", toolCall: { type: "toolCall", id, name, arguments: args } },
    ]);
    if (text) parts.unshift([{ type: "text_start" }, { type: "text_end", content: text }]);
    const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
    const usage = { input, output: 5, cacheRead: read, cacheWrite: write, totalTokens: total + 5, cost };
    return [
      { type: "start" },
      ...parts.flatMap((events, contentIndex) => events.map((event) => ({ ...event, contentIndex }))),
      { type: "done", reason: calls.length ? "toolUse" : "stop", usage },
    ];
  },
  encode: sse,
};
