// The baseline for facts: commands run one by one with execSync at every request, and their values
// go in a developer message that the next request no longer has.
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";

export default function (pi) {
  const { items } = JSON.parse(readFileSync(`${process.env.PI_CODING_AGENT_DIR}/pi-persist.json`, "utf8"));
  const expand = (content) =>
    content.replace(/\{\{exec:(.*?)\}\}/g, (_, line) => execSync(line, { timeout: 3000 }).toString().trim());
  pi.on("before_provider_request", ({ payload }) => {
    const text = `<pi_context>\n${items.map(({ id, content }) => `  <${id}>${expand(content)}</${id}>`).join("\n")}\n</pi_context>`;
    if (payload.messages) return { ...payload, messages: [...payload.messages, { role: "developer", content: text }] };
    return (
      payload.input && {
        ...payload,
        input: [...payload.input, { role: "developer", content: [{ type: "input_text", text }] }],
      }
    );
  });
}
