import { checkTurns, demand, sse } from "../rules.js";

function block(raw) {
  const { functionCall: call, functionResponse: result, text } = raw;
  if (call) return { type: "call", id: call.id, raw };
  if (result) return { type: "result", id: result.id, text: result.response.output ?? result.response.error, raw };
  demand(typeof text === "string" && !raw.type, "a part must hold text, a call or a result");
  return { type: "text", text, raw };
}

export default {
  read(body) {
    const turns = body.contents.map(({ role, parts }) => ({ role, blocks: parts.map(block) }));
    checkTurns(turns, { roles: ["user", "model"] });
    return {
      tools: (body.tools ?? []).map((raw) => ({ raw })),
      head: (body.systemInstruction?.parts ?? []).map(block),
      turns,
    };
  },

  events: ({ id, text, calls }, { total, read }) => [
    {
      responseId: id,
      candidates: [
        {
          finishReason: "STOP",
          content: {
            role: "model",
            parts: [...(text ? [{ text }] : []), ...calls.map((functionCall) => ({ functionCall }))],
          },
        },
      ],
      usageMetadata: {
        promptTokenCount: total,
        cachedContentTokenCount: read,
        candidatesTokenCount: 5,
        totalTokenCount: total + 5,
      },
    },
  ],
  encode: sse,
};
