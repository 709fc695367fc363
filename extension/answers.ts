// Answers the core's questions.
import type { Context } from "@earendil-works/pi-ai";
import { convertToLlm } from "@earendil-works/pi-coding-agent";
import { firstChange, parts } from "./blocks.ts";
import { ownEntries, type PiHost } from "./host.ts";
import { earlierPrompts, isAccepted, type Message, Outline, progress } from "./messages.ts";
import { findModel, sideCall } from "./models.ts";
import { Finder } from "./payload.ts";
import type { Question, SideCall } from "./protocol.js";
import type { Requests } from "./requests.ts";

export class Answers {
  readonly #host: PiHost;
  readonly #requests: Requests;
  readonly #calls = new Map<number, AbortController>();
  readonly #finder = new Finder();
  /** The payload of the last request that got a reply. */
  #compared: unknown;

  constructor(host: PiHost, requests: Requests) {
    this.#host = host;
    this.#requests = requests;
  }

  /** Gives a promise only where it has to wait, since a plain value lets the core go on at once. */
  to(question: Question, signal: AbortSignal): unknown {
    const { pi, ctx, native } = this.#host;
    const { payload, last, contributions } = this.#requests;
    const { layout, entryTypes } = native.manifest;
    switch (question.kind) {
      case "select":
        // One that a run waits for has to go when the run is stopped.
        return ctx.ui.select(question.title, question.options, {
          signal: ctx.signal ? AbortSignal.any([signal, ctx.signal]) : signal,
        });
      case "input":
        return ctx.ui.input(question.title, question.placeholder, { signal });
      case "editor":
        return ctx.ui.editor(question.title, question.text);
      case "pick":
        return import("./picker.ts").then(({ pick }) => pick(ctx.ui, question, signal));
      case "read":
        return import("./pager.ts").then(({ read }) => read(ctx.ui, question, signal));
      case "turn":
        return import("./turn.ts").then(({ lastTurn }) => lastTurn(ctx, question, last));
      case "payloadParts":
        return payload && parts(payload, layout);
      case "findInPayload":
        return payload && question.texts.map((text) => this.#finder.contains(payload, layout, text));
      case "comparePayloads": {
        const before = this.#compared;
        this.#compared = payload;
        if (!question.needed || !before || !payload) return null;
        return firstChange(before, payload, layout, question.inFull);
      }
      case "models": {
        const { modelRegistry: registry } = ctx;
        return registry
          .getAll()
          .map((it) => ({ provider: it.provider, id: it.id, hasCredentials: registry.hasConfiguredAuth(it) }));
      }
      case "findModel":
        return findModel(ctx.modelRegistry, question.name);
      case "sideCall":
        return this.#sideCall(question, signal);
      case "spending":
        return ctx.sessionManager
          .getEntries()
          .filter((it) => it.type === "usage" || (it.type === "custom" && it.customType === question.legacyType));
      case "branchIds":
        return ctx.sessionManager.getBranch().map(({ id }) => id);
      case "progress":
        return progress(ctx.sessionManager.getBranch());
      case "conversation": {
        const { sessionManager: sessions } = ctx;
        const { messages } = sessions.buildSessionProjection();
        const answered = Math.max(0, messages.findLastIndex(isAccepted));
        const change = new Outline().change(messages, sessions);
        return change.then((outline) => ({ entries: ownEntries(ctx, entryTypes), outline, answered }));
      }
      case "earlierPrompts":
        return earlierPrompts(ctx.sessionManager, question.count, question.characters);
      case "contextTokens":
        return ctx.getContextUsage()?.tokens;
      case "contributions": {
        const { model, cwd, mode } = ctx;
        const activeTools = pi.getActiveTools();
        return contributions.evaluate(question.handles, { provider: model?.provider, activeTools, cwd, mode });
      }
    }
  }

  cancelCall(id: number): void {
    this.#calls.get(id)?.abort();
  }

  async #sideCall(call: SideCall, ended: AbortSignal): Promise<unknown> {
    const { pi, ctx } = this.#host;
    const own = new AbortController();
    this.#calls.set(call.id, own);
    const signal = AbortSignal.any([ended, own.signal]);
    const reply = await sideCall(ctx.modelRegistry, call, signal, (text) => this.#conversation(text));
    this.#calls.delete(call.id);
    const { purpose: kind, provider, model } = call;
    if (!ended.aborted && reply.usage?.totalTokens) pi.appendUsage({ kind, provider, model, usage: reply.usage });
    return reply;
  }

  /** The last request, its reply and a question, with the options that key the conversation's cache. */
  #conversation(question: string): [Context, object] {
    const { pi, ctx } = this.#host;
    const reply = ctx.sessionManager.getBranch().findLast((it) => it.type === "message");
    const asked = { role: "user", content: [{ type: "text", text: question }], timestamp: 0 } satisfies Message;
    const sent = this.#requests.last?.messages ?? [];
    const messages = convertToLlm(reply ? [...sent, reply.message, asked] : [...sent, asked]);
    const level = pi.getThinkingLevel();
    const options = { sessionId: ctx.sessionManager.getSessionId(), reasoning: level === "off" ? undefined : level };
    return [{ messages }, options];
  }
}
