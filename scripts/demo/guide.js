// Loaded into the demo's Pi. It puts each prompt of the tour in the editor, so that Enter is all it takes.
import { matchesKey } from "@earendil-works/pi-tui";

export default (pi) => {
  const scenes = JSON.parse(process.env.PI_BRIEF_TOUR);
  let next = 0;

  function offer(_, { ui }) {
    const scene = scenes[next];
    const hint = scene && `Tour ${next + 1} of ${scenes.length}, ${scene.title}. Press Enter, or ctrl+o to expand.`;
    ui.setWidget("tour", hint && [ui.theme.fg("accent", hint)]);
    if (scene) ui.setEditorText(scene.prompt);
    if (scene?.prompt.startsWith("/")) endAtEnter(ui);
  }

  /** A command is no input and starts no run, so only the key tells that the last scene has begun. */
  function endAtEnter(ui) {
    const stopListening = ui.onTerminalInput((data) => {
      if (!matchesKey(data, "enter")) return;
      next = scenes.length;
      ui.setWidget("tour", undefined);
      stopListening();
    });
  }

  pi.on("resources_discover", offer);
  pi.on("agent_settled", offer);
  // Any other prompt ends the tour.
  pi.on("input", ({ text }) => {
    next = text === scenes[next]?.prompt ? next + 1 : scenes.length;
  });
};
