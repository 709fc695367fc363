// Carries out the core's effects and questions in Pi.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Contributions } from "./contributions.ts";
import type { Host } from "./native.ts";
import { findAll } from "./payload.ts";
import type { Effect, Level, Question, Situation } from "./protocol.js";

export function notify(ctx: ExtensionContext, level: Level, text: string): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else console.error(text);
}

export class PiHost implements Host {
  readonly contributions = new Contributions();
  /** The last request's payload. It is only searched on demand. */
  payload: unknown;
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #faults = new Set<string>();

  constructor(pi: ExtensionAPI, ctx: ExtensionContext) {
    this.#pi = pi;
    this.#ctx = ctx;
  }

  situation(): Situation {
    const { model } = this.#ctx;
    return {
      model: model && { ...model.compat, provider: model.provider, id: model.id, api: model.api },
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
    }
  }

  answer(question: Question, signal: AbortSignal): unknown {
    const { ui, model, cwd, mode } = this.#ctx;
    switch (question.kind) {
      case "select":
        return ui.select(question.title, question.options, { signal });
      case "contributions": {
        const context = { provider: model?.provider, activeTools: this.#pi.getActiveTools(), cwd, mode };
        return this.contributions.evaluate(question.handles, context);
      }
      case "findInPayload":
        return this.payload && findAll(this.payload, question.texts);
    }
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
