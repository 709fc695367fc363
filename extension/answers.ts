// Answers the core's questions.
import type { Context } from "@earendil-works/pi-ai";
import { convertToLlm } from "@earendil-works/pi-coding-agent";
import { firstChange, messageTexts, parts, toolDefinitions } from "./blocks.ts";
import { History } from "./history.ts";
import { ownEntries, type PiHost } from "./host.ts";
import { earlierPrompts, isAccepted, type Message, Outline, progress } from "./messages.ts";
import { findModel, sideCall } from "./models.ts";
import { Finder } from "./payload.ts";
import type { Board, Question, RequestId, SideCall } from "./protocol.js";
import type { Requests } from "./requests.ts";

export class Answers {
  readonly #host: PiHost;
  readonly #requests: Requests;
  readonly #calls = new Map<number, AbortController>();
  readonly #finder = new Finder();
  readonly #history: History;
  /** The payload of the last request that got a reply. */
  #compared: unknown;

  constructor(host: PiHost, requests: Requests) {
    this.#host = host;
    this.#requests = requests;
    this.#history = new History(host.native.manifest.layout);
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
      case "showPage":
        return import("./pager.ts").then(({ showPage }) => showPage(ctx.ui, question, signal));
      case "browse":
        return this.#browse(question, signal);
      case "turn":
        return import("./turn.ts").then(({ lastTurn }) => lastTurn(ctx, question, last));
      case "payloadParts":
        return this.#inPayload(question.request, (it) => parts(it, layout));
      case "toolDefinitions":
        return this.#inPayload(question.request, (it) => toolDefinitions(it, layout));
      case "findInPayload": {
        const { request, texts } = question;
        return this.#inPayload(request, (it) => texts.map((text) => this.#finder.contains(it, layout, text)));
      }
      case "keepPayload":
        return this.#history.keep(question.number, payload, question.oldest);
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
      case "billedEntries":
        return import("./billed.ts").then(({ billedEntries }) => billedEntries(ctx.sessionManager));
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

  /** Gives nothing if the payload was not seen or is no longer kept. */
  #inPayload<T>(request: RequestId, look: (payload: unknown) => T): T | undefined | Promise<T | undefined> {
    const lookInto = (payload: unknown) => (payload ? look(payload) : undefined);
    if (request === "last") return lookInto(this.#requests.payload);
    if (request === "next") return lookInto(this.#nextPayload());
    return this.#history.payload(request.numbered).then(lookInto);
  }

  /** Pi's own share of the next request, before any extension has had its turn. */
  #nextPayload(): unknown {
    const { pi, ctx } = this.#host;
    const active = pi.getActiveTools();
    const tools = pi.getAllTools().filter(({ name }) => active.includes(name));
    const messages = convertToLlm(ctx.sessionManager.buildSessionProjection().messages);
    return {
      system: ctx.getSystemPrompt(),
      tools: tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
      messages: messages.filter(({ role }) => role !== "system").map(({ role, content }) => ({ role, content })),
    };
  }

  async #browse(first: Board, ended: AbortSignal): Promise<unknown> {
    const host = this.#host;
    const { layout } = host.native.manifest;
    const { browse } = await import("./browser.ts");
    const sources = {
      board: (request: RequestId) => host.core.call("board", { request }),
      messages: async (request: RequestId) => (await this.#inPayload(request, (it) => messageTexts(it, layout))) ?? [],
      fault: (error: unknown) => host.fault(error),
    };
    return browse(host.ctx.ui, first, sources, ended);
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
