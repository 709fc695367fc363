export interface ContributionContext {
  /** The active model's provider, if a model is selected. */
  provider?: string;
  activeTools: readonly string[];
  cwd: string;
  /** Pi's `ctx.mode`: `tui`, `rpc`, `json` or `print`. */
  mode: string;
}

export interface EnvironmentContribution {
  /** Becomes the tag that the model sees. Registering an id again replaces the earlier entry. */
  id: string;
  /** A callback must be synchronous. An empty result sends nothing. */
  content: string | ((context: ContributionContext) => string | undefined | null);
  /** Lower comes first; ties go by id. */
  priority?: number;
  /** Only for these providers. */
  providers?: readonly string[];
  /** Only while all of these tools are active. */
  activeTools?: readonly string[];
  /**
   * How often the callback is called: by default `prompt` for the section and `request` for a message.
   * With `change`, it is called once, and again after each tool call that may have written something.
   */
  refresh?: "request" | "prompt" | "session" | "change" | "write";
  /** Only items in files can watch. Here it is reported, and counts as `refresh: "change"`. */
  watch?: never;
  /** With `false`, the value is sent with every request and stored nowhere. */
  saved?: boolean;
}

export type MessageContribution = EnvironmentContribution;
export type MessageContext = ContributionContext;

/** Adds a fact to the system prompt's `environment_context`. Returns a function that removes it. */
export function registerEnvContribution(contribution: EnvironmentContribution): () => void;

/** Adds a fact that is kept near the end of the conversation. Returns a function that removes it. */
export function registerEnvMessage(contribution: MessageContribution): () => void;
