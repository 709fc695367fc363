// The approval dialog of a fresh clone, and each feature's list, status and menu.
import { test } from "node:test";
import { example, globalItems, PATIENT, profiles, projectItems, section, trailing, WORKFLOW } from "./kit/index.js";
import { beginScreens, dialogTitled, screenTitled, transcriptFrom } from "./kit/screens.js";
import { nameAt, SIZES } from "./kit/snapshot.js";

const described = (description, text) => `---\ndescription: ${description}\n---\n${text}`;
const FILES = {
  ...PATIENT,
  ...WORKFLOW,
  ...globalItems(section("shell", "I use fish.")),
  ...projectItems(trailing("version", "{{exec:cat VERSION}}"), section("team", "We ship on Tuesdays.")),
  ...profiles(
    "agent",
    {
      house: described("Plain and short", "Answer in plain words.\nLead with the result."),
      review: described("For reading a diff", "Look for faults before style."),
    },
    { defaultProfile: "house" },
  ),
  ...example("terse"),
  ...example("tutor"),
  "work/VERSION": "1.4.0",
  "work/.pi/rules/sql.md": "---\npaths: migrations/*.sql\n---\nName each column.",
};

const CHECKOUT = [/(?<=program is)\s.*/s, " CHECKOUT/bin/pi-brief.js"];
const FOLDER_HASH = [/(?<=work-)[0-9a-f]{12}/, "XXXXXXXXXXXX"];

for (const size of SIZES) {
  test(nameAt("the screens of the commands", size), async (t) => {
    const { tui, snapshot, prompt, leave } = await beginScreens(t, size, FILES);
    await snapshot("approval", dialogTitled("pi-brief: allow"), /→ Not now/);
    await tui.press("Down", "Enter");
    await snapshot("approval-given", transcriptFrom("allowed in"), /cat VERSION/);

    await tui.enter("/brief facts");
    await snapshot("facts", transcriptFrom("items file"), /1\.4\.0/);
    await tui.enter("/brief check");
    await snapshot("check", transcriptFrom("0 errors"), /program is/, [CHECKOUT]);
    await tui.enter("/brief profiles list");
    await snapshot("profiles", transcriptFrom("global:house"), /review/);
    await tui.enter("/brief suggester");
    await snapshot("suggester", transcriptFrom("suggester: off"), /log:/, [FOLDER_HASH]);

    for (const [name, words, title] of [
      ["profiles-menu", "profiles", "System prompt profiles"],
      ["examples-menu", "examples", "Prefill examples"],
      ["examples", "examples list", "Choose an example"],
      ["suggester-menu", "suggester settings", "Suggester settings"],
    ]) {
      await tui.enter(`/brief ${words}`);
      await snapshot(name, screenTitled(title), /→/);
      await leave();
    }

    await prompt("Add a dark mode toggle to the settings page", { text: "I will read the skill." });
    await snapshot("line-routed", transcriptFrom("Add a dark"), /read the skill/);
    await tui.enter("/brief routing");
    await snapshot("routing", transcriptFrom("mode: auto"), /last prompt/, [[/\d+%/, "N%"]]);
  });
}
