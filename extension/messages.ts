// Describes a request's messages to the core, and applies its plan to them.
import type { ContextEvent, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Outline, Plan, Stamp } from "./protocol.js";

export type Message = ContextEvent["messages"][number];
type Sessions = ExtensionContext["sessionManager"];

const stamp = ({ role, timestamp }: Message): Stamp => [role, Math.trunc(timestamp) || 0];

/** Read from the session, not from `message_end`: Pi gives a custom message a new timestamp when it saves it. */
function stampOf(entry: SessionEntry): Stamp | undefined {
  if (entry.type === "message") return stamp(entry.message);
  if (entry.type === "custom_message") return ["custom", Date.parse(entry.timestamp)];
  return entry.type === "compaction" ? ["compactionSummary", Date.parse(entry.timestamp)] : undefined;
}

function unsent(sessions: Sessions): Stamp[] {
  const stamps: Stamp[] = [];
  for (let entry = sessions.getLeafEntry(); entry; entry = sessions.getEntry(entry.parentId ?? "")) {
    const found = stampOf(entry);
    if (found?.[0] === "assistant") break;
    if (found) stamps.push(found);
  }
  return stamps.reverse();
}

export function outline(
  messages: Message[],
  sessions: Sessions,
  recentTokens: number,
  tokensOf: (message: Message) => number,
): Outline {
  let tokens = 0;
  const tooFar = messages.findLastIndex((message) => {
    tokens += tokensOf(message);
    return tokens >= recentTokens;
  });
  return { messages: messages.map(stamp), unsent: unsent(sessions), recentFrom: Math.max(tooFar, 0) };
}

function withText(message: Message | undefined, text: string): Message {
  const { content } = message as { content: string | unknown[] };
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return { ...message, content: [...blocks, { type: "text", text }] } as Message;
}

export function applyPlan(original: Message[], { records, asSystem, tail }: Plan): Message[] {
  const messages = [...original];
  for (const [index, text] of [...(asSystem ? [] : records), ...(tail ? [tail] : [])]) {
    messages[index] = withText(messages[index], text);
  }
  if (!asSystem) return messages;
  const merged: Message[] = [];
  let next = 0;
  for (const [index, message] of messages.entries()) {
    merged.push(message);
    for (let record = records[next]; record?.[0] === index; record = records[++next]) {
      merged.push({ role: "system", content: record[1], timestamp: message.timestamp });
    }
  }
  return merged;
}
