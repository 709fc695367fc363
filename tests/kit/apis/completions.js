import { asList, checkMarkers, checkNoBlankText, checkTurns, countKey, demand, sse, textOf } from "../rules.js";

function turn({ role, content, tool_calls = [], tool_call_id }) {
  const part = ({ cache_control, ...raw }) => {
    demand(["text", "image_url"].includes(raw.type), `unknown content type "${raw.type}"`);
    return { type: raw.type === "text" ? "text" : "other", text: textOf([raw]), raw, marked: Boolean(cache_control) };
  };
  const result = tool_call_id ? [{ type: "result", id: tool_call_id, raw: tool_call_id }] : [];
  const calls = tool_calls.map((raw) => ({ type: "call", id: raw.id, raw }));
  return { role, blocks: [...result, ...asList(content || []).map(part), ...calls] };
}

export default {
  read(body, compat) {
    const turns = body.messages.map(turn);
    const developer = compat.supportsDeveloperRole ? ["developer"] : [];
    const system = compat.supportsMidConvoSystemMessages ? ["system"] : [];
    checkTurns(turns, {
      roles: ["system", "user", "assistant", "tool", ...developer],
      laterInstructions: [...developer, ...system],
    });
    const hasHead = turns[0].role !== "user";
    const tools = (body.tools ?? []).map(({ cache_control, ...raw }) => ({ raw, marked: Boolean(cache_control) }));
    const head = hasHead ? turns[0].blocks : [];
    // Such a gateway hands the request to Claude, where a tool's message is a result and no text block.
    if (compat.cacheControlFormat === "anthropic") {
      checkNoBlankText(
        head,
        turns.map((it) => (it.role === "tool" ? { blocks: [] } : it)),
      );
      checkMarkers(countKey(body, "cache_control"));
    }
    return { tools, head, turns: turns.slice(Number(hasHead)) };
  },

  events({ id, text, calls }, usage, { model }) {
    const call = ({ id, name, args }, index) => ({
      index,
      id,
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    });
    const delta = { role: "assistant", content: text, ...(calls.length && { tool_calls: calls.map(call) }) };
    return [
      { id, model, choices: [{ index: 0, delta }] },
      {
        id,
        model,
        choices: [{ index: 0, delta: {}, finish_reason: calls.length ? "tool_calls" : "stop" }],
        usage: {
          prompt_tokens: usage.total,
          completion_tokens: 5,
          prompt_tokens_details: { cached_tokens: usage.read },
        },
      },
    ];
  },
  encode: (events) => `${sse(events)}data: [DONE]\n\n`,
};
