import { checkSignatures, checkTurns, demand, sse, textOf } from "../rules.js";

function turn(raw) {
  const text = (part) => {
    demand(["text", "image"].includes(part.type), `unknown content type "${part.type}"`);
    return { type: "text", text: part.text, raw: part };
  };
  switch (raw.type) {
    case "user_input":
      return { role: "user", blocks: raw.content.map(text) };
    case "model_output":
      return { role: "model", blocks: raw.content.map(text) };
    case "thought":
      return { role: "model", blocks: [{ type: "thinking", raw, isSigned: Boolean(raw.signature) }] };
    case "function_call":
      return { role: "model", blocks: [{ type: "call", id: raw.id, raw }] };
    default:
      demand(raw.type === "function_result", `unknown step type "${raw.type}"`);
      return { role: "user", blocks: [{ type: "result", id: raw.call_id, text: textOf(raw.result), raw }] };
  }
}

export default {
  read({ input, tools = [], system_instruction: text }) {
    const turns = input.map(turn);
    checkTurns(turns, { roles: ["user", "model"] });
    checkSignatures(turns);
    return { tools: tools.map((raw) => ({ raw })), head: [{ text, raw: text }], turns };
  },

  events({ id, text, calls }, { total, read }) {
    const steps = calls.map(({ id, name, args }) => [
      { type: "function_call", id, name },
      { type: "arguments_delta", arguments: JSON.stringify(args) },
    ]);
    if (text) steps.unshift([{ type: "model_output" }, { type: "text", text }]);
    if (calls.length) steps.unshift([{ type: "thought" }, { type: "thought_signature", signature: btoa("signed") }]);
    const usage = { total_input_tokens: total, total_cached_tokens: read, total_output_tokens: 5 };
    return [
      ...steps.flatMap(([step, delta], index) => [
        { event_type: "step.start", index, step },
        { event_type: "step.delta", index, delta },
        { event_type: "step.stop", index },
      ]),
      {
        event_type: "interaction.completed",
        interaction: { id, usage, status: calls.length ? "requires_action" : "completed" },
      },
    ];
  },
  encode: sse,
};
