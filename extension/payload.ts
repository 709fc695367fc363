// Looks into a provider's payload for the core, and applies its edits.
import type { Layout, PayloadEdit, PayloadEnd } from "./protocol.js";

// biome-ignore lint/suspicious/noExplicitAny: each provider has its own layout
export type Loose = any;

const steps = (path: string) => path.split(".").filter(Boolean);
const valueAt = (root: Loose, path: string): Loose => steps(path).reduce((value, step) => value?.[step], root);

/** The value at the first of these paths that has one. */
export const firstAt = (payload: unknown, paths: string[]): Loose =>
  paths.map((path) => valueAt(payload, path)).find((value) => value !== undefined);

/** Copies only what lies on the path, since Pi and other extensions hold the rest. */
function changed(value: Loose, [step, ...rest]: string[], change: (old: Loose) => unknown): Loose {
  if (step === undefined) return change(value);
  const inner = changed(value[step], rest, change);
  if (Array.isArray(value)) return value.with(Number(step), inner);
  const { [step]: _, ...others } = value;
  return inner === undefined ? others : { ...value, [step]: inner };
}

function locate(payload: unknown, layout: Layout): { list: string; items: Loose[] } | undefined {
  const list = layout.conversation.find((path) => Array.isArray(valueAt(payload, path)));
  return list === undefined ? undefined : { list, items: valueAt(payload, list) };
}

/** The structure of a value without its bulk. */
function sketch(value: Loose, depth: number): Loose {
  if (typeof value === "string") return value.slice(0, 32);
  if (typeof value !== "object" || value === null || depth === 0) return null;
  if (Array.isArray(value)) return value.map((part) => sketch(part, depth - 1));
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, sketch(part, depth - 1)]));
}

export function endOf(payload: Loose, layout: Layout): PayloadEnd | null {
  const found = locate(payload, layout);
  if (!found) return null;
  const { list, items } = found;
  const offset = Math.max(
    0,
    items.findLastIndex((item) => item.role !== "system"),
  );
  return {
    list,
    modelId: payload.modelId,
    firstRole: items[0]?.role,
    offset,
    messages: sketch(items.slice(offset), 4),
  };
}

export function applyEdit(payload: unknown, list: string, edit: PayloadEdit): unknown {
  const at = (path: string) => steps(`${list}.${path}`);
  switch (edit.kind) {
    case "append":
      return changed(payload, at(edit.path), (old) => old.concat(edit.value));
    case "wrap":
      return changed(payload, at(edit.path), (text) => [{ type: "text", text }]);
    case "move": {
      const without = changed(payload, at(edit.from), () => undefined);
      return changed(without, at(edit.to), () => valueAt(payload, `${list}.${edit.from}`));
    }
  }
}

const MOST_HITS = 64;

/** Finds our texts in one payload after another, without reading a long conversation each time. */
export class Finder {
  /** The messages that held earlier texts, newest find first. */
  #hits: number[] = [];

  /** Large strings, such as a pasted file, are searched only if the text is nowhere else. */
  contains(payload: unknown, layout: Layout, text: string): boolean {
    const { list, items = [] } = locate(payload, layout) ?? {};
    const head = list ? changed(payload, steps(list), () => undefined) : payload;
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
  for (const key in part) if (search((part as Loose)[key], text, longest)) return true;
  return false;
}
