// Takes each run, request and tool call to the core, and applies what it decides.
import type { BeforeAgentStartEvent, BuildSystemPromptOptions } from "@earendil-works/pi-coding-agent";
import { Calls, textOf } from "./calls.ts";
import { Contributions } from "./contributions.ts";
import { type PiHost, sessionEnv } from "./host.ts";
import { applyPlan, type Message, newPrompts, Outline } from "./messages.ts";

import { applyEdit, endOf } from "./payload.ts";
import type { SystemPrompt } from "./protocol.js";

export class Requests {
  readonly contributions = new Contributions();
  readonly calls: Calls;
  /** The payload of the last request that was answered or failed. It is only searched on demand. */
  payload: unknown;
  /** That of the request on its way. After Esc, Pi plans one that never leaves. */
  #leaving: unknown;
  /** Its messages, for the suggester, unless a forced prompt kept them from going out as they are. */
  last: { messages: Message[]; at: number } | undefined;
  readonly #host: PiHost;
  /** Handlers that run after ours go on editing this object, so at a request it is the final prompt. */
  #options: BeforeAgentStartEvent["systemPromptOptions"] | undefined;
  /** What the core knows of the last request's messages. */
  #outline = new Outline();
  #editsPayload = false;

  constructor(host: PiHost) {
    this.#host = host;
    this.calls = new Calls(host);
  }

  /** What a run or a command gets to know. */
  commandInfo({ skills = [] }: BuildSystemPromptOptions) {
    return {
      info: this.#host.hookInfo(),
      resources: {
        registries: this.contributions.read(),
        skills: skills.map(({ name, filePath }) => ({ name, path: filePath })),
      },
    };
  }

  async beginRun(options: BeforeAgentStartEvent["systemPromptOptions"]): Promise<void> {
    const { core, ctx, sessionInfo } = this.#host;
    this.#options = options;
    // Its `env` is the live `process.env`.
    const edit = await core.call("run", {
      ...this.commandInfo(options),
      shell: { ...sessionInfo.shell, sessionEnv: sessionEnv(ctx) },
      prompt: { ...this.#prompt(), custom: options.customPrompt },
      userCommands: this.calls.userCommands(),
    });
    if (edit?.custom) options.customPrompt = edit.custom;
    Object.assign(options.sections, Object.fromEntries(edit?.sections ?? []));
    if (edit?.forced) options.forceSystemPrompt = edit.forced;
  }

  async plan(messages: Message[]): Promise<{ messages: Message[] }> {
    const { core, ctx, native } = this.#host;
    this.#leaving = this.last = undefined;
    // It counts only once the core has it too.
    const outline = this.#outline;
    this.#outline = new Outline();
    const prompts = newPrompts(ctx.sessionManager, native.manifest.excerptCharacters);
    this.calls.beforeRequest(prompts.length > 0);
    const plan = await core.call("request", {
      info: this.#host.hookInfo(),
      registries: this.contributions.read(),
      prompt: this.#prompt(),
      prompts,
      outline: await outline.change(messages, ctx.sessionManager),
    });
    if (plan) this.#outline = outline;
    this.#editsPayload = plan?.editsPayload ?? false;
    const sent = plan ? applyPlan(messages, plan) : messages;
    if (this.#host.suggestions?.isOn && this.#options?.forceSystemPrompt === undefined)
      this.last = { messages: sent, at: Date.now() };
    return { messages: sent };
  }

  async editPayload(payload: unknown): Promise<unknown> {
    const { core, native } = this.#host;
    let edited = payload;
    if (this.#editsPayload) {
      const end = endOf(payload, native.manifest.layout);
      for (const edit of (await core.call("payload", { end })) ?? []) edited = applyEdit(edited, end?.list ?? "", edit);
    }
    this.#leaving = edited;
    return edited;
  }

  /** The reply began, or ended in an error before any of it came. */
  async replied(isAccepted: boolean): Promise<void> {
    this.payload = this.#leaving;
    await this.#host.core.call("replied", { isAccepted });
  }

  async said(content: { type: string; text?: string }[]): Promise<void> {
    const text = textOf(content);
    if (text) await this.#host.core.call("said", { text });
  }

  #prompt(): SystemPrompt {
    return { sections: this.#options?.sections ?? {}, forced: this.#options?.forceSystemPrompt };
  }
}
