// Pi as one session of the core sees it: its situation, and the effects on it.
import type { Api, Model as PiModel } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Answers } from "./answers.ts";
import { Core, type Host, type Native } from "./native.ts";
import type { Effect, Entry, HookInfo, Level, Model, Question, SessionInfo, Shell } from "./protocol.js";
import type { Requests } from "./requests.ts";
import type { Suggestions } from "./suggestions.ts";

/** By then Pi is waiting for the user. */
const LOAD_AFTER_MS = 200;

const importLate = async () => ({ ...(await import("./requests.ts")), ...(await import("./answers.ts")) });
/** Shared by all sessions: while one import of a file is under way, Pi's loader gives a second one an empty module. */
let lateModules: ReturnType<typeof importLate> | undefined;

export function notify(ctx: ExtensionContext, level: Level, text: string): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else console.error(text);
}

export function ownEntries(ctx: ExtensionContext, types: string[]): Entry[] {
  return ctx.sessionManager
    .getBranch()
    .filter((it) => it.type === "custom" && types.includes(it.customType)) as Entry[];
}

export function describeModel(model: PiModel<Api>): Model {
  const { provider, id, name, api, cost, contextWindow, baseUrl, compat } = model;
  return { ...compat, provider, id, title: name, api, cost, contextWindow, baseUrl };
}

/** What Pi's own tool tells a command about the session. */
export function sessionEnv({ sessionManager, model, thinkingLevel }: ExtensionContext): Shell["sessionEnv"] {
  return {
    PI_SESSION_ID: sessionManager.getSessionId(),
    PI_SESSION_FILE: sessionManager.getSessionFile() ?? null,
    PI_PROVIDER: model?.provider ?? null,
    PI_MODEL: model?.id ?? null,
    PI_REASONING_LEVEL: thinkingLevel ?? null,
  };
}

export class PiHost implements Host {
  readonly pi: ExtensionAPI;
  readonly ctx: ExtensionContext;
  readonly native: Native;
  readonly sessionInfo: SessionInfo;
  readonly core: Core;
  /** Only in the TUI. */
  suggestions: Suggestions | undefined;
  showsLines = true;
  #loading: Promise<Requests> | undefined;
  readonly #loaded = Promise.withResolvers<void>();
  #answers: Answers | undefined;
  readonly #faults = new Set<string>();

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, native: Native, sessionInfo: SessionInfo) {
    this.pi = pi;
    this.ctx = ctx;
    this.native = native;
    this.sessionInfo = sessionInfo;
    this.core = new Core(native, sessionInfo, this);
    const load = () => this.core.isClosed || this.requests().catch((error) => this.fault(error));
    setTimeout(load, LOAD_AFTER_MS).unref();
  }

  /** Each file costs Pi's start-up half a millisecond, so those that only a conversation needs come later. */
  requests(): Promise<Requests> {
    this.#loading ??= (async () => {
      lateModules ??= importLate();
      const { Requests, Answers } = await lateModules;
      const requests = new Requests(this);
      this.#answers = new Answers(this, requests);
      if (this.sessionInfo.mode === "tui" && !this.core.isClosed) this.#watchTyping();
      return requests;
    })().finally(this.#loaded.resolve);
    return this.#loading;
  }

  /** Tells the core of each prompt's first keystroke. */
  #watchTyping(): void {
    const { ui } = this.ctx;
    let wasTyping = false;
    const look = () => {
      if (this.core.isClosed) return;
      const isTyping = this.ctx.isIdle() && /^\s*[^\s/!]/.test(ui.getEditorText());
      if (isTyping && !wasTyping) void this.core.call("typing", { info: this.hookInfo() });
      wasTyping = isTyping;
    };
    // After the editor has had the key.
    ui.onTerminalInput(
      () =>
        void Promise.resolve()
          .then(look)
          .catch((error) => this.fault(error)),
    );
  }

  /** Reading Pi's settings copies them all, and only Codex has a choice. */
  get transport(): string | undefined {
    return this.ctx.model?.api === "openai-codex-responses" ? this.pi.getSettings().transport : undefined;
  }

  hookInfo(): HookInfo {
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
      case "showLines":
        this.showsLines = effect.isOn;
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
