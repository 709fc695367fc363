// Loaded into Pi after pi-brief. It stands in for a user who puts text in the system prompt, and keeps the model harmless.
import { readFileSync } from "node:fs";
import { resolve, sep } from "node:path";

const SCRIPTED_CALL = /^c\d{8}$/;
const MOST_CALLS = 4;

export default (pi) => {
  let calls = 0;
  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    const notes = readFileSync(process.env.EVAL_NOTES, "utf8");
    if (notes) systemPromptOptions.sections.notes = notes;
    calls = 0;
  });
  // A call is scored as it was made, so only reads of the scenario's own files have to run.
  pi.on("tool_call", ({ toolCallId, toolName, input }, { cwd }) => {
    if (SCRIPTED_CALL.test(toolCallId)) return undefined;
    const path = String(input.path);
    const isInside = !/^[~@]|:\//.test(path) && resolve(cwd, path).startsWith(cwd + sep);
    if (toolName === "read" && isInside && ++calls < MOST_CALLS) return undefined;
    return { block: true, reason: "The evaluation ends here.", terminate: true };
  });
};
