import type { ExtensionUIContext, KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";

/** Pi's footer and status line. */
export const PI_ROWS = 4;

export interface Look {
  theme: Theme;
  keys: KeybindingsManager;
  rows(): number;
  /** For a change that no key brought about at once. */
  redraw(): void;
}

/** The first key of an action, for a hint. */
export const keyName = ({ keys }: Look, action: "confirm" | "cancel") => keys.getKeys(`tui.select.${action}`)[0];

/** The border and the title with which a screen begins. */
export const heading = ({ theme }: Look, title: string, width: number) => [
  theme.fg("border", "─".repeat(width)),
  theme.fg("accent", theme.bold(` ${title}`)),
];

/** Cuts or pads. */
export const exactly = (count: number, lines: string[]) =>
  Array.from({ length: count }, (_, index) => lines[index] ?? "");

/** Shows a component in place of the editor until it is done or the session ends. */
export async function showScreen<T>(
  ui: ExtensionUIContext,
  ended: AbortSignal,
  make: (look: Look, done: (result?: T) => void) => Component,
): Promise<T | undefined> {
  let close = () => {};
  try {
    return await ui.custom((tui, theme, keys, done) => {
      close = () => done(undefined);
      ended.addEventListener("abort", close);
      const redraw = () => void (ended.aborted || tui.requestRender());
      return make({ theme, keys, rows: () => tui.terminal.rows, redraw }, done);
    });
  } finally {
    ended.removeEventListener("abort", close);
  }
}
