// Follows a page of the manual from the top, as its reader would, in a sandbox of its own.
//
// | Info string    | The block is                                                                              |
// | `file=PATH`    | Written to the project, or with `~/` to the home. `pi-brief check` must then pass         |
// | `… broken`     | Such a file, after which the check need not pass                                          |
// | `console`      | `$ command` lines, each followed by its output. `cd`, `export` and `$?` carry over        |
// | `console skip` | Not run                                                                                   |
// | `text screen`  | A part of the screen of the Pi that the page has started; see manual-pi.js                |
//
// In an output, `…` stands for any text, the project reads as /work/app, and the home as ~.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT, sandbox } from "./index.js";
import { blocksOf, commandsOf, isShown } from "./manual-page.js";
import { ReadersPi } from "./manual-pi.js";

const GIT_CONFIG = "[user]\nname = Reader\nemail = reader@example.com\n[init]\ndefaultBranch = main\n";

/** Runs "$1" where the last command left off. */
const SHELL = `exec 2>&1
trap 'status=$?; { export -p; printf "cd %q; (exit %d)\\n" "$PWD" $status; } > "$SHELL_STATE"' EXIT
source "$SHELL_STATE"
eval "$1"`;

async function readersMachine(t) {
  const box = await sandbox(t, { files: { "home/.gitconfig": GIT_CONFIG, "shell-state": "" } });
  for (const folder of ["home/.pi", "bin"]) mkdirSync(box.path(folder));
  box.env.PI_CODING_AGENT_DIR = box.path("home/.pi/agent");
  renameSync(box.path("agent"), box.env.PI_CODING_AGENT_DIR);
  for (const name of ["pi-brief", "pi-persist"]) symlinkSync(join(ROOT, `bin/${name}.js`), box.path(`bin/${name}`));
  box.env.PATH = `${box.path("bin")}:${box.env.PATH}`;
  box.git("work", "init");
  return box;
}

const withPlainPaths = (box, text) => text.replaceAll(box.path("work"), "/work/app").replaceAll(box.path("home"), "~");

function shell(box, command) {
  const env = { ...box.env, LANG: "C.UTF-8", SHELL_STATE: box.path("shell-state") };
  const options = { cwd: box.path("work"), env, timeout: 120_000 };
  return new Promise((resolve) => {
    const done = (_, printed) => resolve(withPlainPaths(box, printed));
    execFile("bash", ["--norc", "-c", SHELL, "bash", command], options, done).stdin.end();
  });
}

async function writeFile(box, { file, text, words }, place) {
  box.write({ [file.startsWith("~/") ? join("home", file.slice(2)) : join("work", file)]: text });
  if (words.includes("broken")) return;
  const { code, stdout, stderr } = await box.cli("pi-brief", "check");
  assert.equal(code, 0, `${place}: after ${file}, pi-brief check says\n${stdout}${stderr}`);
}

/** Gives a description of each output that differs from the page's. */
async function runCommands(box, { text }, place) {
  const differences = [];
  for (const { command, shown } of commandsOf(text)) {
    const printed = await shell(box, command);
    if (!isShown(shown, printed)) differences.push(`${place}: $ ${command}\nshows:${shown}\nbut prints:\n${printed}`);
  }
  return differences;
}

function isExample({ file, words }) {
  if (words.includes("skip")) return false;
  return Boolean(file) || words[0] === "console" || words[0] === "pi" || words.includes("screen");
}

/** Runs the page's examples, and gives their number. */
export async function followPage(t, name, markdown) {
  const examples = blocksOf(markdown).filter(isExample);
  if (examples.length === 0) return 0;

  const box = await readersMachine(t);
  const pi = new ReadersPi(box, (screen) => withPlainPaths(box, screen));
  const differences = [];
  for (const block of examples) {
    const place = `${name}:${block.line}`;
    if (block.file) await writeFile(box, block, place);
    else if (block.words[0] === "pi") await pi.follow(block.text);
    else if (block.words.includes("screen"))
      await pi.see(block.text).catch((error) => differences.push(`${place}: ${error.message}`));
    else differences.push(...(await runCommands(box, block, place)));
  }
  if (differences.length > 0) assert.fail(differences.join("\n\n"));
  return examples.length;
}
