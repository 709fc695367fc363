import type { ExtensionUIContext, KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";

/** Pi's footer and status line. */
export const PI_ROWS = 4;

export interface Look {
  theme: Theme;
  keys: KeybindingsManager;
  rows(): number;
}

/** The first key of an action, for a hint. */
export const keyName = ({ keys }: Look, action: "confirm" | "cancel") => keys.getKeys(`tui.select.${action}`)[0];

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
      return make({ theme, keys, rows: () => tui.terminal.rows }, done);
    });
  } finally {
    ended.removeEventListener("abort", close);
  }
}
