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
    `${counted(cost.warp_instructions, "warp instruction")}, ${lanesText(cost)}`;
  return cell;
}

/** @type {(cost: LineCost) => number} */
const activeLanes = (cost) => cost.thread_instructions / (cost.warp_instructions || 1);
/** @type {(cost: LineCost) => string} */
const lanesText = (cost) => `${activeLanes(cost).toFixed(1)} of 32 lanes active`;

/**
 * What a line wastes by divergence and bank conflicts, if anything.
 * @param {LineCost | undefined} cost
 * @param {number} mostLanes Of any line. A small block leaves lanes idle on all lines alike.
 */
function wasteLabel(cost, mostLanes) {
  if (!cost?.warp_instructions) return false;
  const parts = [
    cost.divergent_branches > 0 &&
      `${commas(cost.divergent_branches)} of ${counted(cost.branches, "branch", "branches")} ` +
      "went both ways",
    activeLanes(cost) < 0.9 * mostLanes && lanesText(cost),
    cost.bank_conflicts > 0 &&
      `bank conflicts: ${counted(cost.bank_conflicts, "extra pass", "extra passes")} in ` +
      counted(cost.shared_accesses, "access", "accesses"),
  ].filter(Boolean);
  return parts.length > 0 && el("span", "waste", parts.join("; "));
}

/**
 * @param {Run} run
 * @param {LineCost[]} costs
 * @param {Map<string, HTMLElement>} rows Receives the row of each line.
 */
function listing(run, costs, rows) {
  const total = costs.reduce((sum, cost) => sum + cost.cycles, 0);
  const largest = costs.reduce((most, cost) => Math.max(most, cost.cycles), 1);
  const mostLanes = costs.reduce((most, cost) => Math.max(most, activeLanes(cost)), 0);
  const costOf = new Map(costs.map((cost) => [placeKey(cost), cost]));
  const sites = sitesByLine(run.findings);
  const node = el("div", "listing");
  node.tabIndex = 0;
  node.ariaLabel = "Source";
  for (const {file, lines} of run.sources) {
    node.append(el("div", "file", file));
    let previous = 0;
    for (const [line, text] of lines) {
      if (line !== previous + 1) node.append(el("div", "gap", "⋯"));
      previous = line;
      const key = placeKey({file, line});
      const here = sites.get(key) ?? [];
      const labels = here.map(({finding, site}) =>
        el("span", `site ${finding.severity}`,
          prose(`${finding.kind}: ${site.label || "here"}`)));
      const row = el("div", here.length > 0 ? `line marked ${here[0].finding.severity}` : "line",
        costCell(costOf.get(key), total, largest), el("span", "number", `${line}`),
        el("span", "text", el("code", "", text), ...labels,
          wasteLabel(costOf.get(key), mostLanes)));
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
  const story = racesOf(page.run).indexOf(finding);
  return el("article", `card finding ${finding.severity}`,
    el("h2", "", el("span", `pill ${finding.severity}`, `${finding.severity}: ${finding.kind}`,
      finding.count > 1 && ` ×${commas(finding.count)}`),
      " ", prose(finding.message)),
    ...finding.sites.map((site) => el("p", "",
      site.line > 0 && button(`${fileName(site.file)}:${site.line}`, () => goTo(site), "link"),
      " ", prose(site.label))),
    ...adviceOn(finding),
    finding.story && button("Step through it", () => page.show({view: "race", story}), "primary"));
}

/** @param {Run} run */
function whyNoFinding(run) {
  if (!run.checked) return "This run did not use warpbox's race checker. `warpbox check` does.";
  if (run.suppressed > 0) return "No findings, apart from those that were suppressed.";
  if (run.ending) return "warpbox saw no mistake in what ran, but the program did not end well.";
  return "No findings: this run made none of the mistakes that warpbox checks for.";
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
  const cards = run.findings.map((finding) => findingCard(page, finding, (site) => {
    page.remember({finding: run.findings.indexOf(finding) + 1});
    goTo(site);
    code.scrollIntoView({block: "nearest"});  // On a phone it lies below the findings.
  }));
  /** @type {(index: number) => Site | undefined} */
  const firstSite = (index) => run.findings[index]?.sites.find((site) => site.line > 0);
  /** @param {number} number Counting from 1. */
  function choose(number) {
    if (cards.length === 0) return;
    const chosen = clamp(number - 1, 0, cards.length - 1);
    page.remember({finding: chosen + 1});
    cards.forEach((card, i) => card.classList.toggle("chosen", i === chosen));
    cards[chosen].scrollIntoView({block: "nearest"});
    goTo(firstSite(chosen));
  }
  /** @type {(by: number) => () => void} */
  const moveFinding = (by) => () => choose((page.details.finding ?? 1) + by);

  const scope = run.launch_count > 1 && launch &&
    (page.allLaunches ? " in all launches" : ` in launch ${launch.number}`);
  const notes = run.notes.map(({message, help}) => el("article", "card finding",
    el("p", "", el("b", "", "note "), prose(message)),
    el("p", "", el("b", "help", "help "), prose(help))));
  const node = el("div", "split source",
    el("aside", "", ...cards.length > 0 ? cards : [el("p", "card", prose(whyNoFinding(run)))],
      ...notes),
    el("section", "card",
      costs.length > 0 &&
        el("p", "caption", "Bars: each line's share of the cycles that warps spent", scope),
      run.sources.length > 0 ? code : el("p", "", "There is no source to show.")));

  let placed = false;
  return {
    node,
    keys: {ArrowLeft: moveFinding(-1), ArrowRight: moveFinding(1)},
    help: cards.length > 1 ? "← → finding" : "",
    draw() {
      if (placed) return;
      placed = true;
      const costliest = costs.find((cost) => rows.has(placeKey(cost)));
      goTo(page.allLaunches ? firstSite(0) ?? costliest : costliest);
      if (page.details.finding) choose(page.details.finding);
    },
  };
}
