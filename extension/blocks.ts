// Any provider's payload as tools, a system prompt and messages, for the inspector.
import type { Change, PayloadParts } from "./protocol.js";

// biome-ignore lint/suspicious/noExplicitAny: each provider has its own layout
type Loose = any;
const MOST_CHARS = 1 << 18;
const NOT_CONTENT = new Set(["cache_control", "cachePoint", "type", "role"]);

/** Its text in order. A string and a list of one text block give the same, and cache markers nothing. */
function textOf(value: Loose): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  const texts = Object.entries(value).map(([key, part]) => (NOT_CONTENT.has(key) ? "" : textOf(part)));
  return texts.filter(Boolean).join("\n");
}

/** Allocates nothing, so a long conversation is passed over quickly. */
function isSame(a: Loose, b: Loose): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  if (Array.isArray(a)) return a.length === b.length && a.every((part, index) => isSame(part, b[index]));
  for (const key in a) if (!isSame(a[key], b[key])) return false;
  for (const key in b) if (!(key in a)) return false;
  return true;
}

function layout(payload: Loose): { tools: Loose[]; system: string; messages: Loose[] } {
  const all: Loose[] = payload.messages ?? payload.input ?? payload.contents ?? [];
  const own = payload.system ?? payload.instructions ?? payload.config?.systemInstruction ?? payload.system_instruction;
  const leads = own === undefined && ["system", "developer"].includes(all[0]?.role);
  const tools: Loose[] =
    payload.tools ?? payload.toolConfig?.tools ?? payload.config?.tools?.[0]?.functionDeclarations ?? [];
  // Anthropic's trailing effort message has no content, and moves with every request.
  const messages = all.slice(Number(leads)).filter((message) => message.content?.length !== 0);
  return { tools, system: textOf(leads ? all[0] : own), messages };
}

export function parts(payload: unknown): PayloadParts {
  const { tools, system, messages } = layout(payload);
  const conversationChars = messages.reduce((sum, message) => sum + textOf(message).length, 0);
  return {
    system: system.slice(0, MOST_CHARS),
    toolChars: tools.length && JSON.stringify(tools).length,
    conversationChars,
  };
}

function change(
  block: Change["block"],
  name: string,
  index: number,
  before: string,
  after: string,
): Change | undefined {
  if (before === after) return undefined;
  let start = 0;
  while (before.length - start > MOST_CHARS && after.startsWith(before.slice(start, start + MOST_CHARS), start))
    start += MOST_CHARS;
  return {
    block,
    name,
    index,
    before: before.slice(start, start + MOST_CHARS),
    after: after.slice(start, start + MOST_CHARS),
  };
}

/** Without `inFull`, of the messages only the earlier payload's last is compared. */
export function firstChange(earlier: unknown, later: unknown, inFull: boolean): Change | undefined {
  const [a, b] = [layout(earlier), layout(later)];
  const nameOf = (tool: Loose) => (tool?.function ?? tool?.toolSpec ?? tool)?.name;
  for (let index = 0; index < Math.max(a.tools.length, b.tools.length); index++) {
    const [was, is] = [a.tools[index], b.tools[index]];
    const wasRemoved = !is || !b.tools.some((tool) => nameOf(tool) === nameOf(was));
    const found = change("tool", nameOf(wasRemoved && was ? was : is) ?? "", index, textOf(was), textOf(is));
    if (found) return found;
  }
  let found = change("system", "", 0, a.system, b.system);
  for (let index = inFull ? 0 : a.messages.length - 1; !found && index < a.messages.length; index++) {
    const was = a.messages[index];
    if (isSame(was, b.messages[index])) continue;
    found = change("message", was?.role ?? was?.type ?? "", index + 1, textOf(was), textOf(b.messages[index]));
  }
  return found;
}
