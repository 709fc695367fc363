import { openRegistry, PROTOCOLS } from "./registry.js";

/** @param {string} protocol */
const registrar = (protocol) => (/** @type {import("./index.js").EnvironmentContribution} */ contribution) => {
  const id = typeof contribution?.id === "string" && contribution.id.trim();
  if (!id) throw new TypeError("pi-brief: a contribution needs a non-empty id");
  const contributions = openRegistry(protocol);
  if (!contributions) throw new Error(`pi-brief: the registry ${protocol}/v1 has another protocol or version`);
  // A copy, so that two registrations of one object can be told apart.
  const entry = { ...contribution };
  contributions.set(id, entry);
  return () => {
    if (contributions.get(id) === entry) contributions.delete(id);
  };
};

export const registerEnvContribution = registrar(PROTOCOLS.section);
export const registerEnvMessage = registrar(PROTOCOLS.trailing);
