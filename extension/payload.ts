// Looks into a provider's payload for the core, and applies its edit.
import type { PayloadEdit, PayloadShape } from "./protocol.js";

type Item = Record<string, unknown> & { role?: string };
type Payload = Record<string, Item[]>;

function locate(payload: Payload) {
  const list = ["messages", "input", "contents"].find((key) => Array.isArray(payload?.[key]));
  if (!list) return undefined;
  const items = payload[list] ?? [];
  const fieldOf = (item?: Item) => ["content", "parts", "output"].find((key) => (item?.[key] as unknown[])?.length);
  const index = items.findLastIndex(fieldOf);
  return { list, items, index, last: items[index] ?? {}, field: fieldOf(items[index]) ?? "content" };
}

export function shapeOf(payload: unknown): PayloadShape | null {
  const found = locate(payload as Payload);
  if (!found) return null;
  const { list, items, last, field } = found;
  const isString = typeof last[field] === "string";
  return {
    keys: Object.keys(payload as Payload),
    list,
    firstRole: items[0]?.role,
    last: { role: last.role, isString },
  };
}

export function applyEdit(payload: unknown, { kind, value }: PayloadEdit): unknown {
  const found = locate(payload as Payload);
  if (!found) return payload;
  const { list, items, index, last, field } = found;
  const extended = () => ({ ...last, [field]: (last[field] as unknown[]).concat(value) });
  return { ...(payload as Payload), [list]: kind === "message" ? [...items, value] : items.with(index, extended()) };
}

/** Searches outwards from `near`. Large strings, such as a pasted file, are searched only if the text is nowhere else. */
export function contains(payload: unknown, text: string, near: number): boolean {
  const { list = "", items = [] } = locate(payload as Payload) ?? {};
  const head = { ...(payload as Payload), [list]: undefined };
  const start = Math.round(near * items.length);
  return [1 << 19, Number.POSITIVE_INFINITY].some((longest) => {
    const isAt = (index: number) => search(index === 0 ? head : items[index - 1], text, longest);
    for (let step = 0; step <= items.length; step++) if (isAt(start - step) || isAt(start + step + 1)) return true;
    return false;
  });
}

function search(part: unknown, text: string, longest: number): boolean {
  if (typeof part === "string") return part.length <= longest && part.includes(text);
  if (typeof part !== "object") return false;
  for (const key in part) if (search((part as Payload)[key], text, longest)) return true;
  return false;
}
