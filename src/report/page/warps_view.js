// The warps of one SM over time. While one waits for memory its scheduler runs another, so with
// enough warps the top row, which shows whether any is running, has no gaps.
/* exported warpsView */

/** In the order of WarpState. */
const kWarpStates = [
  {name: "running", colour: "running"},
  {name: "waiting for memory", colour: "memory"},
  {name: "at a barrier", colour: "barrier"},
  {name: "switched out", colour: "switched"},
  {name: "asleep", colour: "asleep"},
];

/**
 * The stretches of time in which some warp was running.
 * @param {WarpSpan[]} spans Earliest first.
 */
function busyStretches(spans) {
  /** @type {{start: number, end: number}[]} */
  const stretches = [];
  for (const {start, end} of spans.filter((span) => span.state === 0)) {
    const last = stretches.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else stretches.push({start, end});
  }
  return stretches;
}

/** @param {WarpSpan} span */
function describeWarp(span) {
  return `warp ${span.warp} of block ${commas(span.block)}: ${kWarpStates[span.state].name} for ` +
    counted(span.end - span.start, "cycle") + (span.line > 0 ? `, line ${span.line}` : "");
}

/**
 * One row for each warp slot, grouped by scheduler, under a row for the whole SM.
 * @param {Gpu} gpu
 * @param {WarpSpan[]} spans
 * @param {number} room The height to fill.
 * @param {number} textHeight
 * @returns {Layout}
 */
function layOutWarps(gpu, spans, room, textHeight) {
  /** @type {(slot: number) => number} */
  const scheduler = (slot) => slot % gpu.schedulers_per_sm;
  const slots = [...new Set(spans.map((span) => span.slot))].sort((a, b) => a - b);
  const summary = {top: 0, height: Math.round(1.3 * textHeight)};
  let top = summary.height + 8;
  const row = clamp(Math.floor((room - top - 4 * gpu.schedulers_per_sm) / slots.length), 3, 40);
  const bands = [{...summary, label: "any running"}];
  /** @type {number[]} */
  const tops = [];
  for (let each = 0; each < gpu.schedulers_per_sm; each++) {
    const own = slots.filter((slot) => scheduler(slot) === each);
    if (own.length === 0) continue;
    bands.push({top, height: own.length * row - 1, label: `scheduler ${each}`});
    own.forEach((slot, i) => tops[slot] = top + i * row);
    top += own.length * row + 4;
  }
  const boxes = [
    ...busyStretches(spans).map((stretch) => ({...stretch, ...summary, colour: "running"})),
    ...spans.map((span) => ({
      top: tops[span.slot], height: row > 5 ? row - 1 : row, start: span.start, end: span.end,
      colour: kWarpStates[span.state].colour, describe: () => describeWarp(span),
    })),
  ];
  return {bands, boxes};
}

/**
 * A bar for each state. Its swatches double as the chart's legend.
 * @param {WarpSpan[]} spans
 * @param {(span: WarpSpan) => number} weigh
 * @param {(value: number, total: number) => string} format
 */
function stateBars(spans, weigh, format) {
  const values = kWarpStates.map(() => 0);
  for (const span of spans) values[span.state] += weigh(span);
  const total = values.reduce((sum, value) => sum + value);
  return barTable(kWarpStates.map(({name, colour}, state) => ({
    name: el("span", "legend", bar(1, colour), name), colour, value: values[state],
    figure: format(values[state], total),
  })));
}

/**
 * @param {Page} page
 * @returns {View}
 */
function warpsView(page) {
  const {timeline} = page.run.launches[page.launch];
  let spans = warpSpans(timeline);
  if (spans.length === 0) {
    return notice(timeline.warp_spans_left_out > 0 ?
      "This launch's warps were left out, to save space." : "No warp of this launch ran on SM 0.");
  }
  let end = spans.reduce((most, span) => Math.max(most, span.end), 1);
  if (timeline.warp_spans_left_out > 0) {  // The record is complete only up to the last start.
    end = spans[spans.length - 1].start + 1;
    spans = spans.map((span) => ({...span, end: Math.min(span.end, end)}));
  }
  const busy = busyStretches(spans).reduce((sum, {start, end: stop}) => sum + stop - start, 0);
  const atCursor = el("div");
  // Start zoomed in where the whole would put many changes of state into each pixel.
  const perRow = spans.length / new Set(spans.map((span) => span.slot)).size;
  // Of a launch that was stopped, the end shows why.
  const chart = timeChart(page, {
    name: "The warps of SM 0 over time", end,
    layOut: (room, textHeight) => layOutWarps(page.run.gpu, spans, room, textHeight),
    visible: Math.min(end, Math.max(end * 60 / perRow, 500)),
    cursor: wasStopped(timeline) ? end : spans[0].start, lastCycle: end - 1,
    moved(cycle) {
      const now = spans.filter((span) => span.start <= cycle && cycle < span.end);
      atCursor.replaceChildren(
        el("h2", "", `${counted(now.length, "warp")} at cycle ${commas(cycle)}`),
        stateBars(now, () => 1, commas));
    },
  });
  const leftOut = timeline.warp_spans_left_out > 0 && el("p", "left-out",
    `Left out: ${counted(timeline.warp_spans_left_out, "change")} of state after cycle ` +
    `${commas(end)}.`);
  return {
    node: el("div", "split",
      el("section", "card", el("h2", "", "The warps of SM 0, one to a row"),
        stoppedNote(timeline), leftOut, chart.node),
      el("aside", "card",
        tiles([[percent(busy, end - spans[0].start), "of the time, some warp is running"]]),
        el("h2", "", "Where a warp's time goes"),
        stateBars(spans, (span) => span.end - span.start, percent), atCursor)),
    keys: chart.keys,
    help: "← → time · + −, wheel or drag zoom",
    draw: chart.draw,
  };
}
