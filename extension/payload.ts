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

const MOST_HITS = 64;

/** Finds our texts in one payload after another, without reading a long conversation each time. */
export class Finder {
  /** The messages that held earlier texts, newest find first. */
  #hits: number[] = [];

  /** Large strings, such as a pasted file, are searched only if the text is nowhere else. */
  contains(payload: unknown, text: string): boolean {
    const { list = "", items = [] } = locate(payload as Payload) ?? {};
    const head = { ...(payload as Payload), [list]: undefined };
    // A search is many times slower for a text that begins with a common character.
    const wanted = text.trimStart();
    return [1 << 19, Number.POSITIVE_INFINITY].some((longest) => {
      const isAt = (index: number) => search(items[index], wanted, longest);
      if (this.#hits.some(isAt) || search(head, wanted, longest)) return true;
      // From both ends, where new text and the example are.
      for (let first = 0, last = items.length - 1; first <= last; first++, last--) {
        const index = isAt(last) ? last : isAt(first) ? first : undefined;
        if (index === undefined) continue;
        this.#hits = [index, ...this.#hits.slice(0, MOST_HITS)];
        return true;
      }
      return false;
    });
  }
}

function search(part: unknown, text: string, longest: number): boolean {
  if (typeof part === "string") return part.length <= longest && part.includes(text);
  // Bedrock holds an image as bytes.
  if (typeof part !== "object" || ArrayBuffer.isView(part)) return false;
  for (const key in part) if (search((part as Payload)[key], text, longest)) return true;
  return false;
}
