// Excerpts of the conversation's end, for the suggester.
import { isRetryableAssistantError, type ToolCall } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { excerpt } from "./native.ts";
import type { Limits, Turn } from "./protocol.js";

const end = (content: { type: string; text?: string }[], limit: number) =>
  content
    .map(({ text = "" }) => text.slice(-limit))
    .join("")
    .slice(-limit);

export function lastTurn(ctx: ExtensionContext, limits: Limits, request?: { at: number }): Turn | undefined {
  const entries = ctx.sessionManager.getBranch().filter((entry) => entry.type === "message");
  const last = entries.findLast(({ message }) => message.role !== "system" && message.role !== "bashExecution");
  if (last?.message.role !== "assistant" || !ctx.isIdle()) return undefined;
  const { message: reply, id } = last;
  const messages = entries.map(({ message }) => message);
  const run = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  const calls = run.flatMap((it) =>
    it.role === "assistant" ? it.content.filter((block): block is ToolCall => block.type === "toolCall") : [],
  );
  const text = (value: unknown) => (typeof value === "string" ? value.slice(0, limits.toolChars) : undefined);
  const tools = calls.slice(-limits.tools).map(({ id, name, arguments: { path, file, pattern, command } }) => {
    const result = run.find((it) => it.role === "toolResult" && it.toolCallId === id);
    const { isError = false, content = [] } = result?.role === "toolResult" ? result : {};
    return {
      name,
      path: text(path ?? file),
      target: text(pattern ?? command),
      isError,
      output: end(content, limits.toolChars),
    };
  });
  const typed = messages
    .filter((it) => it.role === "user" || (it.role === "bashExecution" && !it.excludeFromContext))
    .slice(-limits.prompts);
  const { input, cacheRead, cacheWrite } = reply.usage;
  return {
    id,
    stopReason: reply.stopReason,
    isTransient: reply.stopReason === "error" && isRetryableAssistantError(reply),
    reply: end(reply.content, limits.replyChars),
    prompts: typed
      .reverse()
      .map((it) =>
        excerpt(
          it.role === "bashExecution" ? `!${it.command}` : (it as { content: string }).content,
          limits.promptChars,
        ),
      ),
    tools,
    contextPercent: ctx.getContextUsage()?.percent ?? undefined,
    transcript: request && {
      ageMs: Date.now() - request.at,
      tokens: input + cacheRead + cacheWrite,
      cachedTokens: cacheRead + cacheWrite,
    },
  };
}
