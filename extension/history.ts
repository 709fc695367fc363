// The payloads of the session's earlier requests. Each shares with the one before whatever has not changed.
import { setImmediate } from "node:timers/promises";
import { divide, isSame } from "./blocks.ts";
import { firstAt, type Loose } from "./payload.ts";
import type { Layout } from "./protocol.js";

/** Messages are shared in runs of this many, and Pi's event loop turns after each. */
const RUN = 100;
/** Of text that the newest request no longer has. Beyond it, the oldest requests go. */
const MOST_OUTDATED_CHARS = 16_000_000;

interface Kept {
  system: string;
  tools: Loose[];
  runs: Loose[][];
  /** What it holds that the next request does not. */
  outdatedChars: number;
}

function sizeOf(value: Loose): number {
  if (typeof value === "string" || value instanceof Uint8Array) return value.length;
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce((sum: number, part) => sum + sizeOf(part), 0);
}

/** Gives `now` with the objects of `before` wherever they are the same, or `before` itself if all are. */
function share(before: Loose[], now: Loose[]): Loose[] {
  const shared = now.map((item, index) => (isSame(before[index], item) ? before[index] : item));
  return shared.length === before.length && shared.every((item, index) => item === before[index]) ? before : shared;
}

const sizeOfDropped = (before: Loose[], now: Loose[] = []) =>
  before === now ? 0 : sizeOf(before.filter((item, index) => item !== now[index]));

export class History {
  readonly #layout: Layout;
  /** By the core's number for the request, oldest first. */
  readonly #kept = new Map<number, Kept>();
  #previous: Kept = { system: "", tools: [], runs: [], outdatedChars: 0 };
  #newest: { number: number; payload: unknown } | undefined;
  #work: Promise<void> = Promise.resolve();

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  /** Returns at once. The work is done while the model writes its reply. */
  keep(number: number, payload: unknown, oldest: number): void {
    this.#newest = { number, payload };
    // A payload in a layout that we do not know is not kept, and the screen says so.
    if (!Array.isArray(firstAt(payload, this.#layout.conversation))) return;
    const add = () => this.#add(number, payload).then(() => this.#forget(oldest));
    this.#work = this.#work.then(add).catch(() => {});
  }

  /** An earlier one comes in Anthropic's layout, whatever it was sent in. */
  async payload(number: number): Promise<unknown> {
    if (number === this.#newest?.number) return this.#newest.payload;
    await this.#work;
    const kept = this.#kept.get(number);
    return kept && { system: kept.system, tools: kept.tools, messages: kept.runs.flat() };
  }

  async #add(number: number, payload: unknown): Promise<void> {
    await setImmediate();
    const previous = this.#previous;
    const { system, tools, messages } = divide(payload, this.#layout);
    const hasSameSystem = system === previous.system;
    const kept: Kept = {
      system: hasSameSystem ? previous.system : system,
      tools: share(previous.tools, tools),
      runs: [],
      outdatedChars: 0,
    };
    previous.outdatedChars = (hasSameSystem ? 0 : previous.system.length) + sizeOfDropped(previous.tools, kept.tools);
    for (let run = 0; run < previous.runs.length || run * RUN < messages.length; run++) {
      const before = previous.runs[run] ?? [];
      const now = share(before, messages.slice(run * RUN, (run + 1) * RUN));
      if (now.length > 0) kept.runs.push(now);
      previous.outdatedChars += sizeOfDropped(before, now);
      await setImmediate();
    }
    this.#kept.set(number, kept);
    this.#previous = kept;
  }

  #forget(oldest: number): void {
    let outdatedChars = 0;
    for (const [number, kept] of [...this.#kept].reverse()) {
      outdatedChars += kept.outdatedChars;
      if (number < oldest || outdatedChars > MOST_OUTDATED_CHARS) this.#kept.delete(number);
    }
  }
}
