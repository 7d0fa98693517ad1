// A race, one step at a time, and then the verdict on it.
/* exported raceView, adviceOn */

/**
 * What a finding says beyond its headline and its lines.
 * @param {Finding} finding
 */
function adviceOn({lost_updates: lost = 0, notes, helps}) {
  return [
    lost > 0 && el("p", "", `In all, ${counted(lost, "update was", "updates were")} lost.`),
    ...notes.map((note) => note.includes("\n") ? el("pre", "quiet", el("code", "", note)) :
      el("p", "quiet", prose(note))),
    ...helps.map((help) => el("p", "", el("b", "help", "help "), prose(help))),
  ];
}

/**
 * @param {Finding} finding
 * @param {{title: string, text: string}} verdict
 */
function verdictBox(finding, {title, text}) {
  return el("p", `verdict ${finding.severity}`, el("b", "", `${title}. `), prose(text));
}

/**
 * @param {Run} run
 * @param {Finding} finding
 * @param {number} position
 */
function stepCaption(run, finding, position) {
  const story = finding.story ?? [];
  if (position > story.length) return [verdictBox(finding, raceVerdict(finding))];
  if (position === 0) {
    const start = finding.initial_value ? `The value starts as ${finding.initial_value}. ` : "";
    const luck = finding.story_is_possible ? "It can go like this, though it did not. " : "";
    return [el("p", "sentence", `${luck}${start}Press Next for the first step.`)];
  }
  const step = story[position - 1];
  // A warp runs a whole turn at once, so the order of effects is not always that of the cycles.
  const timed = !finding.story_is_possible &&
    story.every((each, i) => i === 0 || each.cycle >= story[i - 1].cycle);
  return [
    el("p", step.stale || step.loses_update ? "sentence wrong" : "sentence", prose(step.text)),
    el("p", "quiet", timed && `cycle ${commas(step.cycle)} · `,
      `${fileName(step.file)}:${step.line} · `, el("code", "", sourceLine(run, step))),
  ];
}

/**
 * @typedef {{main: Child[], steps?: HTMLElement, keys?: Record<string, () => void>}} Telling
 */

/**
 * @param {Page} page
 * @param {Finding} finding
 * @returns {Telling}
 */
function stepByStep(page, finding) {
  const story = finding.story ?? [];
  const last = story.length + 1;
  const stage = el("div", "stage");
  const caption = el("div", "step-caption");
  caption.ariaLive = "polite";
  const counter = el("span", "counter");
  const items = story.map((step, i) => el("li", step.stale || step.loses_update ? "wrong" : "",
    button(step.text.replaceAll("`", ""), () => go(i + 1), "link")));
  items.push(el("li", "wrong", button(raceVerdict(finding).title, () => go(last), "link")));
  const steps = el("ol", `steps ${finding.severity}`, ...items);

  let position = clamp(page.details.step ?? 0, 0, last);
  function fill() {
    stage.replaceChildren(machinePicture(page.run, finding, position));
    caption.replaceChildren(...stepCaption(page.run, finding, position));
    counter.textContent = `step ${position} of ${last}`;
    items.forEach((item, i) => {
      item.classList.toggle("now", i + 1 === position);
      item.classList.toggle("to-come", i + 1 > position);
      item.classList.toggle("racing", position === last && Boolean(story[i]?.racing));
    });
  }
  /** @param {number} to */
  function go(to) {
    position = clamp(to, 0, last);
    page.remember({step: position});
    fill();
  }
  fill();

  const back = () => go(position - 1);
  const forward = () => go(position + 1);
  return {
    main: [stage, caption, el("div", "controls", button("◀ Back", back),
      button("Next ▶", forward, "primary"), counter)],
    steps,
    // Page Up and Page Down are what a presenter's remote sends.
    keys: {ArrowLeft: back, PageUp: back, ArrowRight: forward, PageDown: forward,
      Home: () => go(0), End: () => go(last)},
  };
}

/**
 * For a race with no values to follow, such as one between streams: its accesses, side by side.
 * @param {Run} run
 * @param {Finding} finding
 * @returns {Telling}
 */
function sideBySide(run, finding) {
  const sides = finding.sites.slice(0, 2).map((site) => el("div", `side ${finding.severity}`,
    el("h3", "", prose(site.label)),
    site.line > 0 && el("p", "quiet", `${fileName(site.file)}:${site.line}`),
    el("code", "", sourceLine(run, site))));
  const title = {"lost-update": "An update can be lost here",
    "missing-fence": "Without a fence, these two accesses can be left unordered",
  }[finding.kind] ?? "Nothing orders these two accesses";
  return {main: [el("div", "stage", el("div", "sides", ...sides)),
    verdictBox(finding, {title, text: "No values were recorded for this, so it has no steps."})]};
}

/** @param {Run} run */
function whyNoRace(run) {
  if (!run.checked) return "This run did not use warpbox's race checker. `warpbox check` does.";
  if (run.suppressed > 0) return "No race was reported, but some findings were suppressed.";
  const whole = !run.ending && run.findings.every(({severity}) => severity !== "error");
  return whole ? "No race was found in this run." :
    "No race was found in what ran, but something else went wrong.";
}

/**
 * @param {Page} page
 * @returns {View}
 */
function raceView(page) {
  const {run} = page;
  const races = racesOf(run);
  if (races.length === 0) return notice(whyNoRace(run));
  const finding = races[page.story];
  const {main, steps, keys} = finding.story ? stepByStep(page, finding) : sideBySide(run, finding);

  /** @type {(by: number) => () => void} */
  const moveRace = (by) => () =>
    page.show({story: (page.story + by + races.length) % races.length});
  const names = races.map(({variable, sites}, i) => {
    const lines = [...new Set(sites.slice(0, 2).map((site) => site.line))];
    return `Race ${i + 1}: ${variable}, line${lines.length > 1 ? "s" : ""} ${lines.join(" and ")}`;
  });
  const others = races.length > 1 &&
    chooser("Race", names, page.story, (index) => page.show({story: index}));
  return {
    node: el("div", "split race",
      el("section", "card", el("h2", "", prose(finding.message)), ...main),
      el("aside", "card", others, steps, ...adviceOn(finding))),
    keys: {...keys, n: moveRace(1), p: moveRace(-1)},
    help: [steps && "← → step", others && "N P other race"].filter(Boolean).join(" · "),
  };
}
