// The Pi that a page's reader has open: the real TUI, with the loopback provider for a model.
//
// A comment from a line `<!-- pi` to a line `-->` holds what happens before the next screen, one step a line:
//
//   start              Starts Pi in the project, after leaving the one that is open
//   call TOOL JSON     The model's next reply is this call
//   say TEXT           The model's next reply is this text
//   enter TEXT         The reader types this, and Enter
//   press KEY…         The reader presses keys, by tmux's names
//   see TEXT           Waits for a line with this text
//   close              The reader leaves one of pi-brief's screens
import assert from "node:assert/strict";
import { isOnScreen } from "./manual-page.js";
import { call } from "./provider.js";
import { Tui } from "./tui.js";

// Where a line wraps depends on the length of the sandbox's path.
process.env.TMPDIR = "/tmp";

const AGENT = "home/.pi/agent";
/** On a busy machine, the line of a fact's command would come a request later. */
const PATIENT = { facts: { waitMs: 30_000, timeoutMs: 30_000 } };

export class ReadersPi {
  /** `rewrite` turns a screen into what the page would show. */
  constructor(box, rewrite) {
    this.box = box;
    this.rewrite = rewrite;
  }

  async follow(steps) {
    for (const line of steps.trim().split("\n")) {
      const [verb, ...words] = line.split(" ");
      await this.#step(verb, words);
    }
  }

  #step(verb, words) {
    const text = words.join(" ");
    const { script } = this.box.provider;
    switch (verb) {
      case "start":
        return this.#start();
      case "call":
        return script.push(call(words[0], JSON.parse(words.slice(1).join(" "))));
      case "say":
        return script.push({ text });
      case "enter":
        return this.tui.enter(text);
      case "press":
        return this.tui.press(...words);
      case "see":
        return this.see(`…${text}…`);
      case "close":
        return this.tui.press("Escape").then(() => this.tui.gone(/escape back/));
      default:
        assert.fail(`there is no step "${verb}"`);
    }
  }

  async #start() {
    await this.tui?.stop();
    const settings = JSON.parse(this.box.read(`${AGENT}/settings.json`));
    this.box.write({ [`${AGENT}/settings.json`]: { ...settings, quietStartup: true, defaultThinkingLevel: "off" } });
    if (!this.box.has(`${AGENT}/pi-brief.json`)) this.box.write({ [`${AGENT}/pi-brief.json`]: PATIENT });
    this.tui = await Tui.start(this.box, { target: "chat", columns: 80, rows: 60 });
    await this.see("…/work/app…");
  }

  /** Waits until Pi is at rest, with `shown` on its screen. */
  see(shown) {
    assert.ok(this.tui, "a screen needs a `start` step before it");
    const isReady = (screen) => !screen.includes("Working") && isOnScreen(shown, this.rewrite(screen));
    isReady.toString = () => `\n${shown}`;
    return this.tui.see(isReady);
  }
}
