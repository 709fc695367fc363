// After a command's name, Pi's Tab offers only files. In our commands it offers their words first.
import type { AutocompleteProvider } from "@earendil-works/pi-tui";

export function withWordsOnTab(current: AutocompleteProvider, commands: string[]): AutocompleteProvider {
  const isOurs = (lines: string[], row: number) =>
    row === 0 && commands.some((name) => lines[0]?.trimStart().startsWith(`/${name} `));
  return {
    async getSuggestions(lines, row, column, options) {
      if (options.force && isOurs(lines, row)) {
        const words = await current.getSuggestions(lines, row, column, { ...options, force: false });
        if (words) return words;
      }
      return current.getSuggestions(lines, row, column, options);
    },
    applyCompletion: (...choice) => current.applyCompletion(...choice),
    shouldTriggerFileCompletion: (lines, row, column) =>
      isOurs(lines, row) || (current.shouldTriggerFileCompletion?.(lines, row, column) ?? true),
  };
}
