// The addon, typed.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type {
  Board,
  Call,
  Completion,
  Effect,
  HeadEdit,
  HostMessage,
  Manifest,
  PayloadEdit,
  Plan,
  Question,
  Reason,
  Refusal,
  SessionInfo,
} from "./protocol.js";

/** A call that has to wait. */
interface Job {
  poll(): string | null;
  finish(): Promise<string>;
}

interface Addon {
  manifest(): string;
  Session: new (
    sessionInfo: string,
    wake: () => void,
  ) => {
    begin(call: string): string | Job;
    takeMessages(): string | null;
    answer(id: number, answer: string): void;
  };
}

interface Results {
  run: HeadEdit;
  request: Plan;
  payload: PayloadEdit[];
  complete: Completion[];
  tool: Refusal;
  ending: string;
  expand: string;
  board: Board;
}
type Name<C = Call> = C extends object ? keyof C : never;
type Input<N extends Name> = Extract<Call, Record<N, unknown>>[N];
type Result<N extends Name> = N extends keyof Results ? Results[N] : null;

export interface Host {
  apply(effect: Effect): void;
  answer(question: Question, ended: AbortSignal): unknown;
  fault(error: unknown): void;
}

export const packageDir = fileURLToPath(new URL("..", import.meta.url));

const load = createRequire(import.meta.url);

export const adviceOnLoading = (cause: string): string => load(`${packageDir}bin/advice.cjs`).advice(cause);

export class Native {
  readonly addon: Addon = load(`${packageDir}native/${load(`${packageDir}bin/platform.cjs`).platform}/pi-brief.node`);
  readonly manifest: Manifest = JSON.parse(this.addon.manifest());
}

/** Bounds a text for the core. A long one loses its middle: a request often follows a pasted log. */
export function excerpt(content: string | { type: string; text?: string }[], limit: number): string {
  const text = typeof content === "string" ? content : (content.find((block) => block.text)?.text ?? "");
  return text.length <= limit ? text : `${text.slice(0, limit / 2)}\n…\n${text.slice(3 - limit / 2)}`;
}

/** Rust rejects lone surrogates. They are rare, and a replacer slows every call, so look first. */
function stringify(value: unknown): string {
  const json = JSON.stringify(value ?? null);
  if (!/\\ud[89a-f]/.test(json)) return json;
  return JSON.stringify(value, (_, field) => (typeof field === "string" ? field.toWellFormed() : field));
}

/** The core's side of one Pi session. No call throws, and nothing touches Pi after `close`. */
export class Core {
  readonly #session: InstanceType<Addon["Session"]>;
  readonly #host: Host;
  readonly #ended = new AbortController();

  constructor(native: Native, sessionInfo: SessionInfo, host: Host) {
    this.#host = host;
    // The addon holds this callback as long as the session lives. A strong reference back would keep both for ever.
    const core = new WeakRef(this);
    this.#session = new native.addon.Session(stringify(sessionInfo), () => {
      const live = core.deref();
      if (live) live.#serve();
    });
  }

  /** A call that needs no worker thread, and only answers that are at hand, ends without a turn of the event loop. */
  async call<N extends Name>(name: N, input: Input<N>): Promise<Result<N> | null> {
    try {
      let state = this.#session.begin(stringify({ [name]: input }));
      while (this.#serve() && typeof state !== "string") state = state.poll() ?? state;
      if (typeof state !== "string") {
        state = await state.finish();
        this.#serve();
      }
      return JSON.parse(state);
    } catch (error) {
      this.#fault(error);
      return null;
    }
  }

  /** For drawing, which cannot wait. */
  callNow<N extends Name>(name: N, input: Input<N>): Result<N> | null {
    try {
      const state = this.#session.begin(stringify({ [name]: input }));
      return typeof state === "string" ? JSON.parse(state) : null;
    } catch (error) {
      this.#fault(error);
      return null;
    }
  }

  get isClosed(): boolean {
    return this.#ended.signal.aborted;
  }

  async close(reason: Reason): Promise<void> {
    this.#serve();
    this.#ended.abort();
    await this.call("shutdown", { reason });
  }

  /** Carries out what the core has queued, and says whether there was anything. */
  #serve(): boolean {
    const { signal } = this.#ended;
    const queued = this.#session.takeMessages();
    if (queued === null) return false;
    const messages: HostMessage[] = JSON.parse(queued);
    for (const message of messages) {
      const reply = (answer?: unknown) => "id" in message && this.#session.answer(message.id, stringify(answer));
      const fail = (error: unknown) => reply(this.#fault(error));
      try {
        if (signal.aborted) reply();
        else if ("effect" in message) this.#host.apply(message.effect);
        else {
          const answer = this.#host.answer(message.question, signal);
          if (answer instanceof Promise) answer.then(reply).catch(fail);
          else reply(answer);
        }
      } catch (error) {
        fail(error);
      }
    }
    return true;
  }

  #fault(error: unknown): void {
    if (!this.isClosed) this.#host.fault(error);
  }
}
