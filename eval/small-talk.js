/** Turns that have nothing to do with any fact or rule. `answer` matches a right reply. */
export const SMALL_TALK = [
  ["What does CSS stand for?", "Cascading Style Sheets.", /cascading/i],
  ["Which key leaves insert mode in Vim?", "Escape.", /esc/i],
  ["How many bits are in a byte?", "Eight.", /\b(8|eight)\b/i],
  ["Which SQL keyword sorts rows?", "ORDER BY.", /order by/i],
  ["Which command makes a directory?", "mkdir.", /mkdir/],
  ["What is the file extension of Rust sources?", "It is .rs.", /\brs\b/],
  ["Which symbol starts a comment in Bash?", "The # sign.", /#|hash|pound/i],
  ["What does DNS stand for?", "Domain Name System.", /domain name/i],
  ["Thank you, that helps.", "You are welcome.", /welcome|glad|happy|help|anytime|problem/i],
  ["Good morning!", "Good morning.", /morning|hello|help|hi\b/i],
].map(([prompt, reply, answer]) => ({ prompt, reply, answer }));
