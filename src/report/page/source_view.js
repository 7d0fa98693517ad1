// The source, with what each line cost and what went wrong on it.
/* exported sourceView */

/** @type {(place: Place) => string} */
const placeKey = (place) => `${place.line}:${place.file}`;

/** @param {Finding[]} findings */
function sitesByLine(findings) {
  /** @type {Map<string, {finding: Finding, site: Site}[]>} */
  const sites = new Map();
  for (const finding of findings) {
    for (const site of finding.sites) {
      const here = sites.get(placeKey(site)) ?? [];
      const said = here.some((other) =>
        other.finding.kind === finding.kind && other.site.label === site.label);
      if (!said) sites.set(placeKey(site), [...here, {finding, site}]);
    }
  }
  return sites;
}

/**
 * @param {LineCost | undefined} cost
 * @param {number} total
 * @param {number} largest
 */
function costCell(cost, total, largest) {
  if (!cost?.cycles) return el("span", "cost");
  const cell = el("span", "cost", bar(cost.cycles / largest, "heat"), percent(cost.cycles, total));
  cell.title = `${counted(cost.cycles, "warp cycle")}, ` +
    counted(cost.warp_instructions, "warp instruction");
  return cell;
}

/**
 * @param {Run} run
 * @param {LineCost[]} costs
 * @param {Map<string, HTMLElement>} rows Receives the row of each line.
 */
function listing(run, costs, rows) {
  const total = costs.reduce((sum, cost) => sum + cost.cycles, 0);
  const largest = costs.reduce((most, cost) => Math.max(most, cost.cycles), 1);
  const costOf = new Map(costs.map((cost) => [placeKey(cost), cost]));
  const sites = sitesByLine(run.findings);
  const node = el("div", "listing");
  node.tabIndex = 0;
  for (const {file, lines} of run.sources) {
    node.append(el("div", "file", file));
    let previous = 0;
    for (const [line, text] of lines) {
      if (line !== previous + 1) node.append(el("div", "gap", "⋯"));
      previous = line;
      const key = placeKey({file, line});
      const here = sites.get(key) ?? [];
      const labels = here.map(({finding, site}) =>
        el("span", `site ${finding.severity}`, prose(`${finding.kind}: ${site.label}`)));
      const row = el("div", here.length > 0 ? `line marked ${here[0].finding.severity}` : "line",
        costCell(costOf.get(key), total, largest), el("span", "number", `${line}`),
        el("span", "text", el("code", "", text), ...labels));
      rows.set(key, row);
      node.append(row);
    }
  }
  return node;
}

/**
 * @param {Page} page
 * @param {Finding} finding
 * @param {(site: Site) => void} goTo
 */
function findingCard(page, finding, goTo) {
  const story = storiesOf(page.run).indexOf(finding);
  return el("article", `card finding ${finding.severity}`,
    el("h2", "", el("span", `pill ${finding.severity}`, `${finding.severity}: ${finding.kind}`,
      finding.count > 1 && ` ×${commas(finding.count)}`),
      " ", prose(finding.message)),
    ...finding.sites.map((site) => el("p", "",
      site.line > 0 && button(`${fileName(site.file)}:${site.line}`, () => goTo(site), "link"),
      " ", prose(site.label))),
    lostUpdates(finding),
    ...finding.notes.map((note) => el("p", "quiet", prose(note))),
    ...finding.helps.map((help) => el("p", "", el("b", "help", "help "), prose(help))),
    story >= 0 && button("Step through it", () => page.show({view: 1, story}), "primary"));
}

/**
 * @param {Page} page
 * @returns {View}
 */
function sourceView(page) {
  const {run} = page;
  const launch = run.launches[page.launch];
  const costs = page.allLaunches || !launch ? run.line_totals : launch.stats.lines;
  /** @type {Map<string, HTMLElement>} */
  const rows = new Map();
  const code = listing(run, costs, rows);

  /** @param {Place | undefined} place */
  function goTo(place) {
    const row = place && rows.get(placeKey(place));
    if (!row) return;
    const position = (row.offsetTop - code.scrollTop) / code.clientHeight;
    if (position < 0.1 || position > 0.7) code.scrollTop = row.offsetTop - code.clientHeight / 3;
  }
  const cards = run.findings.map((finding) => findingCard(page, finding, goTo));
  let chosen = 0;
  /** @param {number} by */
  function moveFinding(by) {
    if (cards.length === 0) return;
    chosen = clamp(chosen + by, 0, cards.length - 1);
    cards.forEach((card, i) => card.classList.toggle("chosen", i === chosen));
    cards[chosen].scrollIntoView({block: "nearest"});
    goTo(run.findings[chosen].sites.find((site) => site.line > 0));
  }

  const scope = run.launch_count > 1 && launch && chooser(
    "Launches to count", ["in all launches", `in launch ${launch.number}`],
    page.allLaunches ? 0 : 1, (index) => page.show({allLaunches: index === 0}));
  const clean = el("p", "card", run.checked ?
    "No findings: this run made none of the mistakes that warpbox checks for." :
    prose("This run did not use warpbox's race checker. `warpbox check` does."));
  const node = el("div", "split source",
    el("section", "card",
      el("p", "caption", "Bars: each line's share of the cycles that warps spent ", scope),
      run.sources.length > 0 ? code : el("p", "", "There is no source to show.")),
    el("aside", "", ...cards.length > 0 ? cards : [clean]));

  let placed = false;
  return {
    node,
    keys: {ArrowLeft: () => moveFinding(-1), ArrowRight: () => moveFinding(1)},
    help: cards.length > 1 ? "← → finding" : "",
    draw() {
      if (!placed) goTo(run.findings[0]?.sites.find((site) => site.line > 0) ?? costs[0]);
      placed = true;
    },
  };
}
