// One random session in real Pi.
import { CONTROLS } from "../kit/index.js";
import { BUG, FEATURE, UNSURE, verdict } from "../kit/routing.js";
import { Judge } from "./judge.js";
import { Project } from "./project.js";
import { Random } from "./random.js";
import { REPLIES } from "./replies.js";
import { MODELS, STEPS } from "./steps.js";

export const PI_SETTINGS = {
  compaction: { enabled: true, keepRecentTokens: 300 },
  retry: { enabled: true, maxRetries: 1, baseDelayMs: 1, provider: { maxRetries: 0 } },
};
const PROMPTS = [FEATURE, BUG, UNSURE, "Go on", "Why is the invoice late?", "Explain db/old.sql"];

export class Walk {
  /** A line for each step and reply. */
  log = [];
  requests = 0;
  #failure;

  constructor(box, seed) {
    this.box = box;
    this.random = new Random(seed);
    this.project = new Project(box);
    this.judge = new Judge(this.project);
    box.provider.fallback = (request) => this.#reply(request);
    box.provider.side = ({ head }) =>
      /summar/i.test(head) ? { text: this.project.unique("summary") } : verdict("feature_complex");
  }

  async run(steps) {
    try {
      this.log.push("start");
      await this.start([], this.choose(MODELS));
      for (let step = 1; step <= steps; step++) {
        const name = this.random.weighted(STEPS);
        this.log.push(`${step}. ${name}`);
        await STEPS[name].take(this);
        if (this.#failure) throw this.#failure;
        this.judge.assertNoStoppedCallRan();
      }
    } catch (cause) {
      const advice = `Repeat it with WALK_SEED=${this.random.seed} WALKS=1.`;
      throw new Error(`${this.log.join("\n")}\n\n${cause.message}\n${advice}`, { cause });
    }
  }

  async start(args, target = this.target) {
    this.pi = await this.box.pi({ target, args, after: [CONTROLS] });
  }

  /** Adds a detail to the log's last line. */
  note(detail) {
    this.log[this.log.length - 1] += `: ${detail}`;
  }

  choose(choices) {
    const choice = this.random.pick(choices);
    this.note(choice);
    return choice;
  }

  newPrompt() {
    return `${this.choose(PROMPTS)} (${this.project.unique("prompt")})`;
  }

  #reply(request) {
    this.requests++;
    this.target = request.target;
    // The simulated cache compares a request with all that are kept.
    this.box.provider.requests.splice(0, this.box.provider.requests.length - 1);
    try {
      if (!this.#failure) this.judge.check(request);
    } catch (error) {
      this.#failure = error;
    }
    if (this.#failure) return { text: "Done." };
    const name = this.random.weighted(REPLIES);
    this.log.push(`     ${request.target} → ${name}`);
    request.gotNoReply = REPLIES[name].fails;
    if (!request.gotNoReply) this.judge.sawReply();
    return REPLIES[name].give(this, request);
  }
}
