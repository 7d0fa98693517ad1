// The frame around the views: tabs, the choice of launch, the theme and the keyboard.

/**
 * @typedef {{run: Run, view: number, launch: number, story: number, allLaunches: boolean,
 *   show: (change: Partial<Page>) => void}} Page What is being shown, and how to change that.
 */

/** @returns {{name: string, build: (page: Page) => View, needsLaunch?: boolean}[]} */
function views() {
  return [
    {name: "Source", build: sourceView},
    {name: "Race", build: raceView},
    {name: "Blocks", build: blocksView, needsLaunch: true},
    {name: "Warps", build: warpsView, needsLaunch: true},
    {name: "Atomics", build: atomicsView, needsLaunch: true},
    {name: "Launches", build: launchesView, needsLaunch: true},
  ];
}

/** @param {Run} run */
function verdict(run) {
  const errors = run.findings.filter((finding) => finding.severity === "error").length;
  const warnings = run.findings.length - errors;
  return [
    errors > 0 && el("span", "pill error", counted(errors, "error")),
    warnings > 0 && el("span", "pill warning", counted(warnings, "warning")),
    errors + warnings === 0 && run.checked && el("span", "pill good", "no findings"),
  ];
}

/**
 * @param {Page} page
 * @param {() => void} toggleTheme
 */
function buildHeader(page, toggleTheme) {
  const {run} = page;
  const tabs = views().map(({name}, view) => button(name, () => page.show({view}), "tab"));
  const launches = chooser(
    "Launch", run.launches.map((each) => `${each.number}: ${launchTitle(each.stats)}`), 0,
    (launch) => page.show({launch, allLaunches: false}));
  document.getElementById("header")?.append(
    el("h1", "", "warpbox"), el("nav", "", ...tabs),
    el("span", "tools", ...verdict(run), run.launches.length > 0 && launches,
      button("Light / dark", toggleTheme)));
  return {tabs, launches};
}

/**
 * @param {Run} run
 * @param {View} view
 */
function fillFooter(run, view) {
  const keys = [view.help, "1–6 view", run.launches.length > 1 && "[ ] launch", "T theme"];
  document.getElementById("footer")?.replaceChildren(
    el("span", "", `Keys: ${keys.filter(Boolean).join(" · ")}`),
    el("span", "", `${run.gpu.name}, modelled · ${run.schedule} schedule, seed ${run.seed}`),
    run.left_out.length > 0 ? el("span", "left-out", `Left out: ${run.left_out.join("; ")}.`) : "");
}

/**
 * Whether the browser needs this key, for a shortcut or for the control that has the focus.
 * @param {KeyboardEvent} event
 */
function belongsToBrowser(event) {
  const altGraph = event.getModifierState("AltGraph");
  if (!altGraph && (event.ctrlKey || event.metaKey || event.altKey)) return true;
  return event.target instanceof HTMLSelectElement && /^(Arrow(Up|Down)|Home|End)$/.test(event.key);
}

function start() {
  const run = loadRun();
  const dark = matchMedia("(prefers-color-scheme: dark)");
  /** @type {View} */
  let current;
  /** @type {Page} */
  const page = {run, view: 0, launch: 0, story: 0, allLaunches: true, show};
  const header = buildHeader(page, toggleTheme);

  /** @param {Partial<Page>} change */
  function show(change) {
    Object.assign(page, change);
    const {name, build, needsLaunch} = views()[page.view];
    const empty = needsLaunch && run.launches.length === 0;
    current = empty ? notice("No kernel was launched.") : build(page);
    header.tabs.forEach((tab, i) => tab.setAttribute("aria-current", `${i === page.view}`));
    header.launches.selectedIndex = page.launch;
    header.launches.hidden = build === raceView;
    document.getElementById("view")?.replaceChildren(current.node);
    history.replaceState(null, "", `#${name.toLowerCase()}`);
    fillFooter(run, current);
    current.draw?.();
  }

  /** @param {boolean} isDark */
  function setTheme(isDark) {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    current?.draw?.();
  }

  function toggleTheme() {
    setTheme(document.documentElement.dataset.theme !== "dark");
  }

  /** @param {number} by */
  function moveLaunch(by) {
    page.show({launch: clamp(page.launch + by, 0, run.launches.length - 1), allLaunches: false});
  }

  /** @type {Record<string, () => void>} */
  const keys = {"t": toggleTheme, "T": toggleTheme, "[": () => moveLaunch(-1),
    "]": () => moveLaunch(1)};
  views().forEach((_, view) => keys[view + 1] = () => show({view}));
  document.addEventListener("keydown", (event) => {
    const action = current.keys?.[event.key] ?? keys[event.key];
    if (!action || belongsToBrowser(event)) return;
    event.preventDefault();
    action();
  });
  window.addEventListener("resize", () => current.draw?.());
  dark.addEventListener("change", () => setTheme(dark.matches));

  if (run.sources.length > 0) document.title = `${fileName(run.sources[0].file)} · warpbox`;
  setTheme(dark.matches);
  const named = views().findIndex(({name}) => `#${name.toLowerCase()}` === location.hash);
  show({view: Math.max(named, 0)});
}

document.addEventListener("DOMContentLoaded", start);
