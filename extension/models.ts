// Pi's models as the core sees them, and the calls that it makes beside the conversation.
import { type ClassifierContext, type Context, isRetryableAssistantError, type Usage } from "@earendil-works/pi-ai";
import type { ModelRegistry } from "@earendil-works/pi-coding-agent";
import { describeModel } from "./host.ts";
import type { Model, SideCall } from "./protocol.js";

export function findModel(registry: ModelRegistry, name: string): Model | undefined {
  const [, provider = "", id = ""] = name.match(/^(.*?)\/(.*)/) ?? [];
  // Listing the models takes a millisecond, so it comes last.
  const withId = () => registry.getAvailable().filter((it) => it.id === name);
  const only = <T>(list: T[]) => (list.length === 1 ? list[0] : undefined);
  const chat = registry.find(provider, id) ?? only(withId());
  if (chat) return describeModel(chat);
  const decider = registry.findOfType("classifier", provider, id);
  return decider && { provider: decider.provider, id: decider.id, api: decider.api, isClassifier: true };
}

/** It must neither take over the conversation's thread or socket, nor be retried at the user's cost. */
const BESIDE = { disableContinuation: true, transport: "sse", maxRetries: 0 } as const;

export async function sideCall(
  registry: ModelRegistry,
  { provider, model: id, ask }: SideCall,
  signal: AbortSignal,
  conversation: (question: string) => [Context, object],
): Promise<{ usage?: Usage }> {
  try {
    if (ask.type === "decide") {
      const model = registry.findOfType("classifier", provider, id);
      if (model)
        return await registry.classify(model, ask.context as unknown as ClassifierContext, { signal, maxRetries: 0 });
    } else {
      const model = registry.find(provider, id);
      const [context, options] =
        ask.type === "continue"
          ? conversation(ask.question)
          : [ask.context as unknown as Context, ask.options as object];
      if (model) {
        const reply = await registry.streamSimple(model, context, { ...options, ...BESIDE, signal }).result();
        return { ...reply, isTransient: isRetryableAssistantError(reply) } as { usage?: Usage };
      }
    }
    throw new Error("the model is gone");
  } catch (error) {
    return { stopReason: "error", errorMessage: String(error) } as { usage?: Usage };
  }
}
