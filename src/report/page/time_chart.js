// Boxes on rows, with time running to the right and a cursor on one cycle. Blocks and warps are
// both drawn with it. It is a canvas, because there can be tens of thousands of boxes.
/* exported timeChart */

/**
 * @typedef {{top: number, height: number, label: string, unknownFrom?: number}} Band
 *   A labelled row. From `unknownFrom` on, it was not recorded.
 * @typedef {{top: number, height: number, start: number, end: number, colour: string,
 *   label?: string, describe?: () => string}} Box Later boxes are drawn over earlier ones.
 * @typedef {{name: string, bands: Band[], boxes: Box[], end: number, visible: number,
 *   cursor: number, labelWidth: number, chosenBand?: () => number,
 *   moved: (cycle: number, band?: number) => void}} Chart `visible` is the cycles in view at first.
 * @typedef {{context: CanvasRenderingContext2D, chart: Chart, from: number, width: number,
 *   height: number, x: (cycle: number) => number, colour: (name: string) => string}} Frame
 */

const kAxisHeight = 26;

/** @param {Frame} frame */
function drawAxis({context, chart, from, height, width, x, colour}) {
  const rough = chart.visible * 110 / (width - chart.labelWidth);
  const power = 10 ** Math.max(0, Math.floor(Math.log10(rough)));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  context.textAlign = "left";
  for (let cycle = Math.ceil(from / step) * step; x(cycle) < width; cycle += step) {
    context.fillStyle = colour("rule");
    context.fillRect(Math.round(x(cycle)), 4, 1, height);
    context.fillStyle = colour("quiet");
    const label = commas(cycle);
    if (x(cycle) + context.measureText(label).width + 5 < width) {
      context.fillText(label, x(cycle) + 5, 12);
    }
  }
  context.fillText("cycle", 4, 12);
}

/** @param {Frame} frame */
function drawBands({context, chart, width, x, colour}) {
  let free = -Infinity;
  context.textAlign = "left";
  chart.bands.forEach((band, i) => {
    const top = kAxisHeight + band.top;
    const chosen = i === chart.chosenBand?.();
    context.fillStyle = colour(chosen ? "chosen" : "band");
    context.fillRect(0, top, width, band.height);
    context.fillStyle = colour(chosen ? "text" : "quiet");
    if (top >= free) {  // Where rows are thinner than text, some go without a label.
      context.fillText(band.label, 4, top + band.height / 2);
      free = top + 14;
    }
    if (band.unknownFrom === undefined) return;
    context.fillStyle = colour("hatch");
    for (let left = Math.max(x(band.unknownFrom), chart.labelWidth); left < width; left += 8) {
      context.fillRect(left, top, 2, band.height);
    }
  });
}

/** @param {Frame} frame */
function drawBoxes({context, chart, from, width, x, colour}) {
  context.textAlign = "center";
  for (const box of chart.boxes) {
    if (box.end < from || box.start > from + chart.visible) continue;
    const left = Math.max(x(box.start), chart.labelWidth);
    const length = Math.min(x(box.end), width) - left;
    const top = kAxisHeight + box.top;
    context.fillStyle = colour(box.colour);
    const gap = box.label && length > 4 ? 1 : 0;
    context.fillRect(left, top, Math.max(length - gap, 1), box.height);
    if (box.label && box.height >= 13 && length > context.measureText(box.label).width + 6) {
      context.fillStyle = colour("on-block");
      context.fillText(box.label, left + length / 2, top + box.height / 2 + 1);
    }
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Chart} chart
 * @param {number} from The first cycle in view.
 */
function paintChart(canvas, chart, from) {
  const width = canvas.clientWidth;
  const height = kAxisHeight + Math.max(...chart.bands.map((band) => band.top + band.height));
  canvas.style.height = `${height}px`;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (!context || width <= chart.labelWidth) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "14px system-ui, sans-serif";
  context.textBaseline = "middle";

  const style = getComputedStyle(canvas);
  /** @type {Record<string, string>} */
  const colours = {};
  /** @type {Frame} */
  const frame = {
    context, chart, from, width, height,
    x: (cycle) => chart.labelWidth + (cycle - from) / chart.visible * (width - chart.labelWidth),
    colour: (name) => colours[name] ??= style.getPropertyValue(`--${name}`),
  };
  drawBands(frame);
  drawAxis(frame);
  drawBoxes(frame);
  context.fillStyle = frame.colour("text");
  context.fillRect(frame.x(chart.cursor + 0.5) - 1, kAxisHeight - 6, 2, height);
}

/**
 * @param {Chart} chart
 * @returns {{node: HTMLElement, keys: Record<string, () => void>, draw: () => void}}
 */
function timeChart(chart) {
  const canvas = el("canvas");
  canvas.role = "img";
  canvas.ariaLabel = chart.name;
  const slider = Object.assign(el("input"), {type: "range", max: `${chart.end}`});
  slider.ariaLabel = "Cycle";
  const pointed = el("p", "pointed quiet");
  const events = [...new Set(chart.boxes.flatMap((box) => [box.start, box.end]))];
  events.sort((a, b) => a - b);
  let from = 0;
  const draw = () => paintChart(canvas, chart, from);

  /**
   * @param {number} cycle
   * @param {number} [band]
   */
  function moveTo(cycle, band) {
    chart.cursor = clamp(Math.floor(cycle), 0, chart.end);
    slider.value = `${chart.cursor}`;
    if (chart.cursor < from || chart.cursor > from + chart.visible) {
      from = chart.cursor - chart.visible / 2;
    }
    from = clamp(from, 0, chart.end - chart.visible);
    chart.moved(chart.cursor, band);
    draw();
  }

  /** @param {number} factor */
  function zoom(factor) {
    const visible = clamp(chart.visible / factor, Math.min(20, chart.end), chart.end);
    from = chart.cursor - (chart.cursor - from) * visible / chart.visible;
    chart.visible = visible;
    moveTo(chart.cursor);
  }

  /**
   * To the next start or end of a box that is far enough away to see.
   * @param {number} direction
   */
  function step(direction) {
    const far = events.filter((cycle) => (cycle - chart.cursor) * direction > chart.visible / 400);
    moveTo(far.at(direction > 0 ? 0 : -1) ?? direction * chart.end);
  }

  /** @param {PointerEvent} event */
  function point(event) {
    const across = (event.offsetX - chart.labelWidth) / (canvas.clientWidth - chart.labelWidth);
    const cycle = across < 0 ? chart.cursor : from + across * chart.visible;
    const y = event.offsetY - kAxisHeight;
    /** @type {(row: Band | Box) => boolean} */
    const under = (row) => y >= row.top && y < row.top + row.height + 1;
    const box = chart.boxes.find((each) => under(each) && cycle >= each.start && cycle < each.end);
    pointed.textContent = box?.describe?.() ?? "";
    const band = chart.bands.findIndex(under);
    if (event.buttons === 1) moveTo(cycle, band < 0 ? undefined : band);
  }

  canvas.addEventListener("pointerdown", point);
  canvas.addEventListener("pointermove", point);
  slider.addEventListener("input", () => moveTo(slider.valueAsNumber));
  moveTo(chart.cursor);
  const node = el("div", "chart",
    el("div", "controls", button("◀", () => step(-1)), button("▶", () => step(1)), slider,
      button("Zoom in", () => zoom(2)), button("Zoom out", () => zoom(0.5))),
    pointed, canvas);
  const keys = {
    "ArrowLeft": () => step(-1), "ArrowRight": () => step(1),
    "Home": () => moveTo(0), "End": () => moveTo(chart.end),
    "+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5),
  };
  return {node, keys, draw};
}
