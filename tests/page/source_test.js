import assert from "node:assert/strict";

import {edited, pageOf, scenario} from "./programs.js";
import {test} from "./reader.js";

test("the source shows each line's cost and its findings", async (reader) => {
  await reader.open(scenario("tour"), "source&launch=1");
  assert.match(await reader.text(".marked .cost"), /^>?(9\d|100)%$/);
  assert.match(await reader.text(".marked .text > code"), /^ {2}v\[0\] \+= 5;/);
  assert.match(await reader.text(".marked .site"), /^race: read by .*\|race: written by /);
  assert.equal(await reader.text("header .pill"), "1 error");
});

test("a launch chosen by keyboard shows its costliest line, and keeps focus", async (reader) => {
  const atomic = ".line:has([title])";
  await reader.open(scenario("tour"));
  await reader.page.focus("header select");
  await reader.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown");
  assert.match(await reader.text(".source .caption"), /in launch 4/);
  assert.match(await reader.text(atomic), /^[^|]*void count[^|]*$/);
  assert.ok(await reader.sees(atomic));
  assert.equal(await reader.text("select:focus option:checked"), "4: count<<<512, 256>>>");
  await reader.press("Home");
  assert.ok(await reader.sees(".marked"));
});

test("source text and names stay text", async (reader) => {
  const markup = "<!--<script></script><img src=x>&amp;/* data */";
  await reader.open(scenario("tour"));
  assert.ok((await reader.text(".marked .text > code")).endsWith(markup));
  await reader.open(edited(scenario("tour"), (run) => {
    const [finding] = run.findings;
    finding.message = finding.sites[0].label = finding.story[0].value = markup;
    run.ending = run.gpu.name = run.launches[3].stats.kernel = markup;
    run.launches[3].stats.hot_addresses[0].name = markup;
  }), "source&launch=4&step=1");
  for (const view of ["Source", "Race", "Atomics", "Launches"]) {
    await reader.tab(view);
    assert.ok((await reader.text("main")).includes(markup), view);
    assert.equal(await reader.page.$("img"), null);
  }
});

test("lines that diverge or have bank conflicts say so", async (reader) => {
  const page = pageOf("../labs/lab18_debugging/demo.cu");
  await reader.open(page, "source&launch=2");
  assert.match(await reader.text(".waste"), /^8 of 8 branches went both ways(\|16.0 of 32 .*){2}$/);
  await reader.open(page, "source&launch=4");
  assert.match(await reader.text(".waste"), /^bank conflicts: 248 extra passes in 8 accesses\|/);
  await reader.open(page, "source&launch=5");
  assert.equal(await reader.page.$(".waste"), null);
});
