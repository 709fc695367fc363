// Excerpts of the conversation's end, for the suggester.
import { isRetryableAssistantError, type ToolCall, type Usage } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Message } from "./messages.ts";
import { excerpt } from "./native.ts";
import type { Limits, ToolSignal, Transcript, TurnExcerpt } from "./protocol.js";

export function lastTurn(ctx: ExtensionContext, limits: Limits, request?: { at: number }): TurnExcerpt | undefined {
  const entries = ctx.sessionManager.getBranch().filter((entry) => entry.type === "message");
  const last = entries.findLast(({ message }) => message.role !== "system" && message.role !== "bashExecution");
  if (last?.message.role !== "assistant" || !ctx.isIdle()) return undefined;
  const reply = last.message;
  const messages = entries.map(({ message }) => message);
  return {
    id: last.id,
    stopReason: reply.stopReason,
    isTransient: reply.stopReason === "error" && isRetryableAssistantError(reply),
    reply: endOfText(reply.content, limits.replyChars),
    prompts: recentPrompts(messages, limits),
    tools: toolSignals(messages, limits),
    contextPercent: ctx.getContextUsage()?.percent ?? undefined,
    transcript: request && transcript(request.at, reply.usage),
  };
}

/** Newest first, with `!` commands among them. */
function recentPrompts(messages: Message[], limits: Limits): string[] {
  const prompts: string[] = [];
  for (const message of messages.toReversed()) {
    if (prompts.length === limits.prompts) break;
    if (message.role === "user") {
      prompts.push(excerpt(message.content, limits.promptChars));
    } else if (message.role === "bashExecution" && !message.excludeFromContext) {
      prompts.push(excerpt(`!${message.command}`, limits.promptChars));
    }
  }
  return prompts;
}

/** The last calls since the newest prompt. */
function toolSignals(messages: Message[], limits: Limits): ToolSignal[] {
  const run = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  const replies = run.filter((message) => message.role === "assistant");
  const results = run.filter((message) => message.role === "toolResult");
  const calls = replies
    .flatMap(({ content }) => content)
    .filter((block): block is ToolCall => block.type === "toolCall");
  const clip = (value: unknown) => (typeof value === "string" ? value.slice(0, limits.toolChars) : undefined);
  return calls.slice(-limits.tools).map((call) => {
    const { path, file, pattern, command } = call.arguments;
    const result = results.find(({ toolCallId }) => toolCallId === call.id);
    return {
      name: call.name,
      path: clip(path ?? file),
      target: clip(pattern ?? command),
      isError: result?.isError ?? false,
      output: endOfText(result?.content ?? [], limits.toolChars),
    };
  });
}

function transcript(sentAt: number, { input, cacheRead, cacheWrite }: Usage): Transcript {
  return { ageMs: Date.now() - sentAt, tokens: input + cacheRead + cacheWrite, cachedTokens: cacheRead + cacheWrite };
}

function endOfText(content: { type: string; text?: string }[], characters: number): string {
  const ends = content.map(({ text = "" }) => text.slice(-characters));
  return ends.join("").slice(-characters);
}
