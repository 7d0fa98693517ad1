import assert from "node:assert/strict";

import {edited, pageOf} from "./programs.js";
import {kPhone, test} from "./reader.js";

/** @typedef {import("./reader.js").Reader} Reader */

const arrays = () => pageOf("page/arrays.cu", "--gpu", "tiny");

/**
 * @param {Reader} reader
 * @param {string} name That of a field.
 * @param {string} text
 */
async function fillIn(reader, name, text) {
  await reader.page.$eval(`input[aria-label="${name}"]`, (input) => {
    input.focus();
    input.select();
  });
  await reader.page.keyboard.type(text);
  await reader.press("Enter");
}

/** @param {Reader} reader */
const widths = (reader) =>
  reader.page.$$eval(".touched input", (inputs) => inputs.map((input) => input.value));

/**
 * Where on the screen the first array has its first patch of a colour.
 * @param {Reader} reader
 * @param {string} name That of a CSS variable.
 */
function findColour(reader, name) {
  return reader.page.$eval(".cells canvas", (canvas, variable) => {
    const colour = getComputedStyle(canvas).getPropertyValue(variable);
    const wanted = parseInt(colour.trim().slice(1), 16);
    const {width, height} = canvas, {left, top} = canvas.getBoundingClientRect();
    const data = canvas.getContext("2d")?.getImageData(0, 0, width, height).data ?? [];
    for (let i = 0; i < width * height; ++i) {
      if ((data[4 * i] << 16 | data[4 * i + 1] << 8 | data[4 * i + 2]) !== wanted) continue;
      return {x: left + i % width + 3, y: top + Math.floor(i / width) + 3};
    }
    throw new Error(`nothing is drawn in ${variable}`);
  }, name);
}

test("a red element names its two threads, and an amber one has none", async (reader) => {
  await reader.open(arrays(), "arrays");
  assert.equal(await reader.text(".touched .pill"), "4 written by several threads|1 not written");
  assert.deepEqual(await widths(reader), ["11"]);
  assert.equal(await reader.text(".unread, .touched label"), "1 never read|Width (a guess) ");
  assert.match(await reader.text(".summary"), /50 written once/);
  const red = await findColour(reader, "--twice"), amber = await findColour(reader, "--unwritten");
  await reader.page.mouse.move(red.x, red.y);
  assert.match(await reader.text(".details"),
    /^matrix\[11\]Row 1, column 0More than one .*Written by 2 threads at arrays.cu:7if \(row/);
  assert.match(await reader.text(".details .link"),
    /^thread \(0,1\) of block \(0,0\)\|thread \(3,0\) of block \(2,0\)/);
  await reader.page.mouse.click(amber.x, amber.y);
  await reader.page.mouse.move(0, 0);
  assert.match(await reader.text(".details"), /^matrix\[54\].*No thread wrote it[^|]*before\.$/);
});

test("keys lead from an element to its thread, and a reload and Back keep it", async (reader) => {
  await reader.open(arrays(), "arrays&launch=2");
  assert.deepEqual(await widths(reader), ["13", "9", "20"]);
  await reader.page.focus(".cells");
  await reader.press("Home", "ArrowDown", "ArrowRight", "ArrowRight", "Enter", "n");
  await fillIn(reader, "Width of out", "26");
  const seen = "thread (2,1) of block (1,0)|in[30]|tile[1][2]|tile[2][1]|out[119]";
  assert.equal(await reader.text(".details h2, .details .link"), seen);
  await reader.page.reload();
  await reader.tab("Blocks");
  await reader.back();
  assert.equal(await reader.text(".details h2, .details .link"), seen);
  assert.deepEqual(await widths(reader), ["26", "9", "20"]);
});

test("a block can be typed, and one that does not exist is explained", async (reader) => {
  await reader.open(arrays(), "arrays&launch=2");
  await fillIn(reader, "Block", "2,1");
  assert.match(await reader.text(".details"),
    /^block \(2,1\)Reads 20 elements.*in\[176\] to in\[179\]/);
  await fillIn(reader, "Block", "3,0");
  assert.equal(await reader.page.$eval("input:invalid", (input) => input.validationMessage),
    "The last block is (2,1).");
});

test("inputs, padding, atomics and writes in turn raise no alarm", async (reader) => {
  await reader.open(arrays(), "arrays&launch=2");
  assert.equal(await reader.text(".touched .pill"), "");
  await reader.press("]", "a", "n", "n", "Home");
  assert.equal(await reader.text(".touched .pill"), "");
  assert.match(await reader.text(".summary"), /3 updated atomically, 1 left as.*2 written in turn/);
  assert.match(await reader.text(".details"), /^last of block 1Several threads wrote it in turn/);
  assert.equal(await reader.text(".details .link"), "thread 0 of block 1|thread 2 of block 1");
});

test("one odd element far into a large array is a key away", async (reader) => {
  await reader.open(arrays(), "arrays&launch=4");
  await reader.press("d");
  assert.equal(await reader.text(".details h2, .details .link, .left-out"),
    "|out[262137]|thread 5 of block 0|thread 6 of block 0");
  await findColour(reader, "--twice");
  await reader.press("u");
  assert.equal(await reader.text(".details h2"), "out[262138]");
});

test("what is left out is said, and counts and the first double write remain", async (reader) => {
  await reader.open(arrays(), "arrays&launch=5");
  assert.equal(await reader.text(".touched .pill"),
    "1 written by several threads|65,537 not written");
  assert.match(await reader.text(".touched .left-out"),
    /^Left out: some accesses from thread \d+ of block \d+ on; how the elements from out\[\d+/);
  await reader.press("d");
  assert.equal(await reader.text(".details h2, .details .link"),
    "out[131071]|thread 254 of block 255|thread 255 of block 255");
  await fillIn(reader, "Block", "255");
  assert.match(await reader.text(".details"), /Accesses to out may be left out/);
  await reader.open(edited(arrays(), (run) => run.launches[0].touches = null), "arrays");
  assert.match(await reader.text("main"), /^The arrays of this launch are left out/);
});

test("on a phone, an element and what is said of it are both in sight", async (reader) => {
  await reader.open(arrays(), "arrays&launch=2&pick=1&array=99&element=9999&width0=9999", kPhone);
  assert.equal(await reader.text(".details h2"), "in[259]");
  assert.ok(await reader.sees(".touched:last-child .cells, .details h2"));
  assert.ok(await reader.page.evaluate(() => document.body.scrollWidth <= innerWidth));
});
