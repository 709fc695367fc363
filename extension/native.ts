// The addon, typed.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type { Call, Completion, Effect, HeadEdit, Manifest, Opening, PayloadEdit, Plan, Question } from "./protocol.js";

interface Addon {
  manifest(): string;
  Filter: new (choices: string) => { rank(query: string): Uint32Array };
  Session: new (
    opening: string,
    answer: (question: string | null) => Promise<string>,
  ) => { call(call: string): Promise<string>; takeEffects(): string };
}

interface Results {
  run: HeadEdit;
  request: Plan;
  payload: PayloadEdit;
  complete: Completion[];
  tool: string;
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

export class Native {
  readonly addon: Addon = createRequire(import.meta.url)(
    `${packageDir}native/${process.platform}-${process.arch}/pi-brief.node`,
  );
  readonly manifest: Manifest = JSON.parse(this.addon.manifest());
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

  constructor(native: Native, opening: Opening, host: Host) {
    this.#host = host;
    // The addon holds this callback as long as the session lives. A strong reference back would keep both for ever.
    const core = new WeakRef(this);
    this.#session = new native.addon.Session(stringify(opening), async (question) => {
      const live = core.deref();
      return live ? live.#answer(question) : "null";
    });
  }

  async #answer(question: string | null): Promise<string> {
    try {
      this.#applyEffects();
      const { signal } = this.#ended;
      return stringify(question && !signal.aborted ? await this.#host.answer(JSON.parse(question), signal) : null);
    } catch (error) {
      this.#fault(error);
      return "null";
    }
  }

  async call<N extends Name>(name: N, input: Input<N>): Promise<Result<N> | null> {
    try {
      const result = await this.#session.call(stringify({ [name]: input }));
      this.#applyEffects();
      return JSON.parse(result);
    } catch (error) {
      this.#fault(error);
      return null;
    }
  }

  async close(continues: boolean): Promise<void> {
    this.#ended.abort();
    await this.call("shutdown", { continues });
  }

  #applyEffects(): void {
    if (this.#ended.signal.aborted) return;
    for (const effect of JSON.parse(this.#session.takeEffects())) this.#host.apply(effect);
  }

  #fault(error: unknown): void {
    if (!this.#ended.signal.aborted) this.#host.fault(error);
  }
}
