// Questions about who touched what, answered from an array's pictures and patterns. The data is
// that of include/warpbox/touches.h, as page_touches.cpp writes it.
/* exported kWritten, pictureOf, runAt, nextElement, eachTouch, isOutput, expectsWrites,
   elementName, placeText, threadName, threadsOfBlock, declaredWidth, guessWidth */

/**
 * @typedef {Place & {kind: string, bytes: number}} TouchSite
 * @typedef {{blocks: number[][], runs: number[][]}} Picture
 * @typedef {{name: string, shared: boolean, elements: number, element_bytes: number,
 *   guessed: boolean, scalar: boolean, first_index: number, inner_dimensions: number[],
 *   pitch: number, counted: boolean, counts: number[], read: number,
 *   first_unwritten: number[] | null, double_writes: number[][], sites: TouchSite[],
 *   pictures: Picture[], patterns: number[][], complete_threads: number}} TouchedArray
 * @typedef {{arrays: TouchedArray[], arrays_left_out: number, finished: boolean}} Touches
 * @typedef {[number, number]} Interval From the first number up to, and without, the second.
 * @typedef {{start: number, end: number, written: number, read: boolean, apart?: boolean}}
 *   ElementRun One that stands `apart` lies past the picture's end, and may be read or not.
 */

const kWritten = {unused: 0, never: 1, inPart: 2, once: 3, inTurn: 4, atomically: 5, fenced: 6,
  twice: 7};

/**
 * @param {TouchedArray} array
 * @param {number} block Matters only in shared memory.
 * @returns {ElementRun[]} They may stop before the array does.
 */
function pictureOf(array, block) {
  const picture = array.pictures.find(({blocks}) =>
    !array.shared || blocks.some(([first, count]) => block >= first && block < first + count));
  let end = 0;
  const runs = (picture?.runs ?? []).map(([count, code]) =>
    ({start: end, end: end += count, written: code >> 1, read: (code & 1) === 1}));
  /** @type {(places: number[][], written: number) => ElementRun[]} */
  const beyond = (places, written) => places
    .filter(([inBlock, element]) => element >= end && (!array.shared || inBlock === block))
    .map(([, start]) => ({start, end: start + 1, written, read: true, apart: true}));
  return [...runs, ...beyond(array.double_writes, kWritten.twice),
    ...beyond(array.first_unwritten ? [array.first_unwritten] : [], kWritten.never),
  ].sort((a, b) => a.start - b.start);
}

/**
 * @param {ElementRun[]} picture
 * @param {number} element
 * @returns {ElementRun | undefined}
 */
function runAt(picture, element) {
  let low = 0;
  for (let high = picture.length; low < high;) {
    const middle = (low + high) >> 1;
    if (picture[middle].end <= element) low = middle + 1;
    else high = middle;
  }
  return picture[low]?.start <= element ? picture[low] : undefined;
}

/**
 * The start of the next run that was written so; after the last one, undefined.
 * @param {ElementRun[]} picture
 * @param {number} written
 * @param {number} after
 */
function nextElement(picture, written, after) {
  return picture.find((run) => run.written === written && run.start > after)?.start;
}

/** @type {(array: TouchedArray) => boolean} */
const isOutput = (array) => array.counts.some((count, kind) => kind > kWritten.never && count > 0);

/**
 * Whether an unwritten element is worth a look. In an input or among counters, it is not.
 * @param {TouchedArray} array
 */
function expectsWrites({shared, counts}) {
  return shared ||
    counts.some((n, kind) => kind > kWritten.never && kind !== kWritten.atomically && n > 0);
}

/**
 * The repeats i of a step for which `at + i * by + slack` can lie in `wanted`.
 * @param {number} at
 * @param {number} by
 * @param {Interval} slack The least and the most that the other steps add.
 * @param {Interval} wanted
 * @returns {Interval}
 */
function repeatsWithin(at, by, slack, wanted) {
  const least = wanted[0] - at - slack[1], most = wanted[1] - 1 - at - slack[0];
  if (by === 0) return least <= 0 && most >= 0 ? [0, Infinity] : [0, 0];
  const [from, to] = by > 0 ? [least, most] : [most, least];
  return [Math.ceil(from / by), Math.floor(to / by) + 1];
}

/**
 * Visits the accesses that these threads made to these elements. It unfolds only the parts of a
 * pattern that can reach them, so a few elements of a million cost little.
 * @param {TouchedArray} array
 * @param {Interval} threads
 * @param {Interval} elements
 * @param {(element: number, thread: number, site: number) => void} visit
 * @param {boolean} twoWillDo Of the many threads that may make the very same access.
 */
function eachTouch(array, threads, elements, visit, twoWillDo = false) {
  const size = array.element_bytes;
  for (const [site, firstThread, firstOffset, ...numbers] of array.patterns) {
    if (firstThread >= threads[1]) break;
    const {bytes} = array.sites[site];
    /** @type {Interval} */
    const offsets = [elements[0] * size - bytes + 1, elements[1] * size];
    /** @type {{count: number, byThreads: number, byBytes: number, threadSlack: Interval,
     *   byteSlack: Interval}[]} */
    const steps = [];
    for (let i = 0, mostThreads = 0, least = 0, most = 0; i < numbers.length; i += 3) {
      const [count, byThreads, byBytes] = numbers.slice(i, i + 3);
      steps.push({count, byThreads, byBytes, threadSlack: [0, mostThreads],
        byteSlack: [least, most]});
      mostThreads += (count - 1) * byThreads;
      least += (count - 1) * Math.min(byBytes, 0);
      most += (count - 1) * Math.max(byBytes, 0);
    }

    /** @type {(depth: number, thread: number, offset: number) => void} */
    const unfold = (depth, thread, offset) => {
      if (depth < 0) {
        if (thread < threads[0] || thread >= threads[1]) return;
        const from = Math.max(Math.floor(offset / size), elements[0]);
        const to = Math.min(Math.ceil((offset + bytes) / size), elements[1]);
        for (let element = from; element < to; ++element) visit(element, thread, site);
        return;
      }
      const {count, byThreads, byBytes, threadSlack, byteSlack} = steps[depth];
      const a = repeatsWithin(thread, byThreads, threadSlack, threads);
      const b = repeatsWithin(offset, byBytes, byteSlack, offsets);
      for (let i = Math.max(0, a[0], b[0]); i < Math.min(count, a[1], b[1]); ++i) {
        unfold(depth - 1, thread + i * byThreads, offset + i * byBytes);
        if (twoWillDo && byBytes === 0 && i > 0 && thread + i * byThreads > threads[0]) break;
      }
    };
    unfold(steps.length - 1, firstThread, firstOffset);
  }
}

/**
 * Such as "sum[3]" or "tile[3][5]".
 * @param {TouchedArray} array
 * @param {number} element
 */
function elementName(array, element) {
  if (array.scalar) return array.name;
  let rest = element + array.first_index, subscripts = "";
  for (const size of [...array.inner_dimensions].reverse()) {
    subscripts = `[${rest % size}]${subscripts}`;
    rest = Math.floor(rest / size);
  }
  return `${array.name}[${rest}]${subscripts}`;
}

/**
 * A block's place in the grid or a thread's in its block, in as many dimensions as there are.
 * @param {number} index
 * @param {number[]} shape
 */
function placeText(index, [x, y, z]) {
  if (y === 1 && z === 1) return `${index}`;
  const place = [index % x, Math.floor(index / x) % y, Math.floor(index / x / y)];
  return `(${place.slice(0, z === 1 ? 2 : 3).join(",")})`;
}

/**
 * @param {Stats} stats
 * @param {number} thread
 */
function threadName({grid, block}, thread) {
  const size = volume(block);
  return `thread ${placeText(thread % size, block)} of block ${
    placeText(Math.floor(thread / size), grid)}`;
}

/** @type {(stats: Stats, block: number) => Interval} */
const threadsOfBlock = (stats, block) =>
  [block * volume(stats.block), (block + 1) * volume(stats.block)];

/**
 * How far apart the elements of neighbouring threads lie, and those of one thread's loop.
 * @param {TouchedArray} array
 * @param {Stats} stats
 */
function distancesIn(array, {grid, block}) {
  const below = block[1] > 1 ? block[0] : grid[0] * volume(block);
  /** @type {(thread: number) => number[][]} By site, in order. */
  const elementsOf = (thread) => {
    /** @type {number[][]} */
    const all = array.sites.map(() => []);
    eachTouch(array, [thread, thread + 1], [0, array.elements],
      (element, _, site) => all[site].push(element));
    return all.map((each) => each.sort((a, b) => a - b));
  };
  // A stencil leaves the threads on the edge idle.
  return [0, below + 1].flatMap((thread) => {
    const [own, lower, right] = [thread, thread + below, thread + 1].map(elementsOf);
    return own.flatMap(([first, second], site) =>
      [lower[site][0] - first, right[site][0] - first, second - first].map(Math.abs));
  }).filter((distance) => distance > 1 && distance < array.elements);
}

/** @type {(array: TouchedArray) => number} */
const declaredWidth = (array) => array.pitch || (array.inner_dimensions.at(-1) ?? 0);

/**
 * @param {TouchedArray} array
 * @param {Stats} stats
 * @returns {number} The length of a row; 0 if the array seems to be one row.
 */
function guessWidth(array, stats) {
  const declared = declaredWidth(array);
  if (declared) return declared;
  const {grid, block} = stats;
  if (grid[1] * block[1] === 1) return 0;
  /** @type {(width: number) => boolean} */
  const fits = (width) => width > 1 && width < array.elements && array.elements % width === 0;
  const distances = distancesIn(array, stats);
  const across = array.shared ? block[0] : grid[0] * block[0];
  const covered = Array.from({length: block[0]}, (_, spare) => across - spare);
  return [...distances, ...covered].find(fits) ?? distances[0] ?? 0;
}
