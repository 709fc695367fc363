// A long text that scrolls. Pi's ScrollView will not do: only the fullscreen layout clips it, and it takes no keys.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { type Component, Text, truncateToWidth } from "@earendil-works/pi-tui";
import { keyName, type Look, PI_ROWS, showScreen } from "./screen.ts";

/** The border, the title and the key hint. */
const FIXED_ROWS = 3;

interface Page {
  title: string;
  text: string;
}

function pager({ title, text }: Page, look: Look, done: () => void): Component {
  const { theme, keys } = look;
  const body = new Text(text, 1, 0);
  const height = () => Math.max(1, look.rows() - PI_ROWS - FIXED_ROWS);
  let top = 0;
  return {
    capturesViewportInput: true,
    invalidate: () => body.invalidate(),
    handleInput(data) {
      if (keys.matches(data, "tui.select.cancel") || keys.matches(data, "tui.select.confirm")) done();
      else if (keys.matches(data, "tui.select.up")) top -= 1;
      else if (keys.matches(data, "tui.select.down")) top += 1;
      else if (keys.matches(data, "tui.select.pageUp")) top -= height();
      else if (keys.matches(data, "tui.select.pageDown")) top += height();
    },
    render(width) {
      const lines = body.render(width);
      top = Math.max(0, Math.min(top, lines.length - height()));
      const shown = lines.slice(top, top + height());
      const frame = [
        theme.fg("border", "─".repeat(width)),
        theme.fg("accent", theme.bold(` ${title}`)),
        ...shown,
        theme.fg("dim", ` ${top + shown.length}/${lines.length} · ↑↓ scroll · ${keyName(look, "cancel")} back`),
      ];
      return frame.map((line) => truncateToWidth(line, width, "…"));
    },
  };
}

export const read = (ui: ExtensionUIContext, page: Page, ended: AbortSignal) =>
  showScreen(ui, ended, (look, done) => pager(page, look, done));
