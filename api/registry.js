/** @typedef {Map<string, import("./index.js").EnvironmentContribution>} Contributions */

/** Each channel's protocol. The names are pi-persist's, which other extensions already write to. */
export const PROTOCOLS = { section: "pi-persist/contributors", trailing: "pi-persist/messages" };

/**
 * Adopts or creates a registry. Gives nothing when its symbol holds another protocol or version.
 * @param {string} protocol
 * @returns {Contributions | undefined}
 */
export function openRegistry(protocol) {
  const key = Symbol.for(`${protocol}/v1`);
  const registry = Reflect.get(globalThis, key) ?? { protocol, version: 1, contributions: new Map() };
  Reflect.set(globalThis, key, registry);
  const isOurs = registry.protocol === protocol && registry.version === 1 && registry.contributions instanceof Map;
  return isOurs ? registry.contributions : undefined;
}
