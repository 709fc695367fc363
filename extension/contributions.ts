// Reads the globalThis registries, and calls other extensions' callbacks when the core asks.
import type { ContributionContext, EnvironmentContribution } from "../api/index.js";
import { openRegistry, PROTOCOLS } from "../api/registry.js";
import type { Contributed, Registries } from "./protocol.js";

type Content = EnvironmentContribution["content"];

export class Contributions {
  #known = new Map<string, { handle: string; content: Content }>();
  #serial = 0;

  /** An entry keeps its handle, and so its cached value, until its content is replaced. */
  read(): Registries {
    const registries: Registries = { entries: [], foreign: [] };
    const previous = this.#known;
    this.#known = new Map();
    for (const [channel, protocol] of Object.entries(PROTOCOLS)) {
      const registry = openRegistry(protocol);
      if (!registry) registries.foreign.push(`${protocol}/v1`);
      for (const [key, entry] of registry ?? []) {
        const { id = key, content, priority, providers, activeTools, refresh, watch, saved } = entry ?? {};
        const known = previous.get(channel + key);
        const handle = known && known.content === content ? known.handle : String(++this.#serial);
        this.#known.set(channel + key, { handle, content });
        const described = { id, channel, content: handle, priority, providers, activeTools, refresh, watch, saved };
        registries.entries.push(described as unknown as Registries["entries"][number]);
      }
    }
    return registries;
  }

  evaluate(handles: string[], context: ContributionContext): Contributed[] {
    const contents = new Map([...this.#known.values()].map(({ handle, content }) => [handle, content]));
    return handles.map((handle) => {
      try {
        const content = contents.get(handle);
        const value: unknown = typeof content === "function" ? content(context) : content;
        if (!(value instanceof Promise)) return typeof value === "string" ? { value } : {};
        // Left unhandled, its rejection would end Pi.
        value.catch(() => {});
        return { error: "the callback must be synchronous" };
      } catch (error) {
        return { error: String(error) };
      }
    });
  }
}
