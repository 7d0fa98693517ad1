import assert from "node:assert/strict";

import {edited, scenario} from "./programs.js";
import {test} from "./reader.js";

/**
 * The cycles in view, as the address has them.
 * @param {import("./reader.js").Reader} reader
 */
async function inView(reader) {
  const address = new URLSearchParams(await reader.page.evaluate(() => location.hash));
  return {from: Number(address.get("warps-from")), span: Number(address.get("warps-span"))};
}

test("the blocks view says why the fifth block waits, until it no longer does", async (reader) => {
  await reader.open(scenario("tour"), "blocks");
  assert.equal(await reader.text(".reason"),
    "Block 4 waits for shared memory: it needs 32 KiB, and every SM has 0 B free.");
  assert.equal(await reader.text(".runs-out .quiet"), "64 KiB / 64 KiB");
  await reader.press("End", "ArrowDown");
  assert.equal(await reader.text(".reason"), "No block is waiting.");
  assert.equal(await reader.text(".tile"), "0waiting|0on SMs|5finished");
  assert.match(await reader.text("aside h2"), /\|SM 1 holds 0 blocks$/);
});

test("time that was not recorded is not shown as idle", async (reader) => {
  await reader.open(edited(scenario("tour"), ({launches: [{stats, timeline}]}) =>
    stats.grid[0] += timeline.blocks_left_out = 50), "blocks");
  await reader.press("End");
  assert.match(await reader.text("main .left-out"), /50 later blocks/);
  assert.equal(await reader.text("aside p"),
    "Not recorded at this cycle.|Not recorded at this cycle.");
});

test("the warps view shows that more warps keep an SM busier", async (reader) => {
  await reader.open(scenario("tour"), "warps&launch=2");
  const withOneWarp = parseInt(await reader.text(".tile b"));
  await reader.press("]");
  assert.ok(withOneWarp > 0 && parseInt(await reader.text(".tile b")) > 2 * withOneWarp);
});

test("zoomed out, warps have the legend's colours, each in its true share", async (reader) => {
  await reader.open(scenario("tour"), "warps&launch=2&warps-span=999999999");
  const shares = await reader.page.$eval("canvas", (canvas) => {
    const context = canvas.getContext("2d");
    const [left, width] = [Math.floor(canvas.width / 4), Math.floor(canvas.width / 2)];
    const row = context?.getImageData(left, canvas.height - 5, width, 1).data ?? [];
    const pixels = Array.from({length: width}, (_, i) => `rgb(${row.slice(4 * i, 4 * i + 3)})`);
    return [...document.querySelectorAll("aside > .bar-table .legend .fill")].map((swatch) => {
      const colour = getComputedStyle(swatch).backgroundColor.replaceAll(" ", "");
      return 100 * pixels.filter((pixel) => pixel === colour).length / width;
    });
  });
  assert.equal(Math.round(shares.reduce((sum, share) => sum + share)), 100);
  assert.ok(await reader.sees(".pointed[data-otherwise^=Stripes]"));
  const running = parseInt(await reader.text("aside > .bar-table .figure"));
  assert.ok(running > 3 && Math.abs(shares[0] - running) < 2, `${shares[0]} for ${running}`);
});

test("the wheel and a drag zoom, and a click moves the cursor", async (reader) => {
  const {mouse} = reader.page;
  await reader.open(scenario("tour"), "warps&launch=3&warps-from=0&warps-span=4000");
  const y = await reader.page.$eval("canvas", (canvas) => canvas.getBoundingClientRect().top + 60);
  await mouse.move(500, y);
  await mouse.wheel({deltaY: -200});
  await reader.page.waitForFunction(() => !location.hash.includes("span=4000"));
  const wheeled = await inView(reader);
  assert.ok(wheeled.span < 4000 && wheeled.from > 0);

  await mouse.down();
  await mouse.move(600, y);
  await mouse.up();
  const dragged = await inView(reader);
  assert.ok(dragged.span < wheeled.span / 4 && dragged.from > wheeled.from);

  await mouse.click(500, y);
  const cursor = await reader.page.$eval("input", (slider) => slider.valueAsNumber);
  assert.ok(cursor > dragged.from && cursor < dragged.from + dragged.span);
  assert.deepEqual(await inView(reader), dragged);
});

test("the atomics view ranks addresses, and follows the chosen launch", async (reader) => {
  await reader.open(scenario("tour"), "atomics&launch=4");
  assert.equal(await reader.text(".figure"), "130,560 (>99%)|512 (<1%)");
  await reader.press("[");
  assert.equal(await reader.text(".notice"), "copy<<<2, 1024>>> performed no atomics.");
  await reader.open(edited(scenario("tour"), (run) => run.launches[3].stats.hot_addresses.pop()),
    "atomics&launch=4");
  assert.equal(await reader.text("main .left-out"), "Left out: 512 atomics on other addresses.");
});
