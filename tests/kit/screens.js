// Pi's TUI for snapshots. THEME=light or dark, with SHOTS=<file>, collects the screens in colour.
import { sandbox } from "./index.js";
import { assertSnapshot, nameAt } from "./snapshot.js";
import { Tui } from "./tui.js";

// Where a line wraps depends on the length of the sandbox's path.
process.env.TMPDIR = "/tmp";

/** Reported as it is, since a real count depends on the paths in Pi's prompt. */
const USAGE = { read: 1800, write: 200, input: 0 };
/** The editor is one line between two borders, and the footer begins with the folder. */
const BEFORE_EDITOR = String.raw`[^]*?(?=^─+\n.*\n─+\n/tmp/)`;

/** A transcript from the line that begins with `start`, down to the editor. Pi's header differs among machines. */
export const transcriptFrom = (start) => new RegExp(`^ ${start}${BEFORE_EDITOR}`, "m");

/** One of pi-brief's screens, from its border to its hint. */
export const screenTitled = (title) => new RegExp(`^─+\\n ${title}[^]*? back *$`, "m");

/** One of Pi's dialogs, with both of its borders. */
export const dialogTitled = (title) => new RegExp(`^─+\\n\\s+${title}[^]*? cancel\\s+─+$`, "m");

export async function beginScreens(t, size, files) {
  const settings = { theme: process.env.THEME ?? "dark", quietStartup: true, defaultThinkingLevel: "off" };
  const box = await sandbox(t, { files, settings });
  box.commit();
  const tui = await Tui.start(box, { ...size, env: { COLORTERM: "truecolor" } });

  /** Keeps the `part` of the screen, once it is whole and has the `wanted` text. */
  async function snapshot(name, part, wanted, masks) {
    const isReady = (screen) => !screen.includes("Working") && wanted.test(screen.match(part)?.[0] ?? "");
    isReady.toString = () => `${wanted} in ${part}`;
    assertSnapshot(nameAt(name, size), (await tui.see(isReady)).match(part)[0], masks);
  }

  function prompt(text, ...replies) {
    box.provider.script.push(...replies.map((reply) => ({ usage: USAGE, ...reply })));
    return tui.enter(text);
  }

  async function leave() {
    await tui.press("Escape");
    await tui.gone(/escape back/);
  }

  return { box, tui, snapshot, prompt, leave };
}
