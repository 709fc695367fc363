// Carries out the core's effects and questions in Pi.
import type { Context } from "@earendil-works/pi-ai";
import { convertToLlm, type ExtensionAPI, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Contributions } from "./contributions.ts";
import { isReply, type Message } from "./messages.ts";
import { describeModel, findModel, sideCall } from "./models.ts";
import type { Host, Native } from "./native.ts";
import { contains } from "./payload.ts";
import type { Effect, Level, Question, Situation, View } from "./protocol.js";

export function notify(ctx: ExtensionContext, level: Level, text: string): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else console.error(text);
}

export class PiHost implements Host {
  readonly contributions = new Contributions();
  /** The last request's payload. It is only searched on demand. */
  payload: unknown;
  /** Its messages, unless a forced prompt kept them from going out as they are. */
  request: { messages: Message[]; at: number } | undefined;
  onView: (view: View) => void = () => {};
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #native: Native;
  readonly #calls = new Map<number, AbortController>();
  /** The payload of the last request that got a reply. */
  #compared: unknown;
  readonly #faults = new Set<string>();

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, native: Native) {
    this.#native = native;
    this.#pi = pi;
    this.#ctx = ctx;
  }

  situation(): Situation {
    const { model } = this.#ctx;
    return {
      model: model && describeModel(model),
      activeTools: this.#pi.getActiveTools(),
      trusted: this.#ctx.isProjectTrusted(),
    };
  }

  apply(effect: Effect): void {
    switch (effect.kind) {
      case "notify":
        notify(this.#ctx, effect.level, effect.text);
        break;
      case "appendEntry":
        this.#pi.appendEntry(effect.customType, effect.data);
        break;
      case "setWorking":
        this.#ctx.ui.setWorkingMessage(effect.text ?? undefined);
        break;
      case "suggest":
        this.onView(effect);
        break;
      case "cancelCall":
        this.#calls.get(effect.id)?.abort();
        break;
      case "setStatus":
        this.#ctx.ui.setStatus(effect.key, effect.text ?? undefined);
        break;
    }
  }

  async answer(question: Question, signal: AbortSignal): Promise<unknown> {
    const { ui, model, cwd, mode, modelRegistry, sessionManager } = this.#ctx;
    switch (question.kind) {
      case "select":
        return ui.select(question.title, question.options, { signal });
      case "input":
        return ui.input(question.title, question.placeholder, { signal });
      case "editor":
        return ui.editor(question.title, question.text);
      case "pick": {
        const { pick } = await import("./picker.ts");
        return pick(ui, question, new this.#native.addon.Filter(JSON.stringify(question.choices)), signal);
      }
      case "read": {
        const { read } = await import("./pager.ts");
        return read(ui, question, signal);
      }
      case "payloadParts":
        return this.payload && (await import("./blocks.ts")).parts(this.payload);
      case "comparePayloads": {
        const [before, after] = [this.#compared, this.payload];
        this.#compared = after;
        return question.needed && before && after
          ? (await import("./blocks.ts")).firstChange(before, after, question.inFull)
          : null;
      }
      case "models":
        return modelRegistry
          .getAll()
          .map((it) => ({ provider: it.provider, id: it.id, hasCredentials: modelRegistry.hasConfiguredAuth(it) }));
      case "findModel":
        return findModel(modelRegistry, question.name);
      case "sideCall": {
        const own = new AbortController();
        this.#calls.set(question.id, own);
        const reply = await sideCall(modelRegistry, question, AbortSignal.any([signal, own.signal]), (text) =>
          this.#conversation(text),
        );
        this.#calls.delete(question.id);
        const { purpose: kind, provider, model } = question;
        if (!signal.aborted && reply.usage?.totalTokens)
          this.#pi.appendUsage({ kind, provider, model, usage: reply.usage });
        return reply;
      }
      case "turn": {
        const { lastTurn } = await import("./turn.ts");
        return lastTurn(this.#ctx, question, this.request);
      }
      case "spending":
        return sessionManager
          .getEntries()
          .filter((it) => it.type === "usage" || (it.type === "custom" && it.customType === "suggester-usage"));
      case "branchIds":
        return sessionManager.getBranch().map(({ id }) => id);
      case "conversation":
        return { begun: sessionManager.getBranch().some(isReply), tokens: this.#ctx.getContextUsage()?.tokens };
      case "contributions": {
        const context = { provider: model?.provider, activeTools: this.#pi.getActiveTools(), cwd, mode };
        return this.contributions.evaluate(question.handles, context);
      }
      case "findInPayload":
        return this.payload && question.texts.map((text) => contains(this.payload, text));
    }
  }

  /** The last request, its reply and a question, with the options that key the conversation's cache. */
  #conversation(question: string): [Context, object] {
    const reply = this.#ctx.sessionManager.getBranch().findLast((it) => it.type === "message");
    const asked = { role: "user", content: [{ type: "text", text: question }], timestamp: 0 } satisfies Message;
    const messages = convertToLlm([...(this.request?.messages ?? []), ...(reply ? [reply.message] : []), asked]);
    const level = this.#pi.getThinkingLevel();
    return [
      { messages },
      { sessionId: this.#ctx.sessionManager.getSessionId(), reasoning: level === "off" ? undefined : level },
    ];
  }

  fault(error: unknown): void {
    const text = `pi-brief: internal error, Pi carries on without this step: ${error}`;
    try {
      if (!this.#faults.has(text)) notify(this.#ctx, "error", text);
      this.#faults.add(text);
    } catch {
      // The context went stale without a shutdown, so there is nobody to tell.
    }
  }
}
