// A long text that scrolls.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { Text, truncateToWidth } from "@earendil-works/pi-tui";
import { PI_ROWS, showScreen } from "./screen.ts";

export const read = (ui: ExtensionUIContext, { title, text }: { title: string; text: string }, ended: AbortSignal) =>
  showScreen(ui, ended, ({ theme, keys, rows }, done) => {
    const body = new Text(text, 1, 0);
    const height = () => Math.max(1, rows() - PI_ROWS - 3);
    let top = 0;
    return {
      invalidate: () => body.invalidate(),
      handleInput(data) {
        if (keys.matches(data, "tui.select.cancel") || keys.matches(data, "tui.select.confirm")) done();
        const steps = { up: -1, down: 1, pageUp: -height(), pageDown: height() } as const;
        for (const action of Object.keys(steps) as (keyof typeof steps)[])
          if (keys.matches(data, `tui.select.${action}`)) top += steps[action];
      },
      render(width) {
        const lines = body.render(width);
        top = Math.max(0, Math.min(top, lines.length - height()));
        const shown = lines.slice(top, top + height());
        const hint = ` ${top + shown.length}/${lines.length} · ↑↓ scroll · ${keys.getKeys("tui.select.cancel")[0]} back`;
        const frame = [
          theme.fg("border", "─".repeat(width)),
          theme.fg("accent", theme.bold(` ${title}`)),
          ...shown,
          theme.fg("dim", hint),
        ];
        return frame.map((line) => truncateToWidth(line, width, "…"));
      },
    };
  });
