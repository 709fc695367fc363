// Registers our command-line flags, also beside an original that has the same ones.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Flag, SessionInfo } from "./protocol.js";

const STAND_IN = "pi-brief-flags";

/**
 * Pi refuses to start when two extensions register one flag, or when nobody registers a flag that was
 * given, and an extension cannot see the others' flags. Pi reads pending providers after it has looked
 * for conflicts and before it checks the command line, so a provider's getter is the one safe moment.
 */
export function registerFlags(pi: ExtensionAPI, flags: Flag[]): { read(): SessionInfo["flags"] } {
  // A second copy of the package must not register them again.
  const earlier: unknown[] = [];
  pi.events.emit("pi-brief:loading", earlier);
  if (earlier.length > 0) return { read: () => ({}) };
  const stopAnswering = pi.events.on("pi-brief:loading", (copies) => (copies as unknown[]).push(pi));
  pi.on("session_start", () => stopAnswering());

  const register = ({ name, takesValue, description }: Flag) =>
    pi.registerFlag(name, takesValue ? { description, type: "string" } : { description, type: "boolean" });
  const given = process.argv.map((word) => word.split("=")[0]);
  const late = flags.filter(
    ({ name, isShared }) => isShared && [`--${name}`, "--help", "-h"].some((it) => given.includes(it)),
  );
  flags.filter(({ isShared }) => !isShared).forEach(register);
  if (late.length > 0) {
    pi.registerProvider(STAND_IN, {
      get models() {
        late.splice(0).forEach(register);
        return [];
      },
    });
    pi.on("session_start", () => pi.unregisterProvider(STAND_IN));
  }
  return { read: () => Object.fromEntries(flags.map(({ name }) => [name, pi.getFlag(name)])) };
}
