// Loaded into the demo's Pi. It puts each prompt of the tour in the editor, so that Enter is all it takes.
export default (pi) => {
  const scenes = JSON.parse(process.env.PI_BRIEF_TOUR);
  let next = 0;

  function offer(_, { ui }) {
    const scene = scenes[next];
    const hint = scene && `Tour ${next + 1} of ${scenes.length}, ${scene.title}. Press Enter, or ctrl+o to expand.`;
    ui.setWidget("tour", hint && [ui.theme.fg("accent", hint)]);
    if (scene) ui.setEditorText(scene.prompt);
  }

  pi.on("resources_discover", offer);
  pi.on("agent_settled", offer);
  // Any other prompt ends the tour.
  pi.on("input", ({ text }) => {
    next = text === scenes[next]?.prompt ? next + 1 : scenes.length;
  });
};
