// Paints a time chart. It is a canvas, because there can be tens of thousands of boxes.
/* exported paintChart */

/**
 * @typedef {{top: number, height: number, label: string, unknownFrom?: number}} Band
 *   A labelled row. From `unknownFrom` on, it was not recorded.
 * @typedef {{top: number, height: number, start: number, end: number, colour: string,
 *   label?: string, describe?: () => string}} Box
 * @typedef {{bands: Band[], boxes: Box[]}} Layout
 * @typedef {{from: number, visible: number, cursor: number, chosenBand?: number,
 *   dragged?: number[]}} Sight The cycles in view, and what is marked among them.
 * @typedef {{left: number, top: number, width: number}} Plot Where the boxes go on the canvas.
 * @typedef {Layout & Sight & {context: CanvasRenderingContext2D, plot: Plot, textHeight: number,
 *   width: number, height: number, x: (cycle: number) => number,
 *   colour: (name: string) => string}} Frame
 */

/** Thinner stripes of two colours look like a third colour. */
const kThinnestBox = 4;

/** @param {Frame} frame */
function drawAxis({context, plot, from, visible, height, width, textHeight, x, colour}) {
  const rough = visible * (context.measureText(commas(from + visible)).width + 30) / plot.width;
  const power = 10 ** Math.max(0, Math.floor(Math.log10(rough)));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  for (let cycle = Math.ceil(from / step) * step; x(cycle) < width; cycle += step) {
    context.fillStyle = colour("rule");
    context.fillRect(Math.round(x(cycle)), 4, 1, height);
    context.fillStyle = colour("quiet");
    const label = commas(cycle);
    if (x(cycle) + context.measureText(label).width + 5 < width) {
      context.fillText(label, x(cycle) + 5, 0.7 * textHeight);
    }
  }
  context.fillText("cycle", 4, 0.7 * textHeight);
}

/** @param {Frame} frame */
function drawBands({context, plot, bands, chosenBand, width, height, textHeight, x, colour}) {
  bands.forEach((band, i) => {
    const top = plot.top + band.top;
    context.fillStyle = colour(i === chosenBand ? "chosen" : "band");
    context.fillRect(0, top, width, band.height);
    if (band.unknownFrom === undefined) return;
    context.fillStyle = colour("hatch");
    for (let left = Math.max(x(band.unknownFrom), plot.left); left < width; left += 8) {
      context.fillRect(left, top, 2, band.height);
    }
  });
  let free = -Infinity;
  bands.forEach((band, i) => {
    const middle = plot.top + band.top + band.height / 2;
    // Where rows are thinner than text, some go without a label.
    if (middle < free || middle + textHeight / 2 > height) return;
    context.fillStyle = colour(i === chosenBand ? "text" : "quiet");
    context.fillText(band.label, 4, middle);
    free = middle + textHeight;
  });
}

/**
 * For a row with more boxes than columns. Each column gets one of the colours that occur in it: the
 * one that is furthest behind its share so far. So a steady mix shows as evenly spaced stripes.
 * @param {Frame} frame
 * @param {Box[]} row
 * @returns {Box[]}
 */
function asStripes({plot, from, visible}, row) {
  const count = Math.ceil(plot.width / kThinnestBox);
  const cycles = visible / count;
  /** @type {Record<string, number>[]} The share of each colour, or of none. */
  const columns = Array.from({length: count}, () => ({"": 1}));
  for (const box of row) {
    const [left, right] = [box.start, box.end].map((at) => clamp((at - from) / cycles, 0, count));
    for (let i = Math.floor(left); i < right; i++) {
      const share = Math.min(right, i + 1) - Math.max(left, i);
      columns[i][box.colour] = (columns[i][box.colour] ?? 0) + share;
      columns[i][""] -= share;
    }
  }
  /** @type {Record<string, number>} */
  const owed = {};
  return columns.flatMap((shares, i) => {
    const present = Object.keys(shares).filter((colour) => shares[colour] > 1e-9);
    for (const colour of present) owed[colour] = (owed[colour] ?? 0) + shares[colour];
    const colour = present.reduce((a, b) => owed[b] > owed[a] ? b : a);
    owed[colour] -= 1;
    const start = from + i * cycles;
    return colour ? [{top: row[0].top, height: row[0].height, start, end: start + cycles, colour}] :
      [];
  });
}

/**
 * Edges go to whole pixels, or neighbours would blend into a colour that the legend lacks.
 * @param {Frame} frame
 * @returns {boolean} Whether any row became stripes.
 */
function drawBoxes(frame) {
  const {context, plot, boxes, from, visible, width, textHeight, x, colour} = frame;
  /** @type {Record<number, Box[]>} */
  const rows = {};
  for (const box of boxes) {
    if (box.end > from && box.start < from + visible) (rows[box.top] ??= []).push(box);
  }
  /** @type {(row: Box[]) => boolean} */
  const isCrowded = (row) => row.length > plot.width / kThinnestBox;
  const drawn = Object.values(rows).flatMap((row) => isCrowded(row) ? asStripes(frame, row) : row);
  context.textAlign = "center";
  for (const box of drawn) {
    const left = Math.max(Math.round(x(box.start)), plot.left);
    const length = Math.min(Math.round(x(box.end)), width) - left;
    const top = Math.round(plot.top + box.top);
    const height = Math.round(plot.top + box.top + box.height) - top;
    context.fillStyle = colour(box.colour);
    context.fillRect(left, top, box.label && length > 4 ? length - 1 : length, height);
    if (box.label && height >= textHeight && length > context.measureText(box.label).width + 6) {
      context.fillStyle = colour("on-block");
      context.fillText(box.label, left + length / 2, top + height / 2 + 1);
    }
  }
  return Object.values(rows).some(isCrowded);
}

/** @param {Frame} frame */
function drawMarks({context, plot, cursor, dragged, width, height, x, colour}) {
  context.fillStyle = colour("text");
  const at = Math.round(x(cursor + 0.5));
  if (at >= plot.left) context.fillRect(Math.min(at, width - 1) - 1, plot.top - 6, 2, height);
  if (!dragged) return;
  context.globalAlpha = 0.25;
  context.fillRect(x(dragged[0]), plot.top, x(dragged[1]) - x(dragged[0]), height);
}

/**
 * @param {HTMLCanvasElement} canvas It fills its parent, unless the rows need more.
 * @param {(room: number, textHeight: number) => Layout} layOut
 * @param {Sight} sight
 * @returns {(Layout & {plot: Plot, striped: boolean}) | undefined} What was painted.
 */
function paintChart(canvas, layOut, sight) {
  const context = canvas.getContext("2d");
  if (!context || !canvas.parentElement) return undefined;
  const style = getComputedStyle(canvas);
  const textHeight = parseFloat(style.fontSize);
  const top = Math.round(1.6 * textHeight);
  const layout = layOut(canvas.parentElement.clientHeight - top, textHeight);
  const height = Math.ceil(top + Math.max(...layout.bands.map((band) => band.top + band.height)));
  canvas.style.height = `${height}px`;
  const width = canvas.clientWidth;
  // A whole number, or the edges of boxes would blend again.
  const scale = Math.ceil(devicePixelRatio);
  canvas.width = width * scale;
  canvas.height = height * scale;
  context.scale(scale, scale);
  context.font = `${style.fontSize} ${style.fontFamily}`;
  context.textBaseline = "middle";

  const labels = ["cycle", ...layout.bands.map((band) => band.label)];
  const left = 12 + Math.ceil(Math.max(...labels.map((text) => context.measureText(text).width)));
  if (width <= left) return undefined;
  const plot = {left, top, width: width - left};
  /** @type {Record<string, string>} */
  const colours = {};
  /** @type {Frame} */
  const frame = {
    ...layout, ...sight, context, plot, textHeight, width, height,
    x: (cycle) => left + (cycle - sight.from) / sight.visible * plot.width,
    colour: (name) => colours[name] ??= style.getPropertyValue(`--${name}`),
  };
  drawBands(frame);
  drawAxis(frame);
  const striped = drawBoxes(frame);
  drawMarks(frame);
  return {...layout, plot, striped};
}
