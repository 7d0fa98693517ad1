// The run, as page_data.cpp writes it. Findings and statistics are the objects of --json.
//
// The scripts of this folder are joined in the order of their names and share one scope. So they
// only declare things; main.js starts the page once it has loaded.
/* exported loadRun, blockSpans, warpSpans, wasStopped, sourceLine */

/**
 * @typedef {{file: string, line: number}} Place
 * @typedef {Place & {column: number, access: string, label: string, function: string}} Site
 * @typedef {Place & {cycle: number, access: string, block: number[], thread: number[], sm: number,
 *   value: string, level: string, memory: string, cached: string, stale: boolean,
 *   loses_update: boolean, text: string, racing: boolean, in_flight: boolean,
 *   element?: string}} Step
 * @typedef {{kind: string, severity: string, space: string, kernel: string, message: string,
 *   variable: string, count: number, lost_updates?: number, sites: Site[], notes: string[],
 *   helps: string[], initial_value?: string, story?: Step[], story_is_possible?: boolean}} Finding
 * @typedef {Place & {cycles: number, warp_instructions: number, thread_instructions: number,
 *   branches: number, divergent_branches: number, shared_accesses: number,
 *   bank_conflicts: number}} LineCost
 * @typedef {{name: string, space: string, atomics: number}} HotAddress
 * @typedef {{kernel: string, grid: number[], block: number[], cycles: number, microseconds: number,
 *   blocks_per_sm: number, limited_by: string, occupancy: number, warps_per_block: number,
 *   registers_per_block: number, shared_per_block: number, shared_per_sm: number,
 *   warp_instructions: number, global_loads: number, global_stores: number, sectors: number,
 *   l1_hits: number, l1_misses: number, l2_hits: number, l2_misses: number, dram_bytes: number,
 *   bank_conflicts: number, atomics: number, shared_atomics: number, atomic_steps: number,
 *   stalls: Record<string, number>, lines: LineCost[], hot_addresses: HotAddress[]}} Stats
 * @typedef {{blocks: number[][], blocks_left_out: number, warps: number[][],
 *   warp_spans_left_out: number}} Timeline
 * @typedef {{number: number, stats: Stats, timeline: Timeline, touches: Touches | null}} Launch
 * @typedef {{name: string, sms: number, schedulers_per_sm: number, threads_per_sm: number,
 *   blocks_per_sm: number, registers_per_sm: number, shared_per_sm: number,
 *   atomic_step_cycles: number}} Gpu
 * @typedef {{file: string, lines: [number, string][]}} Source
 * @typedef {{gpu: Gpu, seed: string, schedule: string, checked: boolean, l1: boolean,
 *   launch_count: number, findings: Finding[], launches: Launch[], line_totals: LineCost[],
 *   sources: Source[], left_out: string[], ending: string, suppressed: number,
 *   notes: (Place & {message: string, help: string})[]}} Run `ending` is empty if all went well.
 *
 * @typedef {{start: number, end: number, slot: number, block: number, sm: number,
 *   finished: boolean}} BlockSpan
 * @typedef {{start: number, end: number, slot: number, block: number, warp: number, state: number,
 *   line: number}} WarpSpan
 */

/** @returns {Run} */
function loadRun() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "");
}

/**
 * @param {Timeline} timeline
 * @returns {BlockSpan[]} Earliest first.
 */
function blockSpans(timeline) {
  return timeline.blocks.map(([start, length, slot, block, sm, finished]) =>
    ({start, end: start + length, slot, block, sm, finished: finished === 1}));
}

/**
 * @param {Timeline} timeline
 * @returns {WarpSpan[]} Earliest first.
 */
function warpSpans(timeline) {
  return timeline.warps.map(([start, length, slot, block, warp, state, line]) =>
    ({start, end: start + length, slot, block, warp, state, line}));
}

/**
 * Whether a hang, a fault or the user ended the launch.
 * @param {Timeline} timeline
 */
function wasStopped(timeline) {
  return blockSpans(timeline).some((span) => !span.finished);
}

/**
 * @param {Run} run
 * @param {Place} place
 * @returns {string} Empty if the page does not hold that line.
 */
function sourceLine(run, place) {
  const source = run.sources.find((each) => each.file === place.file);
  return source?.lines.find(([number]) => number === place.line)?.[1].trim() ?? "";
}
