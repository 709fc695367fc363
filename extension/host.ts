// Pi as one session of the core sees it: its situation, and the effects on it.
import type { Api, Model as PiModel } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Answers } from "./answers.ts";
import { Core, type Host, type Native } from "./native.ts";
import type { Effect, Level, Model, Opening, Question, Situation } from "./protocol.js";
import type { Requests } from "./requests.ts";
import type { Suggestions } from "./suggestions.ts";

/** By then Pi is waiting for the user. */
const LOAD_AFTER_MS = 200;

export function notify(ctx: ExtensionContext, level: Level, text: string): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else console.error(text);
}

export function describeModel({ provider, id, api, cost, baseUrl, compat }: PiModel<Api>): Model {
  return { ...compat, provider, id, api, cost, baseUrl };
}

export class PiHost implements Host {
  readonly pi: ExtensionAPI;
  readonly ctx: ExtensionContext;
  readonly native: Native;
  readonly opening: Opening;
  readonly core: Core;
  /** Only in the TUI. */
  suggestions: Suggestions | undefined;
  #loading: Promise<Requests> | undefined;
  readonly #loaded = Promise.withResolvers<void>();
  #answers: Answers | undefined;
  readonly #faults = new Set<string>();

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, native: Native, opening: Opening) {
    this.pi = pi;
    this.ctx = ctx;
    this.native = native;
    this.opening = opening;
    this.core = new Core(native, opening, this);
    const load = () => this.core.isClosed || this.requests().catch((error) => this.fault(error));
    setTimeout(load, LOAD_AFTER_MS).unref();
  }

  /** Each file costs Pi's start-up half a millisecond, so those that only a conversation needs come later. */
  requests(): Promise<Requests> {
    this.#loading ??= (async () => {
      const requests = new (await import("./requests.ts")).Requests(this);
      this.#answers = new (await import("./answers.ts")).Answers(this, requests);
      return requests;
    })().finally(this.#loaded.resolve);
    return this.#loading;
  }

  situation(): Situation {
    const { model } = this.ctx;
    return {
      model: model && describeModel(model),
      activeTools: this.pi.getActiveTools(),
      trusted: this.ctx.isProjectTrusted(),
    };
  }

  apply(effect: Effect): void {
    switch (effect.kind) {
      case "notify":
        notify(this.ctx, effect.level, effect.text);
        break;
      case "appendEntry":
        this.pi.appendEntry(effect.customType, effect.data);
        break;
      case "setWorking":
        this.ctx.ui.setWorkingMessage(effect.text ?? undefined);
        break;
      case "suggest":
        this.suggestions?.show(effect);
        break;
      case "cancelCall":
        this.#answers?.cancelCall(effect.id);
        break;
      case "setStatus":
        this.ctx.ui.setStatus(effect.key, effect.text ?? undefined);
        break;
    }
  }

  /** Only background work can ask before the first hook has loaded the answers, and it can wait. */
  answer(question: Question, ended: AbortSignal): unknown {
    const answer = () => (ended.aborted ? null : this.#answers?.to(question, ended));
    return this.#answers ? answer() : this.#loaded.promise.then(answer);
  }

  fault(error: unknown): void {
    const text = `pi-brief: internal error, Pi carries on without this step: ${error}`;
    try {
      if (!this.#faults.has(text)) notify(this.ctx, "error", text);
      this.#faults.add(text);
    } catch {
      // The context went stale without a shutdown, so there is nobody to tell.
    }
  }
}
