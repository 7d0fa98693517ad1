// What is being shown is kept in the page's address, so that a reload, Back and a link all lead to
// the same place: report.html#race&race=2&step=3.
/* exported readAddress, addressWriter */

/**
 * @typedef {{view: string, launch: number, allLaunches: boolean, story: number,
 *   details: Record<string, number>}} Choice `launch` and `story` count from 0. `details` belong
 *   to the views: a step, a cycle, a zoom.
 */

/**
 * Makes the best of any address, since one can be typed, or be that of an earlier run.
 * @param {Run} run
 * @returns {Choice}
 */
function readAddress(run) {
  const [view, ...pairs] = location.hash.slice(1).split("&");
  const numbers = pairs.map((pair) => pair.split("="))
    .filter(([, value]) => /^\d{1,15}$/.test(value)).map(([name, value]) => [name, Number(value)]);
  const {launch: number, race = 1, ...details} = Object.fromEntries(numbers);
  const launch = run.launches.findIndex((each) => each.number === number);
  return {view, launch: Math.max(launch, 0), allLaunches: launch < 0,
    story: clamp(race - 1, 0, racesOf(run).length - 1), details};
}

/**
 * @param {Run} run
 * @param {Choice} choice
 */
function addressOf(run, {view, launch, allLaunches, story, details}) {
  const numbers = {launch: allLaunches ? undefined : run.launches[launch]?.number,
    race: story > 0 ? story + 1 : undefined, ...details};
  return `#${view}` + Object.entries(numbers)
    .map(([name, value]) => value === undefined ? "" : `&${name}=${Math.round(value)}`).join("");
}

/**
 * Browsers limit how often the address may change, some to 100 times in ten seconds, and a dragged
 * slider would exceed that. Past half of it, the address waits for a pause.
 * @param {Run} run
 * @param {Choice} choice Read at each write.
 */
function addressWriter(run, choice) {
  /** @type {number[]} */
  let recent = [];
  let waiting = 0;
  /** @param {"pushState" | "replaceState"} how */
  function write(how) {
    clearTimeout(waiting);
    const address = addressOf(run, choice);
    if (address === location.hash) return;
    recent.push(performance.now());
    history[how](null, "", address);
  }
  return {
    /** Adds a place that Back returns from. */
    push: () => write("pushState"),
    replace() {
      recent = recent.filter((time) => time > performance.now() - 10_000);
      clearTimeout(waiting);
      if (recent.length < 50) write("replaceState");
      else waiting = setTimeout(() => write("replaceState"), 250);
    },
  };
}
