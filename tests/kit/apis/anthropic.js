import { asList, checkMarkers, checkNoBlankText, checkTurns, countKey, demand, sse, textOf } from "../rules.js";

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

/** A run of system messages is placed as one. An empty one only sets the effort, and may stand anywhere. */
function checkSystemMessages(turns) {
  const roles = turns.filter(({ blocks }) => blocks.length > 0).map(({ role }) => role);
  for (const [index, role] of roles.entries()) {
    if (role !== "system") continue;
    demand(["user", "system"].includes(roles[index - 1]), "a system message must follow a user message");
    demand(roles[index + 1] !== "user", "a system message must directly precede the assistant");
  }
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
    checkSystemMessages(turns);
    for (const [index, { role, blocks }] of turns.entries()) {
      const setsEffort = role === "system" && body.messages[index].output_config;
      demand(blocks.length > 0 || setsEffort, `message ${index} has no content`);
      const firstOther = blocks.findIndex(({ type }) => type !== "result");
      demand(
        firstOther < 0 || blocks.findLastIndex(({ type }) => type === "result") < firstOther,
        "tool results must come first",
      );
    }
    const tools = (body.tools ?? []).map(({ cache_control, ...raw }) => ({ raw, marked: Boolean(cache_control) }));
    const head = asList(body.system).map(block);
    checkNoBlankText(head, turns);
    checkMarkers(countKey(body, "cache_control"));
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
