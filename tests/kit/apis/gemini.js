import { checkSignatures, checkTurns, demand, sse } from "../rules.js";

function block(raw) {
  const { functionCall: call, functionResponse: result, text } = raw;
  if (call) return { type: "call", id: call.id, raw, isSigned: Boolean(raw.thoughtSignature) };
  if (result) return { type: "result", id: result.id, text: result.response.output ?? result.response.error, raw };
  demand(typeof text === "string" && !raw.type, "a part must hold text, a call or a result");
  return { type: "text", text, raw };
}

/** Of parallel calls, only the first is signed. */
const signed = (functionCall, index) => ({ functionCall, ...(index === 0 && { thoughtSignature: btoa("signed") }) });

export default {
  read(body, _, model) {
    const turns = body.contents.map(({ role, parts }) => ({ role, blocks: parts.map(block) }));
    checkTurns(turns, { roles: ["user", "model"] });
    if (model.startsWith("gemini-3")) checkSignatures(turns);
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
            parts: [...(text ? [{ text }] : []), ...calls.map(signed)],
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
