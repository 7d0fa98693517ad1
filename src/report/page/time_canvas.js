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
 * Moves an edge to a whole column, so that each column shows one moment, in its state's own colour.
 * The moments are spaced unevenly, or a loop could beat against them and paint false waves.
 * @param {number} x
 * @param {number} width That of a column.
 */
function columnEdge(x, width) {
  if (width === 1) return Math.round(x);
  const column = Math.floor(x / width);
  const moment = Math.abs(10_000 * Math.sin(column + 1)) % 1;
  return width * (x / width - column > moment ? column + 1 : column);
}

/** @param {Frame} frame */
function drawBoxes({context, plot, boxes, from, visible, width, textHeight, x, colour}) {
  const inView = boxes.filter((box) => box.end > from && box.start < from + visible);
  /** @type {Record<number, number>} */
  const inRow = {};
  for (const box of inView) inRow[box.top] = (inRow[box.top] ?? 0) + 1;
  context.textAlign = "center";
  for (const box of inView) {
    const column = inRow[box.top] > plot.width / kThinnestBox ? kThinnestBox : 1;
    const [left, right] = [box.start, box.end].map((cycle) =>
      clamp(columnEdge(x(cycle), column), plot.left, width));
    const length = right - left;
    const top = Math.round(plot.top + box.top);
    const height = Math.round(plot.top + box.top + box.height) - top;
    context.fillStyle = colour(box.colour);
    context.fillRect(left, top, box.label && length > 4 ? length - 1 : length, height);
    if (box.label && height >= textHeight && length > context.measureText(box.label).width + 6) {
      context.fillStyle = colour("on-block");
      context.fillText(box.label, left + length / 2, top + height / 2 + 1);
    }
  }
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
 * @returns {(Layout & {plot: Plot}) | undefined} What was painted.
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
  drawBoxes(frame);
  drawMarks(frame);
  return {...layout, plot};
}
