// Describes a request's messages to the core, and applies its plan to them.
import type { ContextEvent, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Lead, Outline, Plan, Stamp } from "./protocol.js";

export type Message = ContextEvent["messages"][number];
type Sessions = ExtensionContext["sessionManager"];

const stamp = ({ role, timestamp }: Message): Stamp => [role, Math.trunc(timestamp) || 0];

/** Read from the session, not from `message_end`: Pi gives a custom message a new timestamp when it saves it. */
function stampOf(entry: SessionEntry): Stamp | undefined {
  if (entry.type === "message") return stamp(entry.message);
  if (entry.type === "custom_message") return ["custom", Date.parse(entry.timestamp)];
  return entry.type === "compaction" ? ["compactionSummary", Date.parse(entry.timestamp)] : undefined;
}

/** Whether an entry is a finished reply of the model, or a summary of some. */
export function isReply(entry: SessionEntry): boolean {
  if (entry.type !== "message")
    return entry.type === "compaction" || (entry.type === "branch_summary" && entry.summary !== "");
  return entry.message.role === "assistant" && !["error", "aborted"].includes(entry.message.stopReason);
}

/** What the session gained since the model's last reply or error, oldest first. */
function unsent(sessions: Sessions): SessionEntry[] {
  const entries: SessionEntry[] = [];
  for (let entry = sessions.getLeafEntry(); entry; entry = sessions.getEntry(entry.parentId ?? "")) {
    if (stampOf(entry)?.[0] === "assistant") break;
    entries.push(entry);
  }
  return entries.reverse();
}

/** A long text loses its middle: a request often follows a pasted log. */
export function excerpt(content: string | { type: string; text?: string }[], limit: number): string {
  const text = typeof content === "string" ? content : (content.find((block) => block.text)?.text ?? "");
  return text.length <= limit ? text : `${text.slice(0, limit / 2)}\n…\n${text.slice(3 - limit / 2)}`;
}

export const newPrompts = (sessions: Sessions, limit: number): string[] =>
  unsent(sessions).flatMap((it) =>
    it.type === "message" && it.message.role === "user" ? excerpt(it.message.content, limit) : [],
  );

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
  return {
    messages: messages.map(stamp),
    unsent: unsent(sessions)
      .map(stampOf)
      .filter((it) => it !== undefined),
    recentFrom: Math.max(tooFar, 0),
  };
}

function withText(message: Message | undefined, text: string): Message {
  const { content } = message as { content: string | unknown[] };
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return { ...message, content: [...blocks, { type: "text", text }] } as Message;
}

function applyLead(original: Message[], { dropSection, top, bottom, messages: examples }: Lead): Message[] {
  const messages = original.map((message) => {
    if (message.role !== "system" || !dropSection || message.sections?.[dropSection] === undefined) return message;
    const { [dropSection]: _, ...sections } = message.sections;
    return { ...message, sections };
  });
  const [head] = messages;
  if (head?.role === "system") {
    const sections = bottom ? { ...head.sections, example_note: bottom } : head.sections;
    const own = typeof head.content === "string" ? [head.content] : head.content.map(({ text }) => text);
    messages[0] = { ...head, sections, content: [top, ...own].filter(Boolean).join("\n\n") };
  }
  messages.splice(head?.role === "system" ? 1 : 0, 0, ...(examples as unknown as Message[]));
  return messages;
}

export function applyPlan(messages: Message[], plan: Plan): Message[] {
  return applyLead(applyRecords(messages, plan), plan.lead);
}

function applyRecords(original: Message[], { records, asSystem, tail }: Plan): Message[] {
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
