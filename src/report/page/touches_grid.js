// An array as rows of cells. Only the cells in sight are worked out and drawn, on a canvas that
// stays put while an empty box of the array's size scrolls behind it.
/* exported touchGrid */

/**
 * @typedef {{array: TouchedArray, stats: Stats, picture: ElementRun[], block: number,
 *   width: number, zoom: number | undefined, readers: boolean, tallest: number,
 *   lit: Interval | undefined, chosen: number | undefined}} GridLooks `width` is 0 for one row that
 *   wraps, and `zoom` an index into kCellSizes. Only the threads of `lit` have their cells bright.
 * @typedef {{zoom: number, cell: number, columns: number, rows: number, gutter: number,
 *   ruler: number, text: number, top: number, left: number, across: number, down: number}}
 *   GridLayout `text` is the size of the font. The last four say which cells are in sight.
 */

/** In pixels, where text has 16. */
const kCellSizes = [1, 2, 3, 5, 7, 10, 14, 20, 26, 34, 44];
/** Browsers refuse far larger boxes, so the scrolling of a longer array is scaled. */
const kLongestScroll = 5_000_000;
/** Neighbouring blocks differ, and none has the colour of a warning. */
const kBlockHues = [212, 150, 188, 95];

/**
 * The largest cells that show the whole array, unless those would be too small to point at.
 * @param {GridLooks} looks
 * @param {number} room In pixels across.
 * @param {number} text
 * @returns {GridLayout}
 */
function layOutGrid({array, width, zoom: wanted, tallest}, room, text) {
  const digits = `${width ? Math.ceil(array.elements / width) : array.elements}`.length;
  const gutter = Math.ceil(10 + 0.65 * text * (digits + (array.first_index < 0 ? 1 : 0)));
  const ruler = Math.ceil(1.3 * text);
  const layouts = kCellSizes.map((size, zoom) => {
    const cell = Math.floor(size * Math.max(text / 16, 1));
    const fit = Math.max(1, Math.floor((room - gutter) / cell));
    const columns = width || (array.elements <= fit ? array.elements : 1 << Math.log2(fit));
    const rows = Math.ceil(array.elements / columns);
    // A little more height is better than scrolling for a few rows.
    const down = rows * cell <= 1.3 * tallest ? rows : Math.floor(tallest / cell);
    return {zoom, cell, columns, rows, gutter, ruler, text, top: 0, left: 0,
      across: Math.min(columns, fit), down};
  });
  const whole = layouts.filter(({cell, columns, rows, across, down}) =>
    cell >= 5 && across === columns && down === rows).at(-1);
  return wanted === undefined ? whole ?? layouts[5] : layouts[Math.min(wanted, layouts.length - 1)];
}

/**
 * For each cell in sight: its lowest thread, whether it has others, and whether it is lit.
 * @param {GridLooks} looks
 * @param {GridLayout} layout
 */
function ownersInSight({array, stats, block, readers, lit}, {columns, top, left, across, down}) {
  const owner = new Float64Array(across * down).fill(Infinity);
  const several = new Uint8Array(owner.length), bright = new Uint8Array(owner.length);
  /** @type {Interval} */
  const elements = [top * columns + left, (top + down - 1) * columns + left + across];
  /** @type {(element: number) => number} */
  const cellOf = (element) => {
    const column = element % columns - left;
    const row = Math.floor(element / columns) - top;
    return column >= 0 && column < across ? row * across + column : -1;
  };
  const shown = array.sites.map((site) => (site.kind === "read") === readers);
  eachTouch(array, array.shared ? threadsOfBlock(stats, block) : [0, Infinity], elements,
    (element, thread, site) => {
      const cell = shown[site] ? cellOf(element) : -1;
      if (cell < 0) return;
      if (owner[cell] !== Infinity && owner[cell] !== thread) several[cell] = 1;
      owner[cell] = Math.min(owner[cell], thread);
    }, true);
  if (lit) eachTouch(array, lit, elements, (element) => bright[cellOf(element)] = 1, true);
  return {owner, several, bright};
}

/**
 * A hue for the block, or in shared memory for the warp, and a shade for the thread within it.
 * @param {GridLooks} looks
 * @param {number} thread
 */
function threadColour({array, stats}, thread) {
  const size = volume(stats.block), block = Math.floor(thread / size), own = thread % size;
  const [across] = stats.grid;
  const group = array.shared ? own >> 5 : block % across + 2 * Math.floor(block / across);
  const shade = array.shared ? own % 32 / 32 : own / size;
  return `hsl(${kBlockHues[group % kBlockHues.length]} 58% ${Math.round(82 - 24 * shade)}%)`;
}

/**
 * @param {GridLooks} looks
 * @param {ElementRun | undefined} run
 * @param {boolean} gapsMatter
 * @returns {[string, string] | undefined} A colour's name and a sign, in place of a thread's.
 */
function markOf({readers}, run, gapsMatter) {
  if (!run) return ["card", "?"];
  if (run.written === kWritten.twice) return ["twice", "×"];
  if (run.written === kWritten.never && gapsMatter) return ["unwritten", "–"];
  if (readers) return run.read ? undefined : ["untouched", ""];
  if (run.written === kWritten.atomically) return ["atomic", "a"];
  if (run.written <= kWritten.never) return ["untouched", ""];
  return undefined;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {GridLooks} looks
 * @param {GridLayout} layout
 * @param {(name: string) => string} colour
 */
function paintCells(context, looks, layout, colour) {
  const {array, stats, picture, lit, readers} = looks;
  const {cell, columns, gutter, ruler, top, left, across} = layout;
  const {owner, several, bright} = ownersInSight(looks, layout);
  const gapsMatter = expectsWrites(array), side = cell >= 5 ? cell - 1 : cell;
  const isOneThread = lit && lit[1] - lit[0] === 1;
  context.strokeStyle = colour("accent");
  context.lineWidth = 3;
  context.textAlign = "center";
  context.font = `${Math.min(layout.text, cell * 0.55)}px system-ui, sans-serif`;
  for (let i = 0; i < owner.length; ++i) {
    const row = Math.floor(i / across), column = i % across;
    const element = (top + row) * columns + left + column;
    if (element >= array.elements) break;
    const x = gutter + column * cell, y = ruler + row * cell;
    const run = runAt(picture, element), known = owner[i] !== Infinity;
    const mark = !run && known ? undefined : markOf(looks, run, gapsMatter);
    context.globalAlpha = lit && !bright[i] ? 0.25 : 1;
    if (mark || !known) context.fillStyle = colour(mark?.[0] ?? "asleep");
    else context.fillStyle = threadColour(looks, owner[i]);
    const isPart = !readers && run?.written === kWritten.inPart;
    context.fillRect(x, y, side, isPart ? Math.ceil(side * 0.7) : side);
    context.fillStyle = colour(mark?.[0] === "twice" ? "on-twice" : "on-cell");
    if (!mark && several[i] && cell >= 7) {
      context.fillRect(x + side - cell / 5, y, cell / 5, cell / 5);
    }
    if (!run && !known) context.fillStyle = colour("quiet");
    const label = mark?.[1] ?? (known && cell >= 20 ? `${owner[i] % volume(stats.block)}` : "");
    if (label && cell >= 14) context.fillText(label, x + side / 2, y + side / 2 + 1, side - 2);
    if (bright[i] && isOneThread) context.strokeRect(x, y, side, side);
  }
  context.globalAlpha = 1;
}

/**
 * The numbers of the rows and columns, and the frame around the chosen element.
 * @param {CanvasRenderingContext2D} context
 * @param {GridLooks} looks
 * @param {GridLayout} layout
 * @param {(name: string) => string} colour
 */
function paintRulers(context, {array, width, chosen}, layout, colour) {
  const {cell, columns, gutter, ruler, top, left, across, down} = layout;
  /** @type {(pixels: number) => number} */
  const every = (pixels) => 2 ** Math.max(0, Math.ceil(Math.log2(pixels / cell)));
  context.font = `${layout.text}px system-ui, sans-serif`;
  context.fillStyle = colour("quiet");
  context.textAlign = "right";
  const rowStep = every(1.1 * layout.text);
  for (let row = Math.ceil(top / rowStep) * rowStep; row < top + down; row += rowStep) {
    const label = width ? row : row * columns + array.first_index;
    context.fillText(`${label}`, gutter - 6, ruler + (row - top + 0.5) * cell + 1);
  }
  context.textAlign = "center";
  const step = every(8 + 0.65 * layout.text * `${columns - 1}`.length);
  for (let column = Math.ceil(left / step) * step; column < left + across; column += step) {
    context.fillText(`${column}`, gutter + (column - left + 0.5) * cell, ruler / 2);
  }
  if (chosen === undefined) return;
  const row = Math.floor(chosen / columns) - top, column = chosen % columns - left;
  if (row < 0 || row >= down || column < 0 || column >= across) return;
  context.strokeStyle = colour("text");
  context.lineWidth = 3;
  context.strokeRect(gutter + column * cell - 1, ruler + row * cell - 1, cell + 1, cell + 1);
}

/**
 * The whole array in a strip, in which even one odd element of millions shows. A bar below it
 * marks the rows in sight.
 * @param {CanvasRenderingContext2D} context
 * @param {GridLooks} looks
 * @param {GridLayout} layout
 * @param {(name: string) => string} colour
 */
function paintStrip(context, {array, picture}, {columns, top, down}, colour) {
  const {clientWidth, clientHeight} = context.canvas, scale = clientWidth / array.elements;
  const gapsMatter = expectsWrites(array);
  /** @type {(start: number, end: number) => [number, number, number, number]} */
  const box = (start, end) => [Math.min(start * scale, clientWidth - 3), 0,
    Math.max((end - start) * scale, 3), clientHeight - 6];
  /** @type {(run: ElementRun) => string} */
  const nameOf = ({written, read}) => {
    if (written === kWritten.twice) return "twice";
    if (written === kWritten.never && gapsMatter) return "unwritten";
    return written > kWritten.never || read ? "switched" : "untouched";
  };
  for (const name of ["untouched", "switched", "unwritten", "twice"]) {
    context.fillStyle = colour(name);
    for (const run of picture) {
      if (nameOf(run) === name) context.fillRect(...box(run.start, run.end));
    }
  }
  const [x, , length] = box(top * columns, Math.min((top + down) * columns, array.elements));
  context.fillStyle = colour("text");
  context.fillRect(x - 3, clientHeight - 5, length + 6, 4);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function freshContext(canvas, width, height) {
  Object.assign(canvas.style, {width: `${width}px`, height: `${height}px`});
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = "middle";
  context.font = `${getComputedStyle(canvas).fontSize} system-ui, sans-serif`;
  return context;
}

/**
 * @param {string} name
 * @param {() => GridLooks} looksNow
 * @param {{point: (element?: number) => void, choose: (element: number) => void}} on
 */
function touchGrid(name, looksNow, on) {
  const canvas = el("canvas"), strip = el("canvas", "strip"), extent = el("div", "", canvas);
  const scroller = Object.assign(el("div", "cells", extent), {tabIndex: 0});
  scroller.role = "application";
  scroller.ariaLabel = `The elements of ${name}`;
  let layout = layOutGrid(looksNow(), 0, 16);
  const hiddenRows = () => layout.rows - layout.down;
  const hiddenColumns = () => layout.columns - layout.across;
  /** @type {(cells: number) => number} */
  const scrollPerCell = (cells) => Math.min(layout.cell, kLongestScroll / cells);

  function paint() {
    const looks = looksNow(), style = getComputedStyle(canvas);
    /** @type {Record<string, string>} */
    const colours = {};
    /** @type {(which: string) => string} */
    const colour = (which) => colours[which] ??= style.getPropertyValue(`--${which}`);
    const context = freshContext(canvas, layout.gutter + layout.across * layout.cell + 8,
      layout.ruler + layout.down * layout.cell + 6);
    paintCells(context, looks, layout, colour);
    paintRulers(context, looks, layout, colour);
    strip.hidden = hiddenRows() + hiddenColumns() === 0;
    paintStrip(freshContext(strip, scroller.offsetWidth, 18), looks, layout, colour);
  }

  /** @param {number} [reveal] An element to bring into sight. */
  function draw(reveal) {
    const corner = layout.top * layout.columns + layout.left;
    const room = scroller.offsetWidth - 26;  // Less a scroll bar and a margin.
    layout = layOutGrid(looksNow(), room, parseFloat(getComputedStyle(canvas).fontSize));
    const {columns, across, down, cell} = layout;
    let top = Math.floor(corner / columns), left = corner % columns;
    if (reveal !== undefined) {
      /** @type {(first: number, count: number, wanted: number) => number} */
      const including = (first, count, wanted) => wanted < first - 1 || wanted > first + count ?
        wanted - (count >> 1) : clamp(first, wanted - count + 1, wanted);
      top = including(top, down, Math.floor(reveal / columns));
      left = including(left, across, reveal % columns);
    }
    layout.top = clamp(top, 0, hiddenRows());
    layout.left = clamp(left, 0, hiddenColumns());
    const height = layout.ruler + down * cell + 6;
    scroller.style.height = `${height}px`;
    extent.style.height = `${height + hiddenRows() * scrollPerCell(hiddenRows())}px`;
    extent.style.width = `calc(100% + ${hiddenColumns() * scrollPerCell(hiddenColumns())}px)`;
    scroller.style.height = `${height + scroller.offsetHeight - scroller.clientHeight}px`;
    scroller.scrollTo(layout.left * scrollPerCell(hiddenColumns()),
      layout.top * scrollPerCell(hiddenRows()));
    paint();
  }

  /** @param {MouseEvent} event */
  function elementAt({offsetX, offsetY}) {
    const column = Math.floor((offsetX - layout.gutter) / layout.cell);
    const row = Math.floor((offsetY - layout.ruler) / layout.cell);
    const element = (layout.top + row) * layout.columns + layout.left + column;
    const inside = column >= 0 && column < layout.across && row >= 0 && row < layout.down;
    return inside && element < looksNow().array.elements ? element : undefined;
  }

  scroller.addEventListener("scroll", () => {
    /** @type {(pixels: number, first: number, hidden: number) => number} */
    const scrolled = (pixels, first, hidden) => {
      const step = scrollPerCell(hidden);
      if (Math.abs(pixels - first * step) < 1) return first;  // `draw` has just put it there.
      return clamp(Math.round(pixels / step), 0, hidden);
    };
    layout.top = scrolled(scroller.scrollTop, layout.top, hiddenRows());
    layout.left = scrolled(scroller.scrollLeft, layout.left, hiddenColumns());
    paint();
  });
  canvas.addEventListener("mousemove", (event) => on.point(elementAt(event)));
  canvas.addEventListener("mouseleave", () => on.point(undefined));
  canvas.addEventListener("click", (event) => {
    const element = elementAt(event);
    if (element !== undefined) on.choose(element);
  });
  strip.addEventListener("click", ({offsetX}) => {
    const {elements} = looksNow().array;
    on.choose(clamp(Math.floor(offsetX / strip.clientWidth * elements), 0, elements - 1));
  });
  return {node: el("div", "", strip, scroller), scroller, draw, layout: () => layout};
}
