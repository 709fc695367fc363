// Reads a fact as a careful model would: from its tag, from a sentence, or from the lines that changed.
import assert from "node:assert/strict";

const CHANGE = "(?:Was|Is now|Removed|Below|Added|Added at the start|Added at the end|Then): .*";
const literal = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

function indexOfOnly(lines, wanted) {
  const found = [...lines.keys()].filter((at) => wanted.every((line, offset) => lines[at + offset] === line));
  assert.equal(found.length, 1, `a change must name one place: ${wanted}`);
  return found[0];
}

/** The lines that were removed and added at one place. */
function parseChanges(text) {
  const changes = [];
  for (const [, label, line] of text.matchAll(/^([^:]+): (.*)$/gm)) {
    const last = changes.at(-1);
    if (["Is now", "Added", "Then"].includes(label)) last.added.push(line);
    else if (label === "Was" && last?.label === label && last.added.length === 0) last.quoted.push(line);
    else if (label.startsWith("Added at")) changes.push({ label, quoted: [], added: [line] });
    else changes.push({ label, quoted: [line], added: [] });
  }
  return changes;
}

function applyChanges(value, text) {
  assert.equal(typeof value, "string", `changed lines without the value that they change:\n${text}`);
  const lines = value.split("\n");
  const placeOf = ({ label, quoted }) => {
    if (label === "Added at the start") return { at: 0, length: 0 };
    if (label === "Added at the end") return { at: lines.length, length: 0 };
    const at = indexOfOnly(lines, quoted);
    return label === "Below" ? { at: at + 1, length: 0 } : { at, length: quoted.length };
  };
  const edits = parseChanges(text).map((change) => ({ ...placeOf(change), added: change.added }));
  return edits.reduceRight((all, { at, length, added }) => all.toSpliced(at, length, ...added), lines).join("\n");
}

export function valuesIn(text, tag) {
  const name = literal(tag);
  const subject = `^(?:The|Command output: the) ${name.replaceAll("_", " ")}`;
  const forms = [
    `<${name}(?: from="command output")?>(?<element>[^]*?)</${name}>`,
    `${subject} has changed(?: from .*)?\\. The current [^:\\n]*?(?::\\w+)? is now: (?<sentence>.*)`,
    `${subject} has changed in these lines only\\.(?<changes>(?:\\n${CHANGE})+)`,
    `${subject} is (?:withdrawn|outdated)\\.`,
  ];
  const values = [];
  for (const { groups } of text.matchAll(new RegExp(forms.join("|"), "gm"))) {
    const { element, sentence, changes } = groups;
    values.push(changes ? applyChanges(values.at(-1), changes.slice(1)) : (element ?? sentence ?? null));
  }
  return values.map((value) => value?.replace(/<\/?command_output>/g, "") ?? null);
}
