// The launches side by side, and the figures of the chosen one.
/* exported launchesView */

/** @type {Record<string, {name: string, colour: string}>} */
const kStallReasons = {
  memory: {name: "memory", colour: "memory"},
  barrier: {name: "a barrier", colour: "barrier"},
  dependency: {name: "arithmetic", colour: "running"},
  switched_out: {name: "their turn", colour: "switched"},
  sleeping: {name: "a sleep to end", colour: "asleep"},
};

/**
 * @param {Gpu} gpu
 * @param {Stats} stats
 */
function launchFigures(gpu, stats) {
  /** @type {(part: number, rest: number) => string} */
  const rate = (part, rest) => part + rest > 0 ? percent(part, part + rest) : "–";
  const accesses = stats.global_loads + stats.global_stores;
  return tiles([
    [`${stats.microseconds.toFixed(1)} µs`, "with the cost of launching"],
    [percent(stats.occupancy, 1), `occupancy, limited by ${limitOf(gpu, stats).name}`],
    [commas(stats.warp_instructions), "warp instructions"],
    [accesses > 0 ? (stats.sectors / accesses).toFixed(1) : "–", "sectors per load or store"],
    [rate(stats.l1_hits, stats.l1_misses), "L1 hits"],
    [rate(stats.l2_hits, stats.l2_misses), "L2 hits"],
    [sizeText(stats.dram_bytes), "to and from DRAM"],
    [commas(stats.bank_conflicts), "bank conflicts"],
  ]);
}

/**
 * @param {Page} page
 * @returns {View}
 */
function launchesView(page) {
  const {gpu, launches} = page.run;
  const {stats, timeline} = launches[page.launch];
  const rows = launches.map((each, launch) => ({
    name: button(`${each.number}: ${launchTitle(each.stats)}`,
      () => page.show({launch, allLaunches: false}), "link"),
    value: each.stats.cycles, figure: commas(each.stats.cycles),
    colour: launch === page.launch ? "heat" : "block",
  }));
  const stalled = Object.values(stats.stalls).reduce((sum, cycles) => sum + cycles, 0);
  const stalls = Object.entries(stats.stalls).map(([reason, cycles]) =>
    ({...kStallReasons[reason], value: cycles, figure: percent(cycles, stalled)}));
  return {
    node: el("div", "split",
      el("section", "card", el("h2", "", "Cycles of each launch"), barTable(rows)),
      el("aside", "card figures", el("h2", "", el("code", "", launchTitle(stats))),
        stoppedNote(timeline), launchFigures(gpu, stats),
        el("h2", "", "Warps stalled for"), barTable(stalls))),
    draw: () => rows[page.launch].name.scrollIntoView({block: "nearest"}),
  };
}
