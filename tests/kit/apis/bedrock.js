import { crc32 } from "node:zlib";
import { checkMarkers, checkNoBlankText, checkTurns, countKey, demand, textOf } from "../rules.js";

/** A cache point is a block of its own here, and marks the one before it. */
function blocks(content = []) {
  const block = (raw, index) => {
    const { toolUse, toolResult, text } = raw;
    demand(Object.keys(raw).length === 1, "a content block must have exactly one member");
    const type = (toolUse && "call") || (toolResult && "result") || (text === undefined ? "other" : "text");
    const marked = Boolean(content[index + 1]?.cachePoint);
    return { type, id: (toolUse ?? toolResult)?.toolUseId, text: text ?? textOf(toolResult?.content), raw, marked };
  };
  demand(!content[0]?.cachePoint, "a cache point has nothing before it to cache");
  return content.map(block).filter(({ raw }) => !raw.cachePoint);
}

/** One message of AWS's binary event stream. */
function frame([event, payload]) {
  const word = (number) => Buffer.from(new Uint32Array([number]).buffer).swap32();
  const header = ([name, value]) =>
    Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]);
  const sealed = (...parts) => Buffer.concat([...parts, word(crc32(Buffer.concat(parts)))]);
  const headers = Buffer.concat(
    Object.entries({ ":message-type": "event", ":event-type": event, ":content-type": "application/json" }).map(header),
  );
  const body = Buffer.from(JSON.stringify(payload));
  return sealed(sealed(word(headers.length + body.length + 16), word(headers.length)), headers, body);
}

export default {
  read(body, _, model) {
    const turns = body.messages.map(({ role, content }) => ({ role, blocks: blocks(content) }));
    checkTurns(turns, { roles: ["user", "assistant"] });
    for (const turn of model.includes("claude") ? [] : turns) {
      const types = new Set(turn.blocks.map(({ type }) => type));
      demand(!(types.has("result") && types.has("text")), "text and tool results cannot share a turn");
    }
    for (const [index, turn] of turns.entries()) demand(turn.blocks.length > 0, `message ${index} has no content`);
    const head = blocks(body.system);
    checkNoBlankText(head, turns);
    checkMarkers(countKey([body, body.toolConfig], "cachePoint"));
    return { tools: blocks(body.toolConfig?.tools), head, turns };
  },

  events({ text, calls }, { input, total, read, write }) {
    const stream = (part, contentBlockIndex) => [
      ...(part.name
        ? [["contentBlockStart", { contentBlockIndex, start: { toolUse: { toolUseId: part.id, name: part.name } } }]]
        : []),
      [
        "contentBlockDelta",
        { contentBlockIndex, delta: part.name ? { toolUse: { input: JSON.stringify(part.args) } } : part },
      ],
      ["contentBlockStop", { contentBlockIndex }],
    ];
    return [
      ["messageStart", { role: "assistant" }],
      ...[...(text ? [{ text }] : []), ...calls].flatMap(stream),
      ["messageStop", { stopReason: calls.length ? "tool_use" : "end_turn" }],
      [
        "metadata",
        {
          usage: {
            inputTokens: input,
            outputTokens: 5,
            totalTokens: total + 5,
            cacheReadInputTokens: read,
            cacheWriteInputTokens: write,
          },
        },
      ],
    ];
  },
  contentType: "application/vnd.amazon.eventstream",
  encode: (events) => Buffer.concat(events.map(frame)),
};
