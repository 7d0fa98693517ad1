// Blocks on SMs over time, what they hold there, and why the next block has to wait.
/* exported blocksView, limitOf, stoppedNote */

/**
 * @typedef {{key: string, name: string, each: number, capacity: number,
 *   format: (amount: number) => string}} Resource `each` is what one block takes.
 */

/**
 * @param {Gpu} gpu
 * @param {Stats} stats
 * @returns {Resource[]}
 */
function resourcesOf(gpu, stats) {
  // Where L1 and shared memory split one store, shared memory can grow until it is the limit.
  const shared = stats.limited_by === "shared" ? stats.shared_per_sm : gpu.shared_per_sm;
  return [
    {key: "threads", name: "threads", each: 32 * stats.warps_per_block,
      capacity: gpu.threads_per_sm, format: commas},
    {key: "blocks", name: "block slots", each: 1, capacity: gpu.blocks_per_sm, format: commas},
    {key: "registers", name: "registers", each: stats.registers_per_block,
      capacity: gpu.registers_per_sm, format: commas},
    {key: "shared", name: "shared memory", each: stats.shared_per_block, capacity: shared,
      format: sizeText},
  ];
}

/**
 * The resource that stops one more block.
 * @param {Gpu} gpu
 * @param {Stats} stats
 */
function limitOf(gpu, stats) {
  const resources = resourcesOf(gpu, stats);
  return resources.find(({key}) => key === stats.limited_by) ?? resources[0];
}

/** @param {Timeline} timeline */
function stoppedNote(timeline) {
  return wasStopped(timeline) &&
    el("p", "stopped error", "This launch never finished: it was stopped.");
}

/**
 * A block that was stopped never left.
 * @type {(span: BlockSpan, cycle: number) => boolean}
 */
const isResident = (span, cycle) => span.start <= cycle && (cycle < span.end || !span.finished);

/**
 * @param {Resource} resource
 * @param {number} blocks
 * @param {boolean} runsOut
 */
function resourceBar({name, each, capacity, format}, blocks, runsOut) {
  const parts = Array.from({length: each > 0 ? blocks : 0}, () => {
    const part = el("span", "part");
    part.style.width = `${100 * each / capacity}%`;
    return part;
  });
  return el("div", runsOut ? "resource runs-out" : "resource",
    el("span", "", runsOut ? `${name} (the limit)` : name),
    el("span", "quiet", `${format(each * blocks)} / ${format(capacity)}`),
    el("span", "bar", ...parts));
}

/**
 * @param {Gpu} gpu
 * @param {Stats} stats
 * @param {number} resident On the whole GPU.
 * @param {BlockSpan | undefined} next
 */
function reasonToWait(gpu, stats, resident, next) {
  const who = next ? `Block ${commas(next.block)}` : "The next block";
  if (resident < gpu.sms * stats.blocks_per_sm) {
    return `${who} is next. There is room, but dealing out a block takes time.`;
  }
  const {name, each, capacity, format} = limitOf(gpu, stats);
  const left = Math.max(capacity - each * stats.blocks_per_sm, 0);
  const split = left >= each ? ", split among its schedulers in parts too small to use" : "";
  return `${who} waits for ${name}: it needs ${format(each)}, and every SM has ` +
    `${format(left)} free${split}.`;
}

/**
 * The cycle from which each SM's record is incomplete.
 * @param {Gpu} gpu
 * @param {Timeline} timeline
 * @param {BlockSpan[]} spans
 */
function recordedUntil(gpu, timeline, spans) {
  const until = Array.from({length: gpu.sms}, () => timeline.blocks_left_out > 0 ? 0 : Infinity);
  for (const span of spans) until[span.sm] = Math.max(until[span.sm], span.start + 1);
  return until;
}

/**
 * @param {Gpu} gpu
 * @param {Stats} stats
 * @param {BlockSpan[]} spans
 * @param {number} cycle
 */
function queueAt(gpu, stats, spans, cycle) {
  const started = spans.filter((span) => span.start <= cycle);
  const resident = started.filter((span) => isResident(span, cycle)).length;
  const waiting = volume(stats.grid) - started.length;
  const upcoming = spans.slice(started.length, started.length + 8);
  const counts = tiles([[commas(waiting), "waiting"], [commas(resident), "on SMs"],
    [commas(started.length - resident), "finished"]]);
  if (waiting === 0) return [counts, el("p", "reason", "No block is waiting.")];
  if (upcoming.length === 0 && resident < gpu.sms * stats.blocks_per_sm) {
    return [counts, el("p", "reason", "The launch was stopped before the other blocks started.")];
  }
  return [counts,
    el("div", "queue", ...upcoming.map((span) => el("span", "chip", `${span.block}`)),
      upcoming.length > 0 && waiting > upcoming.length && "…"),
    el("p", "reason", reasonToWait(gpu, stats, resident, upcoming[0]))];
}

/**
 * @param {Gpu} gpu
 * @param {BlockSpan[]} spans
 * @param {number[]} until
 * @param {number} room The height to fill.
 * @returns {Layout}
 */
function layOutBlocks(gpu, spans, until, room) {
  const slots = 1 + spans.reduce((most, span) => Math.max(most, span.slot), 0);
  const pitch = clamp(Math.floor(room / gpu.sms), 5, slots * 96 + 8);
  const height = pitch - clamp(Math.floor(pitch / 6), 1, 8);
  const row = height / slots;
  const bands = until.map((cycle, sm) =>
    ({top: sm * pitch, height, label: `SM ${sm}`, unknownFrom: cycle}));
  /** @type {Record<string, number>} */
  const turns = {};
  const boxes = spans.map((span) => {
    const seat = `${span.sm}/${span.slot}`;
    turns[seat] = (turns[seat] ?? 0) + 1;  // Colours alternate, so that waves of blocks show.
    return {
      top: span.sm * pitch + span.slot * row, height: row > 5 ? row - 1 : row,
      start: span.start, end: span.end, colour: turns[seat] % 2 ? "block" : "next-block",
      label: `block ${span.block}`,
      describe: () => `block ${commas(span.block)} on SM ${span.sm}, ` +
        `cycles ${commas(span.start)} to ${commas(span.end)}` +
        (span.finished ? "" : ", where it was stopped"),
    };
  });
  return {bands, boxes};
}

/**
 * The first cycle at which the GPU holds the most blocks.
 * @param {BlockSpan[]} spans Earliest first.
 */
function fullestCycle(spans) {
  const ends = spans.map((span) => span.end).sort((a, b) => a - b);
  let fullest = {cycle: 0, resident: 0};
  let finished = 0;
  spans.forEach(({start}, i) => {
    while (ends[finished] <= start) finished++;
    if (i + 1 - finished > fullest.resident) fullest = {cycle: start, resident: i + 1 - finished};
  });
  return fullest.cycle;
}

/**
 * @param {Page} page
 * @returns {View}
 */
function blocksView(page) {
  const {gpu} = page.run;
  const {stats, timeline} = page.run.launches[page.launch];
  const spans = blockSpans(timeline);
  if (spans.length === 0) return notice("This launch's blocks were left out, to save space.");
  const until = recordedUntil(gpu, timeline, spans);
  const panel = el("aside", "card");
  let sm = clamp(page.details.sm ?? 0, 0, gpu.sms - 1);
  let cursor = 0;

  function fillPanel() {
    const unknown = () => el("p", "quiet", "Not recorded at this cycle.");
    const here = spans.filter((span) => span.sm === sm && isResident(span, cursor));
    const bars = resourcesOf(gpu, stats).map((resource) => resourceBar(resource, here.length,
      here.length === stats.blocks_per_sm && resource.key === stats.limited_by));
    panel.replaceChildren(el("h2", "", `Blocks at cycle ${commas(cursor)}`),
      ...cursor < Math.min(...until) ? queueAt(gpu, stats, spans, cursor) : [unknown()],
      el("h2", "", `SM ${sm}`, cursor < until[sm] && ` holds ${counted(here.length, "block")}`),
      ...cursor < until[sm] ? bars : [unknown()]);
  }

  const end = spans.reduce((most, span) => Math.max(most, span.end), 1);
  const chart = timeChart(page, {
    name: "Blocks on SMs over time", end, visible: end, cursor: fullestCycle(spans),
    layOut: (room) => layOutBlocks(gpu, spans, until, room), chosenBand: () => sm,
    moved(cycle, band) {
      cursor = cycle;
      if (band !== undefined) page.remember({sm: sm = band});
      fillPanel();
    },
  });
  /** @type {(by: number) => () => void} */
  const moveSm = (by) => () => {
    sm = clamp(sm + by, 0, gpu.sms - 1);
    page.remember({sm});
    fillPanel();
    chart.draw();
  };
  const leftOut = timeline.blocks_left_out > 0 && el("p", "left-out",
    `Left out: ${counted(timeline.blocks_left_out, "later block")}. Grey marks unrecorded time.`);
  return {
    node: el("div", "split", el("section", "card", el("h2", "", "Blocks on SMs"),
      stoppedNote(timeline), leftOut, chart.node), panel),
    keys: {...chart.keys, ArrowUp: moveSm(-1), ArrowDown: moveSm(1)},
    help: "← → time · ↑ ↓ SM · + −, wheel or drag zoom",
    draw: chart.draw,
  };
}
