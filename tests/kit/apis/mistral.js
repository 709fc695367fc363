import { demand } from "../rules.js";
import completions from "./completions.js";

export default {
  ...completions,
  read(body) {
    const read = completions.read(body, {});
    const followsTool = (turn, index) => turn.role === "user" && read.turns[index - 1]?.role === "tool";
    demand(!read.turns.some(followsTool), "Unexpected role 'user' after role 'tool'");
    const isEmptyReply = ({ role, blocks }) => role === "assistant" && blocks.length === 0;
    demand(!read.turns.some(isEmptyReply), "an assistant message needs content or tool calls");
    return read;
  },
};
