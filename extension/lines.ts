// Draws the dim lines that show in the transcript what was delivered or stopped.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Text, truncateToWidth } from "@earendil-works/pi-tui";
import type { PiHost } from "./host.ts";

const ENTRY_TYPE = "pi-brief.line";

/** Pi may draw a resumed session before it opens, so there may be no host yet. */
export function drawLines(pi: ExtensionAPI, host: () => PiHost | undefined): void {
  pi.registerEntryRenderer<{ text?: string }>(ENTRY_TYPE, ({ data }, { expanded }, theme) => {
    if (typeof data?.text !== "string" || host()?.showsLines === false) return undefined;
    // A session file may come from anyone.
    const line = theme.fg("dim", data.text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " "));
    const heading = (width: number) =>
      expanded ? new Text(line, 1, 0).render(width) : [truncateToWidth(` ${line}`, width - 1, theme.fg("dim", "…"))];
    let body: Text | undefined;
    let drawn: { width: number; lines: string[] } | undefined;
    return {
      invalidate() {},
      render(width) {
        const { showsLines = true, core } = host() ?? {};
        if (!showsLines) return [];
        if (expanded && !body) {
          const texts = core?.callNow("expand", { line: data });
          if (typeof texts === "string") body = new Text(texts && theme.fg("muted", texts), 3, 0);
          drawn = undefined;
        }
        if (drawn?.width !== width) drawn = { width, lines: [...heading(width), ...(body?.render(width) ?? [])] };
        return drawn.lines;
      },
    };
  });
}
