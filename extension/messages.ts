// Describes a request's messages to the core, and applies its plan to them.
import { setImmediate } from "node:timers/promises";
import {
  type ContextEvent,
  convertToLlm,
  type ExtensionContext,
  estimateTokens,
  type SessionEntry,
} from "@earendil-works/pi-coding-agent";
import { excerpt } from "./native.ts";
import type { OutlineChange, Plan, RequestPrefix, Stamp } from "./protocol.js";

export type Message = ContextEvent["messages"][number];
type Sessions = ExtensionContext["sessionManager"];

/** Work on more messages than this lets Pi's event loop turn in between. */
export const STRETCH = 500;

/** Pi's loader makes each use of an import a slow lookup. */
const tokensOf = estimateTokens;
const timeOf = ({ timestamp }: Message) => Math.trunc(timestamp) || 0;
const stamp = (message: Message): Stamp => [message.role, timeOf(message)];

/** Read from the session, not from `message_end`: Pi gives a custom message a new timestamp when it saves it. */
function stampOf(entry: SessionEntry): Stamp | undefined {
  if (entry.type === "message") return stamp(entry.message);
  if (entry.type === "custom_message") return ["custom", Date.parse(entry.timestamp)];
  return entry.type === "compaction" ? ["compactionSummary", Date.parse(entry.timestamp)] : undefined;
}

/** Whether this is a reply to a request that the provider accepted. */
export const isAccepted = (message: Message): boolean =>
  message.role === "assistant" && (message.content.length > 0 || !["error", "aborted"].includes(message.stopReason));

/** Whether the branch holds a finished reply of the model, or only a summary of some. */
export function progress(branch: SessionEntry[]): "new" | "summarised" | "replied" {
  const isReply = (entry: SessionEntry) =>
    entry.type === "compaction" ||
    (entry.type === "message" &&
      entry.message.role === "assistant" &&
      !["error", "aborted"].includes(entry.message.stopReason));
  if (branch.some(isReply)) return "replied";
  return branch.some((entry) => entry.type === "branch_summary" && entry.summary !== "") ? "summarised" : "new";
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

const promptsIn = (entries: SessionEntry[]) =>
  entries.flatMap((it) => (it.type === "message" && it.message.role === "user" ? it.message : []));

export const newPrompts = (sessions: Sessions, limit: number): string[] =>
  promptsIn(unsent(sessions)).map(({ content }) => excerpt(content, limit));

export function earlierPrompts(sessions: Sessions, count: number, limit: number): string[] {
  const branch = sessions.getBranch();
  const answered = promptsIn(branch.slice(0, branch.length - unsent(sessions).length));
  return answered.slice(-count).map(({ content }) => excerpt(content, limit));
}

/** Remembers the last request's messages. Flat lists and plain loops, because this also runs cold on thousands. */
export class Outline {
  readonly #roles: string[] = [];
  readonly #times: number[] = [];

  async change(messages: Message[], sessions: Sessions): Promise<OutlineChange> {
    const [roles, times, tokens] = [this.#roles, this.#times, [] as number[]];
    let kept = 0;
    for (let it = messages[0]; it && it.role === roles[kept] && timeOf(it) === times[kept]; it = messages[kept]) kept++;
    roles.length = times.length = kept;
    for (let index = kept, it = messages[index]; it; it = messages[++index]) {
      if (tokens.length % STRETCH === STRETCH - 1) await setImmediate();
      roles.push(it.role);
      times.push(timeOf(it));
      tokens.push(tokensOf(it));
    }
    const stamps = unsent(sessions).map(stampOf);
    const added = { roles: roles.slice(kept), timestamps: times.slice(kept), tokens };
    return { kept, ...added, unsent: stamps.filter((it) => it !== undefined) };
  }
}

function withText(original: Message, text: string): Message {
  const [message] = "content" in original ? [original] : convertToLlm([original]);
  const { content } = message as { content: string | unknown[] };
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return { ...message, content: [...blocks, { type: "text", text }] } as Message;
}

/** Gives a new list. A long one costs a single pass. */
export function applyPlan(original: Message[], { prefix, records, tail }: Plan): Message[] {
  const messages: Message[] = [];
  let next = 0;
  for (let index = 0; index < original.length; index++) {
    let message = withoutSection(original[index] as Message, prefix.dropSection);
    const at = messages.push(message) - 1;
    for (let record = records[next]; record?.[0] === index; record = records[++next]) {
      const { 1: content, 2: placement } = record;
      if (placement === "inside") message = withText(message, content);
      else
        messages.push({ role: placement === "userMessage" ? "user" : "system", content, timestamp: message.timestamp });
    }
    messages[at] = tail?.[0] === index ? withText(message, tail[1]) : message;
  }
  applyPrefix(messages, prefix);
  return messages;
}

function withoutSection(message: Message, name: string | null): Message {
  if (message.role !== "system" || !name || message.sections?.[name] === undefined) return message;
  const { [name]: _, ...sections } = message.sections;
  return { ...message, sections };
}

function applyPrefix(messages: Message[], { top, bottom, messages: examples }: RequestPrefix): void {
  // Pi's prompt is not the first message after a `!command`, or in a session from an older Pi.
  const at = messages.findIndex(({ role }) => role === "system");
  const head = messages[at];
  if (head?.role === "system") {
    const sections = bottom ? { ...head.sections, example_note: bottom } : head.sections;
    const own = typeof head.content === "string" ? [head.content] : head.content.map(({ text }) => text);
    messages[at] = { ...head, sections, content: [top, ...own].filter(Boolean).join("\n\n") };
  }
  const leads = messages.findIndex((it) => it.role !== "bashExecution" || !it.excludeFromContext) === at;
  messages.splice(leads ? at + 1 : 0, 0, ...(examples as unknown as Message[]));
}
