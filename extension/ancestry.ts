// Collects the signs that another session started this one. The core judges them.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Ancestry } from "./protocol.js";

const MARKER = "PI_BRIEF_PARENT";
const SHARED = Symbol.for("pi-brief/process/v1");

interface Shared {
  inheritsMarker: boolean;
  /** One entry for each session that is busy with tool calls. */
  busy: Set<object>;
}

/** All sessions of this process, and all copies of the package, see the same. */
function shared(): Shared {
  const known: Shared = Reflect.get(globalThis, SHARED) ?? {
    inheritsMarker: Boolean(process.env[MARKER]),
    busy: new Set(),
  };
  Reflect.set(globalThis, SHARED, known);
  process.env[MARKER] = "1";
  return known;
}

export function watchAncestry(pi: ExtensionAPI): (ctx: ExtensionContext) => Ancestry {
  const { inheritsMarker, busy } = shared();
  const loadedInToolCall = busy.size > 0;
  const calls = new Set<string>();
  const rest = () => {
    calls.clear();
    busy.delete(calls);
  };
  pi.on("tool_execution_start", ({ toolCallId }) => void busy.add(calls.add(toolCallId)));
  pi.on("tool_execution_end", ({ toolCallId }, ctx) => {
    calls.delete(toolCallId);
    // A child in the background begins just after its call. Only beside a user's session is that a sure sign.
    if (calls.size === 0 && !ctx.hasUI) rest();
  });
  pi.on("agent_settled", rest);
  pi.on("session_shutdown", rest);
  return (ctx) => ({ hasUi: ctx.hasUI, inheritsMarker, beganInToolCall: loadedInToolCall || busy.size > 0 });
}
