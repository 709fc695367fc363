// A session's entries for the bill, without the texts that it does not need.
import { setImmediate } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { STRETCH } from "./messages.ts";
import type { Loose } from "./payload.ts";
import type { BilledEntries } from "./protocol.js";

function slim({ type, id, parentId, timestamp, customType, kind, usage, thinkingLevel, message }: Loose): unknown {
  const entry = { type, id, parentId, timestamp, customType, kind, usage, thinkingLevel };
  if (!message) return entry;
  if (message.role === "system") return { ...entry, message };
  const { role, provider, model } = message;
  return { ...entry, message: { role, provider, model, timestamp: message.timestamp, usage: message.usage } };
}

export async function billedEntries(sessions: ExtensionContext["sessionManager"]): Promise<BilledEntries> {
  const [entries, leafId] = [sessions.getEntries(), sessions.getLeafId()];
  const lines = [JSON.stringify(sessions.getHeader())];
  // The size of the first messages tells where the system prompt ends.
  const firstReply = entries.findIndex((it) => it.type === "message" && it.message.role === "assistant");
  for (const [index, entry] of entries.entries()) {
    if (index % STRETCH === STRETCH - 1) await setImmediate();
    lines.push(JSON.stringify(index < firstReply ? entry : slim(entry)));
  }
  return { lines: lines.join("\n"), leafId };
}
