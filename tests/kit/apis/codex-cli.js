// The Responses API as the Codex program uses it: tools may be listed among the input, and a call may be a script.
import { asList, sse, textOf } from "../rules.js";
import { reportedUsage } from "./responses.js";

function turn({ id: _id, type, role, content, ...item }) {
  if (type === "message")
    return { role, blocks: asList(content).map(({ text }) => ({ type: "text", text, raw: text })) };
  const { call_id: id, name, input, arguments: args, output } = item;
  if (type.endsWith("call_output"))
    return { role: "tool", blocks: [{ type: "result", id, text: textOf(output), raw: [id, output] }] };
  if (type.endsWith("call"))
    return { role: "assistant", blocks: [{ type: "call", id, raw: [id, name, input ?? args] }] };
  return { role: role ?? type, blocks: [{ type: "other", text: textOf(content), raw: item.tools ?? content }] };
}

function items({ id, text, calls }) {
  const message = { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text }] };
  const call = ({ id, name, namespace, args }) =>
    typeof args === "string"
      ? { type: "custom_tool_call", call_id: id, name, namespace, input: args }
      : { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(args) };
  return [...(text ? [message] : []), ...calls.map(call)];
}

export default {
  read(body) {
    const turns = body.input.map(turn);
    const tools = body.input[0].type === "additional_tools" ? turns.shift().blocks : body.tools.map((raw) => ({ raw }));
    const head = body.instructions ? [{ type: "text", text: body.instructions, raw: body.instructions }] : [];
    return { tools, head, turns };
  },

  events: (reply, usage) => [
    { type: "response.created", response: { id: reply.id } },
    ...items(reply).map((item) => ({ type: "response.output_item.done", item })),
    {
      type: "response.completed",
      response: {
        id: reply.id,
        usage: reportedUsage(usage),
      },
    },
  ],
  encode: sse,
};
