// Drives Pi's real TUI under a tmux server of its own. SHOTS=<file> collects each screen that was waited for.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { promisify } from "node:util";

const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

export class Tui {
  static start(box, options = {}) {
    return Tui.open(box, [box.piCommand[0], ...box.piArgs(options)], options);
  }

  /** Any program with its arguments. */
  static async open(box, program, { columns = 80, rows = 24, env, cwd = "work" } = {}) {
    const tui = new Tui();
    box.write({ "tmux.conf": "set -g extended-keys on\nset -g status off\n" });
    tui.base = ["-u", "-S", box.path(`tmux-${box.running.length}.sock`), "-f", box.path("tmux.conf")];
    const command = ["new-session", "-x", columns, "-y", rows, ...program].map(String);
    // In control mode tmux reports each write to the screen, so waiting needs no polling.
    tui.client = spawn("tmux", [...tui.base, "-C", ...command], {
      cwd: box.path(cwd),
      env: { ...box.env, LANG: "C.UTF-8", ...env },
    });
    tui.closed = once(tui.client, "close");
    box.running.push(tui);
    await once(tui.client.stdout, "data");
    tui.client.stdout.resume();
    return tui;
  }

  async tmux(...args) {
    return (await promisify(execFile)("tmux", [...this.base, ...args])).stdout;
  }

  screen(...flags) {
    return this.tmux("capture-pane", "-p", ...flags);
  }

  /** Gives the screen once it matches a pattern or satisfies a function. */
  async see(wanted) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    for (;;) {
      const changed = once(this.client.stdout, "data", { signal }).catch(() => {});
      const screen = await this.screen();
      if (wanted instanceof RegExp ? wanted.test(screen) : wanted(screen)) {
        if (process.env.SHOTS) appendFileSync(process.env.SHOTS, `${await this.screen("-e")}\f\n`);
        return screen;
      }
      if (signal.aborted) throw new Error(`never saw ${wanted} in:\n${screen}`);
      await changed;
    }
  }

  gone(pattern) {
    return this.see((screen) => !pattern.test(screen));
  }

  type(text) {
    return this.tmux("send-keys", "-l", "--", text);
  }

  press(...keys) {
    return this.tmux("send-keys", ...keys);
  }

  /** Pasted, since typing opens the completion list, which would take the Enter. */
  async enter(text) {
    await this.type(`\x1b[200~${text}\x1b[201~`);
    await this.press("Enter");
  }

  async stop() {
    await this.tmux("kill-server").catch(() => {});
    await this.closed;
  }
}
