// A simulated prompt cache: four characters a token, and no expiry.
const LOOKBACK_BLOCKS = 20;

export const tokensOf = (blocks) => blocks.reduce((sum, block) => sum + Math.ceil(block.key.length / 4), 0);

export function sharedPrefix(a, b) {
  const differs = a.findIndex((block, index) => block.key !== b[index]?.key);
  return differs < 0 ? a.length : differs;
}

/** With markers, only a prefix that ended at an earlier marker can be read, as on Anthropic. Without, any can. */
export function usageOf(blocks, earlierRequests) {
  const markers = [...blocks.keys()].filter((index) => blocks[index].marked);
  const isReachable = (index) => markers.some((marker) => marker >= index && marker - index < LOOKBACK_BLOCKS);
  const readable = ({ blocks: earlier }) => {
    const shared = sharedPrefix(earlier, blocks);
    if (markers.length === 0) return shared;
    return earlier.findLastIndex((block, index) => index < shared && block.marked && isReachable(index)) + 1;
  };
  const hit = Math.max(0, ...earlierRequests.map(readable));
  const [total, read] = [tokensOf(blocks), tokensOf(blocks.slice(0, hit))];
  const write = tokensOf(blocks.slice(hit, (markers.at(-1) ?? -1) + 1));
  return { total, read, write, input: total - read - write };
}

/** In uncached input tokens, at Anthropic's price ratios. */
export const costOf = (requests) =>
  requests.reduce((sum, { usage }) => sum + usage.input + 1.25 * usage.write + 0.1 * usage.read, 0);
