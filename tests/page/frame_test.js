import assert from "node:assert/strict";

import {edited, pageOf, scenario} from "./programs.js";
import {kLaptop, kPhone, kProjector, test} from "./reader.js";

/** @param {import("./reader.js").Reader} reader */
const viewsOf = async (reader) => (await reader.text(".tab")).split("|");

test("another view, a reload and Back keep the launch, step and cycle", async (reader) => {
  await reader.open(scenario("tour"), "blocks");
  await reader.press("]", "]", "ArrowRight", "ArrowDown");
  const blocks = await reader.text("option:checked, aside h2");
  assert.match(blocks, /^3: copy.*SM 1/);
  await reader.press("2", "ArrowRight", "ArrowRight");
  await reader.tab("Blocks");
  assert.equal(await reader.text("option:checked, aside h2"), blocks);
  await reader.page.reload();
  assert.equal(await reader.text("option:checked, aside h2"), blocks);
  await reader.back();
  assert.equal(await reader.text(".counter"), "step 2 of 5");
  await reader.back();
  assert.equal(await reader.text("option:checked, aside h2"), blocks);
});

test("a slider that outruns the address still ends up in it", async (reader) => {
  await reader.open(scenario("tour"), "blocks");
  await reader.page.$eval("input", (slider) => {
    for (let cycle = 0; cycle <= 250; cycle++) {
      slider.valueAsNumber = cycle;
      slider.dispatchEvent(new Event("input"));
    }
  });
  await reader.page.waitForFunction(() => location.hash.includes("blocks-at=250&"));
});

test("a control keeps the focus when its view is built anew", async (reader) => {
  await reader.open(scenario("races"), "race");
  await reader.page.focus("main select");
  await reader.press("ArrowDown");
  assert.match(await reader.text("select:focus option:checked"), /^Race 2/);
  await reader.tab("Launches");
  await reader.page.focus("main .link");
  await reader.press("Tab", "Enter");
  assert.equal(await reader.text("aside h2 code, :focus"),
    "2: hand_over<<<2, 1>>>|hand_over<<<2, 1>>>");
});

test("on a phone the finding is first, code is whole, and nothing too wide", async (reader) => {
  await reader.open(scenario("tour"), "", kPhone);
  assert.ok(await reader.sees(".finding h2"));
  const heights = await reader.page.$$eval(".text > code", (lines) =>
    lines.filter((line) => line.textContent).map((line) => line.clientHeight));
  assert.equal(Math.max(...heights), Math.min(...heights));
  for (const view of await viewsOf(reader)) {
    await reader.tab(view);
    assert.ok(await reader.page.evaluate(() => document.body.scrollWidth <= innerWidth), view);
  }
});

test("on a wide screen a race and its buttons are in sight, in large text", async (reader) => {
  for (const [size, least] of /** @type {const} */ ([[kLaptop, 16], [kProjector, 22]])) {
    // This program fails too, and saying so takes room.
    await reader.open(pageOf("defects/add_to_one_cell_bad.cu"), "race&step=4", size);
    assert.ok(await reader.sees(".controls button, .store, .sentence"));
    await reader.press("End");
    assert.ok(await reader.sees(".controls button, .store, .verdict"));
    for (const view of await viewsOf(reader)) {
      await reader.tab(view);
      const smallest = await reader.page.evaluate(() => Math.min(
        ...[...document.querySelectorAll("main *")].map((node) =>
          parseFloat(node instanceof HTMLCanvasElement ?
            node.getContext("2d")?.font ?? "" : getComputedStyle(node).fontSize))));
      assert.ok(smallest >= least, `${view}: ${smallest}px`);
    }
  }
});

test("a key switches between light and dark", async (reader) => {
  const background = () =>
    reader.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await reader.open(scenario("clean"));
  const before = await background();
  await reader.press("t");
  assert.notEqual(await background(), before);
  await reader.press("t");
  assert.equal(await background(), before);
});

test("no view throws, with a full or an empty run, or an address from another", async (reader) => {
  const empty = edited(scenario("tour"), (run) =>
    run.findings = run.launches = run.sources = run.line_totals = []);
  const bare = edited(scenario("clean"), ({launches: [{timeline}]}) =>
    timeline.blocks = timeline.warps = []);
  for (const page of [scenario("tour"), bare, empty]) {
    await reader.open(page, "nothing&launch=77&race=9&step=x&sm=500&finding=8&blocks-span=0&%");
    for (const view of await viewsOf(reader)) {
      await reader.tab(view);
      await reader.page.evaluate(() =>
        ["End", "+", "ArrowLeft", "ArrowUp", "-", "Home", "n", "]", "["].forEach((key) =>
          document.dispatchEvent(new KeyboardEvent("keydown", {key}))));
      assert.notEqual(await reader.text("main"), "");
    }
  }
});
