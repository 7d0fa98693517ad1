// Atomic contention by address.
/* exported atomicsView */

/**
 * @param {Page} page
 * @returns {View}
 */
function atomicsView(page) {
  const {gpu} = page.run;
  const {stats} = page.run.launches[page.launch];
  if (stats.atomics === 0) return notice(`\`${launchTitle(stats)}\` performed no atomics.`);

  const listed = stats.hot_addresses.reduce((sum, address) => sum + address.atomics, 0);
  const rows = stats.hot_addresses.map(({name, space, atomics}) => ({
    name: el("span", "", el("code", "", name), el("span", "quiet", ` ${space}`)),
    value: atomics, colour: space === "shared" ? "running" : "heat",
    figure: `${commas(atomics)} (${percent(atomics, stats.atomics)})`,
  }));
  const rest = listed < stats.atomics && el("p", "left-out",
    `Left out: ${counted(stats.atomics - listed, "atomic")} on other addresses.`);
  const node = el("div", "split",
    el("section", "card", el("h2", "", "Atomics on the hottest addresses"), rest, barTable(rows)),
    el("aside", "card",
      tiles([[commas(stats.atomics - stats.shared_atomics), "global atomics"],
        [commas(stats.shared_atomics), "shared atomics"]]),
      tiles([[commas(stats.atomic_steps), "steps at L2"], [commas(stats.cycles), "cycles in all"]]),
      el("p", "", "Global atomics on one address queue at one slice of L2, which serves a step " +
        `every ${gpu.atomic_step_cycles === 1 ? "cycle" : `${gpu.atomic_step_cycles} cycles`}. ` +
        "More SMs do not shorten that queue."),
      stats.shared_atomics > 0 && el("p", "", "A shared address is summed over blocks here. Each " +
        "block has its own copy, so those queues are short and run side by side.")));
  return {node};
}
