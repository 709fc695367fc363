// Describes a request's messages to the core, and applies its plan to them.
import {
  type ContextEvent,
  type ExtensionContext,
  estimateTokens,
  type SessionEntry,
} from "@earendil-works/pi-coding-agent";
import type { Lead, OutlineChange, Plan, Stamp } from "./protocol.js";

export type Message = ContextEvent["messages"][number];
type Sessions = ExtensionContext["sessionManager"];

const timeOf = ({ timestamp }: Message) => Math.trunc(timestamp) || 0;
const stamp = (message: Message): Stamp => [message.role, timeOf(message)];
const isStamped = (message: Message, stamp?: Stamp) => stamp?.[1] === timeOf(message) && stamp[0] === message.role;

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

/** Brings `stamps`, which are those of the last request, up to date. */
export function outline(messages: Message[], stamps: Stamp[], sessions: Sessions): OutlineChange {
  let kept = 0;
  while (kept < messages.length && isStamped(messages[kept] as Message, stamps[kept])) kept++;
  const added = messages.slice(kept).map((it): [Stamp, number] => [stamp(it), estimateTokens(it)]);
  stamps.length = kept;
  for (const [it] of added) stamps.push(it);
  return {
    kept,
    added,
    unsent: unsent(sessions)
      .map(stampOf)
      .filter((it) => it !== undefined),
  };
}

function withText(message: Message, text: string): Message {
  const { content } = message as { content: string | unknown[] };
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return { ...message, content: [...blocks, { type: "text", text }] } as Message;
}

/** Gives a new list. A long one costs a single pass. */
export function applyPlan(original: Message[], { lead, records, asSystem, tail }: Plan): Message[] {
  const messages: Message[] = [];
  let next = 0;
  for (let index = 0; index < original.length; index++) {
    let message = withoutSection(original[index] as Message, lead.dropSection);
    const at = messages.push(message) - 1;
    for (let record = records[next]; record?.[0] === index; record = records[++next]) {
      if (asSystem) messages.push({ role: "system", content: record[1], timestamp: message.timestamp });
      else message = withText(message, record[1]);
    }
    messages[at] = tail?.[0] === index ? withText(message, tail[1]) : message;
  }
  applyLead(messages, lead);
  return messages;
}

function withoutSection(message: Message, name: string | null): Message {
  if (message.role !== "system" || !name || message.sections?.[name] === undefined) return message;
  const { [name]: _, ...sections } = message.sections;
  return { ...message, sections };
}

function applyLead(messages: Message[], { top, bottom, messages: examples }: Lead): void {
  // Pi's prompt is not the first message after a `!command`, or in a session from an older Pi.
  const at = messages.findIndex(({ role }) => role === "system");
  const head = messages[at];
  if (head?.role === "system") {
    const sections = bottom ? { ...head.sections, example_note: bottom } : head.sections;
    const own = typeof head.content === "string" ? [head.content] : head.content.map(({ text }) => text);
    messages[at] = { ...head, sections, content: [top, ...own].filter(Boolean).join("\n\n") };
  }
  messages.splice(at === 0 ? 1 : 0, 0, ...(examples as unknown as Message[]));
}
