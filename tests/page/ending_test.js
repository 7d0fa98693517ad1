import assert from "node:assert/strict";
import {readFileSync} from "node:fs";

import {edited, scenario, scratchFile, writePage} from "./programs.js";
import {test} from "./reader.js";

const earlierPage = () => scratchFile(readFileSync(scenario("clean"), "utf8"));

test("only a run that ends well, with nothing suppressed, is green", async (reader) => {
  await reader.open(scenario("clean"));
  assert.equal(await reader.text(".pill.good, .ending"), "no findings");
  await reader.open(edited(scenario("clean"), (run) => run.suppressed = 2));
  assert.equal(await reader.text("header .pill"), "2 suppressed");
});

test("the page says how a program failed", async (reader) => {
  for (const [name, ending] of Object.entries({
    "assert": /^The program aborted/,
    "exit": /exited with status 3\./,
    "quick_exit": /exited with status 4\./,
    "return": /exited with status 255\./,
    "crash": /crashed with signal 11/,
    "ctrl-c": /stopped with Ctrl-C/,
    "term": /stopped by signal 15/,
  })) {
    await reader.open(scenario(name));
    assert.match(await reader.text(".ending"), ending);
    assert.doesNotMatch(await reader.text("header, main aside"), /no findings/i);
  }
});

test("no earlier page outlives a run that is killed or does not compile", async (reader) => {
  await reader.open(writePage(earlierPage(), "page/scenarios.cu", "--", "kill"));
  assert.match(await reader.text(".finding h2"), /was killed before it could write this page/);
  await reader.open(writePage(earlierPage(), scratchFile("int main() { return typo; }", "cu")));
  assert.match(await reader.text(".finding h2"), /compile-error.*typo/);
  assert.match(await reader.text(".marked"), /return typo/);
});

test("a launch that hangs ends with its warps at the barrier and no block done", async (reader) => {
  await reader.open(scenario("hang"), "warps");
  assert.match(await reader.text(".stopped"), /never finished/);
  assert.match(await reader.text("aside div h2"), /^64 warps/);
  assert.equal((await reader.text("aside div div .figure")).split("|")[2], "62");
  await reader.tab("Blocks");
  await reader.press("End");
  assert.equal(await reader.text(".tile"), "4waiting|4on SMs|0finished");
  assert.match(await reader.text(".reason"), /^The next block waits for threads/);
  await reader.tab("Launches");
  assert.match(await reader.text("aside .bar-table"), /a barrier9\d%/);
});
