// What the APIs refuse. Each wire format reduces a request to turns: { role, blocks }.
// A block is { type, text, id, raw, marked, isSigned }, with type "text", "call", "result", "thinking" or "other".

export class Refusal extends Error {}

export function demand(condition, message) {
  if (!condition) throw new Refusal(message);
}

const idsOf = (turn, type) => turn.blocks.filter((block) => block.type === type).map((block) => block.id);
const isInstruction = (turn) => ["system", "developer"].includes(turn.role);

export function checkTurns(turns, { roles, laterInstructions = [] }) {
  const open = new Set();
  for (const [index, turn] of turns.entries()) {
    demand(roles.includes(turn.role), `message ${index} has the unknown role "${turn.role}"`);
    demand(
      index === 0 || !isInstruction(turn) || laterInstructions.includes(turn.role),
      `a ${turn.role} message must come first`,
    );
    const [calls, results] = [idsOf(turn, "call"), idsOf(turn, "result")];
    demand(
      open.size === 0 || results.length + calls.length > 0,
      `message ${index} comes between a tool call and its result`,
    );
    for (const id of results) demand(open.delete(id), `tool result ${id} answers no call`);
    for (const id of calls) open.add(id);
    demand(
      turn.blocks.every((block) => block.type !== "text" || block.text),
      `message ${index} has an empty text block`,
    );
  }
  demand(open.size === 0, "a tool call has no result");
  demand(!["assistant", "model"].includes(turns.at(-1).role), "the last message is the model's own");
}

const MOST_MARKERS = 4;

export function checkMarkers(count) {
  demand(count <= MOST_MARKERS, `at most ${MOST_MARKERS} cache markers are allowed, and there are ${count}`);
}

/** How often a key occurs at any depth of what the API reads. A tool's schema and a call's arguments are its own. */
export function countKey(value, key) {
  if (typeof value !== "object" || value === null) return 0;
  const inner = Array.isArray(value) ? value : ["tools", "system", "messages", "content"].map((name) => value[name]);
  return inner.reduce((sum, part) => sum + countKey(part, key), value[key] ? 1 : 0);
}

/** For the APIs where whitespace alone counts as no text. */
export function checkNoBlankText(head, turns) {
  const hasBlank = (blocks) => blocks.some(({ type, text }) => type === "text" && !text.trim());
  demand(!hasBlank(head), "the system prompt has a blank text block");
  for (const [index, { blocks }] of turns.entries())
    demand(!hasBlank(blocks), `message ${index} has a blank text block`);
}

/** Gemini 3 looks only at the steps since the user's last words, and in each only at the first call. */
export function checkSignatures(turns) {
  const hasWords = ({ role, blocks }) => role === "user" && blocks.some(({ type }) => type === "text");
  let isSigned = false;
  for (const { role, blocks } of turns.slice(turns.findLastIndex(hasWords) + 1)) {
    if (role === "user") isSigned = false;
    for (const block of blocks) {
      isSigned ||= block.isSigned;
      demand(block.type !== "call" || isSigned, "a function call lacks its thought signature");
    }
  }
}

export const asList = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
export const textOf = (content) =>
  asList(content)
    .map((part) => part.text ?? "")
    .join("\n");
export const sse = (events) =>
  events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join("");
