// Boxes on rows, with time running to the right and a cursor on one cycle. Blocks and warps are
// both shown with it. This is how it is moved and zoomed; time_canvas.js paints it.
/* exported timeChart */

/**
 * @typedef {{name: string, layOut: (room: number, textHeight: number) => Layout, end: number,
 *   visible: number, cursor: number, lastCycle?: number, chosenBand?: () => number,
 *   moved: (cycle: number, band?: number) => void}} Chart `visible` and `cursor` hold until the
 *   reader changes them. The cursor stops at `lastCycle`, or else at `end`.
 */

const kFewestCycles = 20;
/** A press that moves fewer pixels is a click. */
const kShortestDrag = 8;

/**
 * Lets a pointer describe a box, place the cursor, and zoom.
 * @param {HTMLCanvasElement} canvas
 * @param {Sight} sight
 * @param {{cycleAt: (event: MouseEvent) => number, point: (event: MouseEvent) => void,
 *   click: (event: MouseEvent) => void, draw: () => void,
 *   look: (from: number, visible: number) => void,
 *   zoom: (factor: number, centre: number) => void}} actions
 */
function followPointer(canvas, sight, {cycleAt, point, click, draw, look, zoom}) {
  /** @type {{x: number, cycle: number} | undefined} */
  let pressed;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pressed = {x: event.clientX, cycle: cycleAt(event)};
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    point(event);
    if (!pressed) return;
    const far = Math.abs(event.clientX - pressed.x) >= kShortestDrag;
    sight.dragged = far ? [pressed.cycle, cycleAt(event)].sort((a, b) => a - b) : undefined;
    draw();
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!pressed) return;
    const {dragged} = sight;
    pressed = sight.dragged = undefined;
    if (dragged) look(dragged[0], dragged[1] - dragged[0]);
    else click(event);
  });
  canvas.addEventListener("pointercancel", () => {
    pressed = sight.dragged = undefined;
    draw();
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    // Asked before `deltaMode`, every browser gives these in pixels.
    const [across, down] = event.shiftKey ? [event.deltaX + event.deltaY, 0] :
      [event.deltaX, event.deltaY];
    if (Math.abs(down) > Math.abs(across)) zoom(2 ** (-down / 200), cycleAt(event));
    else look(sight.from + sight.visible * across / canvas.clientWidth, sight.visible);
  }, {passive: false});
}

/**
 * @param {Page} page
 * @param {Chart} chart
 * @returns {{node: HTMLElement, keys: Record<string, () => void>, draw: () => void}}
 */
function timeChart(page, chart) {
  const {end, lastCycle = end} = chart;
  const canvas = el("canvas");
  canvas.role = "img";
  canvas.ariaLabel = chart.name;
  const slider = Object.assign(el("input"), {type: "range", max: `${lastCycle}`});
  slider.ariaLabel = "Cycle";
  const pointed = el("p", "pointed quiet");
  const [atKey, fromKey, spanKey] = ["at", "from", "span"].map((word) => `${page.view}-${word}`);
  /** @type {Sight} */
  const sight = {from: 0, visible: end, cursor: 0};
  /** @type {ReturnType<typeof paintChart>} */
  let painted;

  function draw() {
    painted = paintChart(canvas, chart.layOut, {...sight, chosenBand: chart.chosenBand?.()});
    pointed.dataset.otherwise = painted?.striped ? "Stripes show shares of time. Zoom in." : "";
  }

  /** @type {(from: number, visible: number) => void} */
  function setRange(from, visible) {
    sight.visible = clamp(visible, Math.min(kFewestCycles, end), end);
    sight.from = clamp(from, 0, end - sight.visible);
  }

  /** @type {(cycle: number, band?: number) => void} */
  function setCursor(cycle, band) {
    sight.cursor = clamp(Math.floor(cycle), 0, lastCycle);
    slider.value = `${sight.cursor}`;
    chart.moved(sight.cursor, band);
  }

  /** Where the view must start for the cursor to be in it. */
  function startForCursor() {
    const {from, visible, cursor} = sight;
    return cursor < from || cursor > from + visible ? cursor - visible / 2 : from;
  }

  /** @type {(from: number, visible: number) => void} */
  function look(from, visible) {
    setRange(from, visible);
    page.remember({[atKey]: sight.cursor, [fromKey]: sight.from, [spanKey]: sight.visible});
    draw();
  }

  /** @type {(cycle: number, band?: number) => void} */
  function moveTo(cycle, band) {
    setCursor(cycle, band);
    look(startForCursor(), sight.visible);
  }

  /** @type {(factor: number, centre?: number) => void} */
  function zoom(factor, centre = clamp(sight.cursor, sight.from, sight.from + sight.visible)) {
    const visible = clamp(sight.visible / factor, Math.min(kFewestCycles, end), end);
    look(centre - (centre - sight.from) * visible / sight.visible, visible);
  }

  /**
   * To the next start or end of a box that is far enough away to see.
   * @param {number} direction
   */
  function step(direction) {
    const distances = (painted?.boxes ?? []).flatMap((box) => [box.start, box.end])
      .map((cycle) => (cycle - sight.cursor) * direction)
      .filter((far) => far > sight.visible / 400);
    moveTo(sight.cursor + direction * distances.reduce((a, b) => Math.min(a, b), end));
  }

  /** @param {MouseEvent} event */
  function cycleAt(event) {
    const {left, width} = painted?.plot ?? {left: 0, width: 1};
    return sight.from + clamp((event.offsetX - left) / width, 0, 1) * sight.visible;
  }

  /** @type {(event: MouseEvent) => (row: Band | Box) => boolean} */
  const isUnder = (event) => (row) => {
    const y = event.offsetY - (painted?.plot.top ?? 0);
    return y >= row.top && y < row.top + row.height + 1;
  };

  /** @param {MouseEvent} event */
  function point(event) {
    const cycle = cycleAt(event);
    const box = painted?.boxes.filter(isUnder(event))
      .find((each) => cycle >= each.start && cycle < each.end);
    pointed.textContent = box?.describe?.() ?? "";
  }

  /** @param {MouseEvent} event */
  function click(event) {
    if (!painted) return;
    point(event);
    const band = painted.bands.findIndex(isUnder(event));
    moveTo(event.offsetX < painted.plot.left ? sight.cursor : cycleAt(event),
      band < 0 ? undefined : band);
  }

  followPointer(canvas, sight, {cycleAt, point, click, draw, look, zoom});
  slider.addEventListener("input", () => moveTo(slider.valueAsNumber));
  setCursor(page.details[atKey] ?? chart.cursor);
  setRange(0, page.details[spanKey] ?? chart.visible);
  setRange(page.details[fromKey] ?? startForCursor(), sight.visible);

  const node = el("div", "chart",
    el("div", "controls", symbolButton("◀", "Earlier", () => step(-1)),
      symbolButton("▶", "Later", () => step(1)), slider,
      symbolButton("+", "Zoom in", () => zoom(2)), symbolButton("−", "Zoom out", () => zoom(0.5))),
    pointed, el("div", "plot", canvas));
  const keys = {
    "ArrowLeft": () => step(-1), "ArrowRight": () => step(1),
    "Home": () => moveTo(0), "End": () => moveTo(end),
    "+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5),
  };
  return {node, keys, draw};
}
