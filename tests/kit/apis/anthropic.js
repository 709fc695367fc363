import { asList, checkTurns, demand, sse, textOf } from "../rules.js";

const TYPES = {
  text: "text",
  tool_use: "call",
  tool_result: "result",
  thinking: "thinking",
  image: "other",
  tool_addition: "other",
  tool_removal: "other",
};

function block({ cache_control, ...raw }) {
  demand(TYPES[raw.type], `unknown block type "${raw.type}"`);
  const text = raw.text ?? textOf(raw.content);
  return {
    type: TYPES[raw.type],
    id: raw.id ?? raw.tool_use_id,
    text,
    raw,
    signature: raw.signature,
    marked: Boolean(cache_control),
  };
}

function content({ text, calls, signature }) {
  return [
    { type: "thinking", thinking: "Considering.", signature },
    ...(text ? [{ type: "text", text }] : []),
    ...calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })),
  ];
}

function* stream(part, index) {
  const start = (fields) => ({ type: "content_block_start", index, content_block: { ...part, ...fields } });
  const delta = (delta) => ({ type: "content_block_delta", index, delta });
  if (part.type === "thinking") {
    yield start({ thinking: "", signature: "" });
    yield delta({ type: "thinking_delta", thinking: part.thinking });
    yield delta({ type: "signature_delta", signature: part.signature });
  } else if (part.type === "text") {
    yield* [start({ text: "" }), delta({ type: "text_delta", text: part.text })];
  } else {
    yield* [start({ input: {} }), delta({ type: "input_json_delta", partial_json: JSON.stringify(part.input) })];
  }
  yield { type: "content_block_stop", index };
}

export default {
  continues: (body) => body.thread?.previous_message_id,
  resume: (body, stored) => ({ ...stored, ...body, messages: [...stored.messages, ...body.messages] }),
  remember(body, reply) {
    const messages = JSON.parse(
      JSON.stringify(body.messages, (key, value) => (key === "cache_control" ? undefined : value)),
    );
    return { ...body, messages: [...messages, { role: "assistant", content: content(reply) }] };
  },

  read(body, compat) {
    const turns = body.messages.map(({ role, content }) => ({ role, blocks: asList(content).map(block) }));
    const system = compat.supportsMidConvoSystemMessages ? ["system"] : [];
    checkTurns(turns, { roles: ["user", "assistant", ...system], laterInstructions: system });
    for (const [index, { role, blocks }] of turns.entries()) {
      demand(
        role !== "system" || turns[index + 1]?.role !== "user",
        "a system message must directly precede the assistant",
      );
      const firstOther = blocks.findIndex(({ type }) => type !== "result");
      demand(
        firstOther < 0 || blocks.findLastIndex(({ type }) => type === "result") < firstOther,
        "tool results must come first",
      );
    }
    const tools = (body.tools ?? []).map(({ cache_control, ...raw }) => ({ raw, marked: Boolean(cache_control) }));
    const head = asList(body.system).map(block);
    const markers = [...tools, ...head, ...turns.flatMap(({ blocks }) => blocks)].filter(({ marked }) => marked);
    demand(markers.length <= 4, "at most 4 blocks may have cache_control");
    return { tools, head, turns };
  },

  events: (reply, usage, body) => [
    {
      type: "message_start",
      message: {
        id: reply.id,
        model: body.model,
        role: "assistant",
        content: [],
        usage: {
          input_tokens: usage.input,
          output_tokens: 1,
          cache_read_input_tokens: usage.read,
          cache_creation_input_tokens: usage.write,
        },
      },
    },
    ...content(reply).flatMap((part, index) => [...stream(part, index)]),
    {
      type: "message_delta",
      delta: { stop_reason: reply.stopReason ?? (reply.calls.length ? "tool_use" : "end_turn") },
      usage: { output_tokens: 5 },
    },
    { type: "message_stop" },
  ],
  encode: sse,
};
