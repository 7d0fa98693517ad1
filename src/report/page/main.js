// The frame around the views: tabs, the choice of launch, the theme and the keyboard.

/**
 * @typedef {Choice & {run: Run, show: (change: Partial<Choice>) => void,
 *   remember: (details: Record<string, number>) => void}} Page `show` builds the view anew.
 *   `remember` only notes where the reader is within it, for when it is next built.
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
    {name: "Arrays", build: touchesView, needsLaunch: true},
  ];
}

/** All other details are about one launch, and are dropped when another is chosen. */
const kDetailsOfRun = ["step"];

/** @param {Run} run */
function verdict(run) {
  const errors = run.findings.filter((finding) => finding.severity === "error").length;
  const warnings = run.findings.length - errors;
  const clean = errors + warnings + run.suppressed === 0 && run.checked && !run.ending;
  return [
    errors > 0 && el("span", "pill error", counted(errors, "error")),
    warnings > 0 && el("span", "pill warning", counted(warnings, "warning")),
    run.suppressed > 0 && el("span", "pill warning", `${commas(run.suppressed)} suppressed`),
    clean && el("span", "pill good", "no findings"),
  ];
}

/**
 * @param {Page} page
 * @param {() => void} toggleTheme
 * @returns {() => void} Brings the header up to date.
 */
function buildHeader(page, toggleTheme) {
  const {run} = page;
  const tabs = views().map(({name}) =>
    button(name, () => page.show({view: name.toLowerCase()}), "tab"));
  const titles = run.launches.map((each) => `${each.number}: ${launchTitle(each.stats)}`);
  const launches = chooser("Launch", ["All launches", ...titles], 0,
    (index) => page.show({launch: Math.max(index - 1, 0), allLaunches: index === 0}));
  const theme = symbolButton("◐", "Light or dark (T)", toggleTheme);
  const header = document.getElementById("header");
  header?.append(el("h1", "", "warpbox"), el("nav", "", ...tabs),
    el("span", "tools", ...verdict(run), run.launches.length > 0 && launches, theme));
  if (run.ending) header?.after(el("p", "ending error", prose(run.ending)));

  return () => {
    tabs.forEach((tab) => tab.ariaCurrent = `${tab.textContent?.toLowerCase() === page.view}`);
    const sums = page.view === "source" && run.launch_count > 1;
    launches.options[0].hidden = launches.options[0].disabled = !sums;
    launches.selectedIndex = sums && page.allLaunches ? 0 : page.launch + 1;
    launches.hidden = page.view === "race";
  };
}

/**
 * @param {Run} run
 * @param {View} view
 */
function fillFooter(run, view) {
  const keys = [view.help, `1–${views().length} view`, run.launches.length > 1 && "[ ] launch"];
  document.getElementById("footer")?.replaceChildren(
    el("span", "keys", keys.filter(Boolean).join(" · ")),
    el("span", "", `${run.gpu.name}, modelled · ${run.schedule} schedule, seed ${run.seed}`),
    run.left_out.length > 0 ? el("span", "left-out", `Left out: ${run.left_out.join("; ")}.`) : "");
}

/**
 * Puts a view on the page. If a control of the old one had the focus, its like in the new one does.
 * @param {View} view
 */
function mount(view) {
  /** @type {(control: Element) => string} */
  const identity = (control) => control.tagName + (control.ariaLabel ?? control.textContent);
  const main = document.getElementById("view");
  const focused = document.activeElement;
  const wanted = focused && main?.contains(focused) && identity(focused);
  main?.replaceChildren(view.node);
  view.draw?.();
  const same = wanted && [...view.node.querySelectorAll("button, select, input, [tabindex]")]
    .find((control) => identity(control) === wanted);
  if (same instanceof HTMLElement) same.focus();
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
  const page = {...readAddress(run), run, show, remember};
  const address = addressWriter(run, page);
  const updateHeader = buildHeader(page, toggleTheme);

  function rebuild() {
    const {name, build, needsLaunch} =
      views().find((view) => view.name.toLowerCase() === page.view) ?? views()[0];
    page.view = name.toLowerCase();
    const empty = needsLaunch && run.launches.length === 0;
    current = empty ? notice("This run recorded no launch.") : build(page);
    updateHeader();
    fillFooter(run, current);
    mount(current);
  }

  /** @param {Partial<Choice>} change */
  function show(change) {
    const {launch = page.launch, allLaunches = page.allLaunches, story = page.story} = change;
    if (launch !== page.launch || allLaunches !== page.allLaunches) {
      page.details = Object.fromEntries(
        Object.entries(page.details).filter(([name]) => kDetailsOfRun.includes(name)));
    }
    if (story !== page.story) delete page.details.step;
    Object.assign(page, change);
    address.push();
    rebuild();
  }

  /** @param {Record<string, number>} details */
  function remember(details) {
    Object.assign(page.details, details);
    address.replace();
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
    const sums = page.view === "source" && run.launch_count > 1;
    const to = (sums && page.allLaunches ? -1 : page.launch) + by;
    show({launch: clamp(to, 0, run.launches.length - 1), allLaunches: sums && to < 0});
  }

  /** @type {Record<string, () => void>} */
  const keys = {"t": toggleTheme, "[": () => moveLaunch(-1), "]": () => moveLaunch(1)};
  views().forEach(({name}, i) => keys[i + 1] = () => show({view: name.toLowerCase()}));
  document.addEventListener("keydown", (event) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = current.keys?.[key] ?? keys[key];
    if (!action || belongsToBrowser(event)) return;
    event.preventDefault();
    action();
  });
  window.addEventListener("popstate", () => {
    Object.assign(page, readAddress(run));
    rebuild();
  });
  window.addEventListener("resize", () => current.draw?.());
  dark.addEventListener("change", () => setTheme(dark.matches));

  if (run.sources.length > 0) document.title = `${fileName(run.sources[0].file)} · warpbox`;
  setTheme(dark.matches);
  rebuild();
}

document.addEventListener("DOMContentLoaded", start);
