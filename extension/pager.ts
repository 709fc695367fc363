// A long text that scrolls. Pi's ScrollView will not do: only the fullscreen layout clips it, and it takes no keys.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { type Component, truncateToWidth } from "@earendil-works/pi-tui";
import type { Page } from "./protocol.js";
import { heading, keyName, type Look, PI_ROWS, showScreen } from "./screen.ts";
import { linesOf, Wrapped } from "./spans.ts";

/** The border, the title and the key hint. */
const FIXED_ROWS = 3;

export function pager({ title, lines }: Page, look: Look, done: () => void): Component {
  const { theme, keys } = look;
  const height = () => Math.max(1, look.rows() - PI_ROWS - FIXED_ROWS);
  let body: Wrapped | undefined;
  let top = 0;
  return {
    capturesViewportInput: true,
    invalidate() {
      body = undefined;
    },
    handleInput(data) {
      if (keys.matches(data, "tui.select.cancel") || keys.matches(data, "tui.select.confirm")) done();
      else if (keys.matches(data, "tui.select.up")) top -= 1;
      else if (keys.matches(data, "tui.select.down")) top += 1;
      else if (keys.matches(data, "tui.select.pageUp")) top -= height();
      else if (keys.matches(data, "tui.select.pageDown")) top += height();
    },
    render(width) {
      if (body?.width !== width - 2) body = new Wrapped(theme, lines, width - 2);
      top = Math.max(0, Math.min(top, body.count - height()));
      const shown = body.rows(top, height());
      const position = body.count > shown.length ? `${top + shown.length}/${body.count} · ↑↓ scroll · ` : "";
      const frame = [
        ...heading(look, title, width),
        ...shown.map((row) => ` ${row}`),
        theme.fg("dim", ` ${position}${keyName(look, "cancel")} back`),
      ];
      return frame.map((line) => truncateToWidth(line, width, "…"));
    },
  };
}

export const showPage = (ui: ExtensionUIContext, page: Page, ended: AbortSignal) =>
  showScreen(ui, ended, (look, done) => pager(page, look, done));

export const read = (ui: ExtensionUIContext, { title, text }: { title: string; text: string }, ended: AbortSignal) =>
  showPage(ui, { title, lines: linesOf(text) }, ended);
