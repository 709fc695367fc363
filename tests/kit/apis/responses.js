import { asList, checkTurns, demand, sse, textOf } from "../rules.js";

function turn({ type, role, content, call_id: id, name, arguments: args, output }) {
  if (type === "function_call") return { role: "assistant", blocks: [{ type: "call", id, raw: [id, name, args] }] };
  if (type === "function_call_output")
    return { role: "tool", blocks: [{ type: "result", id, text: textOf(output), raw: [id, output] }] };
  const allowed = role === "assistant" ? ["output_text"] : ["input_text", "input_image"];
  demand(
    typeof content === "string" || content.every((part) => allowed.includes(part.type)),
    `wrong content type for ${role}`,
  );
  return { role, blocks: asList(content).map(({ text }) => ({ type: "text", text, raw: text })) };
}

function items({ id, text, calls }) {
  const message = {
    type: "message",
    id: `msg_${id}`,
    role: "assistant",
    status: "completed",
    content: [{ type: "output_text", text, annotations: [] }],
  };
  const call = ({ id, name, args }) => ({
    type: "function_call",
    id: `fc_${id}`,
    call_id: id,
    name,
    arguments: JSON.stringify(args),
  });
  return [...(text ? [message] : []), ...calls.map(call)];
}

function stream(item, output_index) {
  const isCall = item.type === "function_call";
  return [
    {
      type: "response.output_item.added",
      output_index,
      item: { ...item, ...(isCall ? { arguments: "" } : { content: [] }) },
    },
    {
      type: isCall ? "response.function_call_arguments.delta" : "response.output_text.delta",
      output_index,
      item_id: item.id,
      delta: isCall ? item.arguments : item.content[0].text,
    },
    { type: "response.output_item.done", output_index, item },
  ];
}

export const reportedUsage = ({ total, read }) => ({
  input_tokens: total,
  output_tokens: 5,
  total_tokens: total + 5,
  input_tokens_details: { cached_tokens: read },
});

export default {
  continues: (body) => body.previous_response_id,
  resume: (body, stored) => ({ ...body, input: [...stored.input, ...body.input] }),
  remember: (body, reply) => ({ input: [...body.input, ...items(reply)] }),

  read(body, compat) {
    const turns = body.input.map(turn);
    const developer = compat.supportsDeveloperRole === false ? [] : ["developer"];
    checkTurns(turns, { roles: ["system", "user", "assistant", "tool", ...developer], laterInstructions: developer });
    const lead = body.instructions
      ? turn({ role: "system", content: body.instructions })
      : turns[0].role !== "user" && turns.shift();
    return { tools: (body.tools ?? []).map((raw) => ({ raw })), head: lead ? lead.blocks : [], turns };
  },

  events: (reply, usage) => [
    { type: "response.created", response: { id: reply.id } },
    ...items(reply).flatMap(stream),
    {
      type: "response.completed",
      response: {
        id: reply.id,
        status: "completed",
        output: items(reply),
        usage: reportedUsage(usage),
      },
    },
  ],
  encode: sse,
};
