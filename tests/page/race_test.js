import assert from "node:assert/strict";
import {readFileSync} from "node:fs";

import {pageOf, scenario} from "./programs.js";
import {test} from "./reader.js";

const kFlags = ".wrong .flag";

test("a race steps forwards and backwards, and marks the stale line and the lost update",
  async (reader) => {
    const values = ".store .value";  // Register and L1 of each SM, then L2.
    await reader.open(scenario("tour"), "race");
    assert.equal(await reader.text(values), "–|–|–|–|0");
    await reader.press("ArrowRight", "ArrowRight", "ArrowRight");
    assert.match(await reader.text(values), /^(5\|5\|0\|0|0\|0\|5\|5)\|5$/);
    assert.equal(await reader.text(kFlags), "stale");
    await reader.press("ArrowRight");
    assert.equal(await reader.text(kFlags), "update lost");
    await reader.press("ArrowRight", "ArrowRight");
    assert.equal(await reader.text(".counter"), "step 5 of 5");
    assert.match(await reader.text(".verdict"), /^An update is lost/);
    await reader.press("Home", "ArrowRight");
    assert.equal(await reader.text(values), "0|0|–|–|0");
    assert.equal(await reader.text(kFlags), "");
  });

test("every race among the defects ends in a verdict that marks both accesses", async (reader) => {
  const rows = readFileSync(new URL("../defects/findings.tsv", import.meta.url), "utf8")
    .split("\n").map((row) => row.split("\t")).filter(([, , kind]) => kind === "race");
  assert.ok(rows.length > 15);
  for (const [i, [file]] of rows.entries()) {
    if (file === rows[i - 1]?.[0]) await reader.press("n", "End");
    else await reader.open(pageOf(`defects/${file}`), "race&step=99");
    assert.match(await reader.text(".verdict"), /Nothing orders (steps [1-9] and|these)/, file);
    assert.equal((await reader.text(".wire.racing, .side h3")).split("|").length, 2, file);
  }
});

test("a verdict says which order the run took, and what else can happen", async (reader) => {
  for (const [file, verdict] of Object.entries({
    tiled_matmul: /steps 2 and 3. .* read came first, and got 2. .* after the write/,
    tile_transpose: /steps 1 and 2. .* read got the 3. It can also get what was there before/,
    found_flag: /Both write 1, so the order did no harm/,
  })) {
    await reader.open(pageOf(`defects/${file}_bad.cu`), "race&step=99");
    assert.match(await reader.text(".verdict"), verdict);
  }
});

test("a read that is too early finds the old value in L2, and L1 is not blamed", async (reader) => {
  await reader.open(pageOf("defects/grid_barrier_bad.cu"), "race&step=2");
  assert.equal(await reader.text(".machine > .store .value"), "0");
  assert.equal(await reader.text(kFlags), "16769025 is on its way");
  await reader.press("End");
  assert.match(await reader.text(".verdict"), /The read came too early: it got the old 0/);
});

test("two lanes of one store and a hand-off without a fence have verdicts", async (reader) => {
  await reader.open(scenario("races"), "race&step=99");
  assert.equal(await reader.text(".wire.racing"), "step 1: write 1|step 2: write 0");
  assert.match(await reader.text(".verdict"), /This time the 0 came last/);
  await reader.press("n", "End");
  assert.match(await reader.text(".verdict"), /^An old value can be read. Without a fence/);
  assert.equal(await reader.text(".wire.racing"), "step 1: write 42|step 4: read 0");
});

test("a race between streams shows its two accesses", async (reader) => {
  await reader.open(pageOf("defects/stream_wait_event_bad.cu"), "race");
  assert.match(await reader.text("main h2"), /^two streams access d_buffer\[0\]/);
  assert.equal(await reader.text(".side .quiet"),
    "stream_wait_event_bad.cu:7|stream_wait_event_bad.cu:12");
});
