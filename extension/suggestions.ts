// Tells the core what starts or ends a suggestion. No hook here makes Pi wait for it.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Ghost } from "./ghost.ts";
import type { PiHost } from "./host.ts";
import { excerpt } from "./messages.ts";
import type { Core } from "./native.ts";
import type { Event, View } from "./protocol.js";

export function wireSuggestions(
  pi: ExtensionAPI,
  current: () => { core: Core; host: PiHost } | undefined,
  limit: number,
): void {
  let ghost: Ghost | undefined;
  let view: View | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  /** In order, since each event ends the work of the one before. */
  function tell(event: Event): void {
    const send = (session = current()) => session?.core.call("suggest", { situation: session.host.situation(), event });
    queue = queue.then(() => send()).catch((error) => current()?.host.fault(error));
  }

  // By now every extension has set its editor, and Pi has yet to fill the history.
  pi.on("resources_discover", async (_, ctx) => {
    const host = current()?.host;
    if (ctx.mode !== "tui" || !host) return;
    let isOpen = false;
    let drawing: Promise<unknown> = Promise.resolve();
    const draw = async () => {
      if (!ghost && view?.isOn) {
        const { Ghost } = await import("./ghost.ts");
        if (current())
          ghost = new Ghost(
            ctx,
            () => isOpen,
            () => tell({ kind: "interrupted" }),
          );
      }
      if (view && current()) ghost?.show(view);
    };
    host.onView = (next) => {
      view = next;
      drawing = drawing.then(draw).catch((error) => host.fault(error));
    };
    tell({ kind: "opened" });
    await queue;
    await drawing;
    isOpen = true;
  });

  const whileOn = (event: Event) => void (view?.isOn && tell(event));
  pi.on("session_tree", () => whileOn({ kind: "opened" }));
  pi.on("agent_settled", () => whileOn({ kind: "settled" }));
  // A prompt has already ended the suggestion; a run that an extension starts has not.
  pi.on("agent_start", () => whileOn({ kind: "interrupted" }));
  pi.on("input", ({ text, source }) => {
    if (source !== "extension") whileOn({ kind: "sent", text: excerpt(text, limit), wasSeen: ghost?.wasSeen ?? false });
    return undefined;
  });
}
