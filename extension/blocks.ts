// Any provider's payload as tools, a system prompt and messages, for the inspector.
import { setImmediate } from "node:timers/promises";
import { STRETCH } from "./messages.ts";
import { firstAt, type Loose } from "./payload.ts";
import type { Change, Layout, PayloadParts, ToolDefinition } from "./protocol.js";

const MOST_CHARS = 1 << 18;
const NOT_CONTENT = new Set(["cache_control", "cachePoint", "type", "role", "toolsAdded", "timestamp"]);
const IMAGE_DATA = new Set(["data", "url", "image_url", "imageUrl"]);

/** Its text in order. A string and a list of one text block give the same, and cache markers nothing. */
function textOf(value: Loose): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  const texts = Object.entries<Loose>(value).map(([key, part]) => {
    if (part instanceof Uint8Array || (IMAGE_DATA.has(key) && part?.length > 1000)) return `(${part.length} bytes)`;
    return NOT_CONTENT.has(key) ? "" : textOf(part);
  });
  return texts.filter(Boolean).join("\n");
}

/** Allocates nothing, so a long conversation is passed over quickly. */
export function isSame(a: Loose, b: Loose): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  if (a instanceof Uint8Array) return b instanceof Uint8Array && Buffer.compare(a, b) === 0;
  if (Array.isArray(a)) return a.length === b.length && a.every((part, index) => isSame(part, b[index]));
  for (const key in a) if (!isSame(a[key], b[key])) return false;
  for (const key in b) if (!(key in a)) return false;
  return true;
}

export function divide(payload: unknown, layout: Layout): { tools: Loose[]; system: string; messages: Loose[] } {
  const all: Loose[] = firstAt(payload, layout.conversation) ?? [];
  const own = firstAt(payload, layout.system);
  const leads = own === undefined && ["system", "developer"].includes(all[0]?.role);
  const tools: Loose[] = firstAt(payload, layout.tools) ?? [];
  // Anthropic's trailing effort message has no content, and moves with every request.
  const messages = all.slice(Number(leads)).filter((message) => message.content?.length !== 0);
  return { tools, system: textOf(leads ? all[0] : own), messages };
}

export async function parts(payload: unknown, layout: Layout): Promise<PayloadParts> {
  const { tools, system, messages } = divide(payload, layout);
  let conversationChars = 0;
  for (const [index, message] of messages.entries()) {
    if (index % STRETCH === STRETCH - 1) await setImmediate();
    conversationChars += textOf(message).length;
  }
  return {
    system: system.slice(0, MOST_CHARS),
    toolChars: tools.length && JSON.stringify(tools).length,
    conversationChars,
    messageCount: messages.length,
  };
}

/** Some APIs wrap it. */
const definitionOf = (tool: Loose): Loose => tool?.function ?? tool?.toolSpec ?? tool;
const nameOf = (tool: Loose) => definitionOf(tool)?.name;
const roleOf = (message: Loose): string => message?.role ?? message?.type ?? "";

export function toolDefinitions(payload: unknown, layout: Layout): ToolDefinition[] {
  // Bedrock's list also holds a cache marker.
  const tools = divide(payload, layout).tools.filter((tool) => !tool.cachePoint);
  return tools.map((tool) => {
    const { name, description, cache_control: _, ...rest } = definitionOf(tool);
    return {
      // A provider's own tool may have only a type.
      name: String(name ?? tool.type ?? "tool"),
      text: [description, JSON.stringify(rest, null, 2)].filter(Boolean).join("\n\n"),
      chars: JSON.stringify(tool).length,
    };
  });
}

export interface MessageText {
  role: string;
  read(): string;
}

export const messageTexts = (payload: unknown, layout: Layout): MessageText[] =>
  divide(payload, layout).messages.map((message) => ({ role: roleOf(message), read: () => textOf(message) }));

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

type Found = Change | undefined;

function changedTool(before: Loose[], after: Loose[]): Found {
  for (let index = 0; index < Math.max(before.length, after.length); index++) {
    const [was, is] = [before[index], after[index]];
    if (isSame(was, is)) continue;
    const wasRemoved = !is || !after.some((tool) => nameOf(tool) === nameOf(was));
    const found = change("tool", nameOf(wasRemoved && was ? was : is) ?? "", index, textOf(was), textOf(is));
    if (found) return found;
  }
  return undefined;
}

function changedMessage(before: Loose[], after: Loose[], from: number): Found | Promise<Found> {
  for (let index = from; index < before.length; index++) {
    if (index === from + STRETCH) return setImmediate().then(() => changedMessage(before, after, index));
    const [was, is] = [before[index], after[index]];
    if (isSame(was, is)) continue;
    const found = change("message", roleOf(was), index + 1, textOf(was), textOf(is));
    if (found) return found;
  }
  return undefined;
}

/** Without `inFull`, of the messages only the earlier payload's last is compared. */
export function firstChange(earlier: unknown, later: unknown, layout: Layout, inFull: boolean): Found | Promise<Found> {
  const [a, b] = [divide(earlier, layout), divide(later, layout)];
  return (
    changedTool(a.tools, b.tools) ??
    change("system", "", 0, a.system, b.system) ??
    changedMessage(a.messages, b.messages, inFull ? 0 : a.messages.length - 1)
  );
}
