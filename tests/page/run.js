// Runs the tests of every *_test.js here in each browser that the environment names:
//
//   WARPBOX=build/bin/warpbox CHROMIUM=/usr/bin/chromium FIREFOX=/usr/bin/firefox-esr \
//     node [--test-name-pattern=WORDS] tests/page/run.js
//
// They share one process, as starting a browser and making the pages take longer than testing them.
import assert from "node:assert/strict";
import {readdirSync} from "node:fs";
import {after, before, describe, it} from "node:test";
import puppeteer from "puppeteer-core";

import {Reader, tests} from "./reader.js";

for (const file of readdirSync(new URL(".", import.meta.url))) {
  if (file.endsWith("_test.js")) await import(`./${file}`);
}

/** @type {import("puppeteer-core").LaunchOptions[]} */
const browsers = [
  // Chromium's sandbox does not start as root, nor in most containers. The pages are our own.
  {browser: "chrome", executablePath: process.env.CHROMIUM, args: ["--no-sandbox"], pipe: true},
  {browser: "firefox", executablePath: process.env.FIREFOX},
];
const chosen = browsers.filter((options) => options.executablePath);
assert.ok(chosen.length > 0, "set CHROMIUM or FIREFOX to the path of that browser");

for (const options of chosen) {
  describe(`${options.browser}`, () => {
    /** @type {import("puppeteer-core").Browser} */
    let browser;
    /** @type {Reader} */
    let reader;
    before(async () => {
      browser = await puppeteer.launch({...options, timeout: 120_000});
      reader = new Reader(await browser.newPage());
    });
    after(() => browser?.close());
    for (const {name, body} of tests) {
      it(name, async () => {
        reader.problems = [];
        await body(reader);
        assert.deepEqual(reader.problems, []);
      });
    }
  });
}
