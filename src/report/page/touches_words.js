// What the Arrays view says of an array, of one element, and of a thread or a block.
/* exported arraySummary, neverRead, arrayGaps, elementDetails, threadDetails, touchLegend */

const kMostThreadsNamed = 8, kMostRangesNamed = 6;

/**
 * @param {TouchedArray} array
 * @param {Stats} stats
 */
function arraySummary(array, stats) {
  const {counts} = array;
  const size = (array.scalar ? "" : `${commas(array.elements)} × `) +
    sizeText(array.element_bytes) + (array.guessed ? " (a guess)" : "");
  const kind = `${array.shared ? "shared" : "global"}, ${size}`;
  if (!array.counted) return kind;
  /** @type {[number, string][]} */
  const figures = [[array.read, "read"], [counts[kWritten.once], "written once"],
    [counts[kWritten.inPart], "written in part"], [counts[kWritten.inTurn], "written in turn"],
    [counts[kWritten.atomically], "updated atomically"],
    [counts[kWritten.fenced], "written by several threads, around fences"],
    [isOutput(array) ? counts[kWritten.unused] : 0, "unused"],
    [isOutput(array) && !expectsWrites(array) ? counts[kWritten.never] : 0, "left as they were"]];
  const said = figures.filter(([count]) => count > 0).map(([n, what]) => `${commas(n)} ${what}`);
  if (!isOutput(array)) said.push(array.read > 0 ? "none written" : "not touched");
  const sums = array.shared && volume(stats.grid) > 1 ? "in all blocks, " : "";
  return [kind, said.length > 0 && sums + said.join(", ")].filter(Boolean).join(" · ");
}

/**
 * "12 never read", or "" where that is no news: in an array of results, or an unused one.
 * @param {TouchedArray} array
 */
function neverRead(array) {
  const isForReading = array.read > 0 || (array.shared && isOutput(array));
  const inUse = array.counts.reduce((sum, count) => sum + count, 0) - array.counts[kWritten.unused];
  const unread = inUse - array.read;
  return array.counted && isForReading && unread > 0 ? `${commas(unread)} never read` : "";
}

/**
 * From which thread on the page lacks accesses, or "" if it has all those of threads below `end`.
 * @param {TouchedArray} array
 * @param {Stats} stats
 * @param {number} end
 */
function threadsLeftOut(array, stats, end) {
  if (!array.counted || array.complete_threads >= end) return "";
  return `some accesses from ${threadName(stats, array.complete_threads)} on`;
}

/**
 * What the page does not hold of an array.
 * @param {GridLooks} looks
 */
function arrayGaps({array, stats, block, picture}) {
  if (!array.counted) return "Left out: it is too large to follow.";
  const known = picture.filter((run) => !run.apart).at(-1)?.end ?? 0;
  const end = threadsOfBlock(stats, array.shared ? block : volume(stats.grid) - 1)[1];
  const gaps = [threadsLeftOut(array, stats, end),
    known < array.elements && `how the elements from ${elementName(array, known)} on were written`,
  ].filter(Boolean);
  return gaps.length > 0 ? `Left out: ${gaps.join("; ")}. The counts are complete.` : "";
}

/**
 * @param {TouchedArray} array
 * @param {ElementRun | undefined} run
 */
function elementVerdict(array, run) {
  if (!run) return el("p", "left-out", "How it was written is left out.");
  const unwritten = isOutput(array) ? "No thread wrote it, so it keeps what it held before." :
    `No thread ${run.read ? "wrote" : "touched"} it.`;
  const unused = array.shared ? "No thread touched it." : "It pads the end of a row.";
  const text = [unused, array.shared ? "It was read, but no thread wrote it." : unwritten,
    "Only some of its bytes were written.", "",
    "Several threads wrote it in turn, with a barrier or `__syncwarp()` between them.",
    "Atomics updated it, so any number of threads may share it.",
    "Several threads wrote it, and a fence or `__syncwarp()` may have put them in order. " +
      "`warpbox check` can tell.",
    "More than one thread wrote it, with no barrier between them."][run.written];
  if (run.written === kWritten.twice) return el("p", "stopped error", prose(text));
  const isGap = run.written === kWritten.never && expectsWrites(array);
  return text !== "" && el("p", isGap ? "stopped warning" : "", prose(text));
}

/**
 * @param {Run} run
 * @param {TouchSite} site
 * @param {string} words
 * @param {Child[]} items
 */
function siteEntry(run, site, words, items) {
  const where = site.line > 0 ? ` at ${fileName(site.file)}:${site.line}` : "";
  return el("div", "touch-site", el("b", "", words), el("span", "quiet", where),
    el("code", "line", sourceLine(run, site)), ...items);
}

/**
 * @param {Run} run
 * @param {GridLooks} looks
 * @param {number} element
 * @param {(thread: number) => void} chooseThread
 * @returns {{nodes: Child[], thread?: number}} With the first thread that it names.
 */
function elementDetails(run, {array, stats, block, picture, width}, element, chooseThread) {
  const among = array.shared ? threadsOfBlock(stats, block) :
    /** @type {Interval} */ ([0, volume(stats.grid) * volume(stats.block)]);
  const threads = array.sites.map(() => /** @type {Set<number>} */ (new Set()));
  eachTouch(array, among, [element, element + 1], (_, thread, site) => threads[site].add(thread));
  // These are kept even where the patterns are not.
  const clash = array.double_writes.find(([inBlock, at]) =>
    at === element && (!array.shared || inBlock === block));
  if (clash) for (const i of [2, 4]) threads[clash[i]].add(clash[i + 1]);

  const gap = threadsLeftOut(array, stats, among[1]);
  const used = array.sites.map((site, i) => ({site, all: [...threads[i]].sort((a, b) => a - b)}))
    .filter(({all}) => all.length > 0)
    .sort((a, b) => Number(a.site.kind === "read") - Number(b.site.kind === "read") ||
      a.site.line - b.site.line);
  const entries = used.map(({site, all}) => {
    const verb = {read: "Read", write: "Written"}[site.kind] ?? "Updated atomically";
    const count = `${gap && "at least "}${counted(all.length, "thread")}`;
    return siteEntry(run, site, `${verb} by ${count}`, [
      ...all.slice(0, kMostThreadsNamed).map((thread) =>
        button(threadName(stats, thread), () => chooseThread(thread), "link")),
      all.length > kMostThreadsNamed &&
        el("div", "quiet", `and ${commas(all.length - kMostThreadsNamed)} more`)]);
  });
  const title = el("h2", "", el("code", "", elementName(array, element)),
    array.shared && ` of block ${placeText(block, stats.grid)}`);
  const place = width > 0 && array.inner_dimensions.length === 0 &&
    el("p", "quiet", `Row ${Math.floor(element / width)}, column ${element % width}`);
  const fate = elementVerdict(array, runAt(picture, element));
  return {thread: used[0]?.all[0], nodes: [title, place, fate, ...entries,
    gap && el("p", "left-out", `Left out: ${gap}.`)]};
}

/**
 * @param {number[]} elements In any order, with repeats.
 * @returns {Interval[]}
 */
function rangesOf(elements) {
  /** @type {Interval[]} */
  const ranges = [];
  for (const element of Float64Array.from(elements).sort()) {
    const last = ranges.at(-1);
    if (last && element <= last[1]) last[1] = element + 1;
    else ranges.push([element, element + 1]);
  }
  return ranges;
}

/**
 * @param {Run} run
 * @param {Stats} stats
 * @param {TouchedArray[]} arrays
 * @param {Interval} threads
 * @param {(array: number, element: number) => void} chooseElement
 * @returns {{nodes: Child[], firsts: (number | undefined)[]}} With its first element in each array.
 */
function threadDetails(run, stats, arrays, threads, chooseElement) {
  /** @type {(number | undefined)[]} */
  const firsts = [];
  const entries = arrays.flatMap((array, index) => {
    const elements = array.sites.map(() => /** @type {number[]} */ ([]));
    eachTouch(array, threads, [0, array.elements], (at, _, site) => elements[site].push(at), true);
    return array.sites.flatMap((site, i) => {
      const ranges = rangesOf(elements[i]);
      if (ranges.length === 0) return [];
      firsts[index] = Math.min(firsts[index] ?? Infinity, ranges[0][0]);
      const count = ranges.reduce((sum, [from, to]) => sum + to - from, 0);
      const verb = {read: "Reads", write: "Writes"}[site.kind] ?? "Atomically updates";
      const node = siteEntry(run, site, `${verb} ${counted(count, "element")}`, [
        ...ranges.slice(0, kMostRangesNamed).map(([from, to]) => button(
          elementName(array, from) + (to - from > 1 ? ` to ${elementName(array, to - 1)}` : ""),
          () => chooseElement(index, from), "link")),
        ranges.length > kMostRangesNamed && el("div", "quiet",
          `and more, up to ${elementName(array, ranges[ranges.length - 1][1] - 1)}`)]);
      return {node, order: 2 * site.line + (site.kind === "read" ? 0 : 1)};
    });
  });
  const nodes = [...entries.sort((a, b) => a.order - b.order).map(({node}) => node),
    ...arrays.filter((array) => array.complete_threads < threads[1]).map(({name}) =>
      el("p", "left-out", prose(`Accesses to \`${name}\` may be left out.`)))];
  if (nodes.length === 0) nodes.push(el("p", "", "It touched no element of these arrays."));
  return {firsts, nodes};
}

function touchLegend() {
  return el("div", "touch-legend", ...[
    ["owned", "7", "Thread 7 of its block. Colours tell blocks apart, or warps in shared memory"],
    ["owned several", "7", "Other threads too"],
    ["atomic", "a", "Updated by atomics"],
    ["twice", "×", "Several threads wrote it, with no barrier between"],
    ["unwritten", "–", "Nobody wrote it, though others were written"],
    ["untouched", "", "Not used"],
    ["unknown", "", "Touched by a thread that is left out"],
  ].flatMap(([looks, sign, text]) => [el("span", `swatch ${looks}`, sign), el("span", "", text)]));
}
