// The pages under test. Each is made by the real command, once for all tests and browsers.
import assert from "node:assert/strict";
import {spawnSync} from "node:child_process";
import {existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync} from "node:fs";
import {tmpdir} from "node:os";
import {join, resolve} from "node:path";
import {fileURLToPath} from "node:url";

const kTests = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "warpbox-page-"));
process.on("exit", () => rmSync(folder, {recursive: true}));
/** @type {Map<string, string>} */
const pages = new Map();
let files = 0;

/** @param {string} text */
export function scratchFile(text, ending = "html") {
  const path = join(folder, `${++files}.${ending}`);
  writeFileSync(path, text);
  return path;
}

/**
 * Runs `warpbox check`, whatever its status.
 * @param {string} page
 * @param {string} program Relative to tests/.
 * @param {...string} options
 */
export function writePage(page, program, ...options) {
  const {stderr, error} = spawnSync(process.env.WARPBOX ?? "warpbox",
    ["check", resolve(kTests, program), "--html", page, ...options], {encoding: "utf8"});
  assert.ok(existsSync(page), `${error ?? stderr}`);
  return page;
}

/**
 * @param {string} program Relative to tests/.
 * @param {...string} options
 */
export function pageOf(program, ...options) {
  const key = [program, ...options].join(" ");
  const page = pages.get(key) ?? writePage(join(folder, `${++files}.html`), program, ...options);
  pages.set(key, page);
  return page;
}

/** @param {string} name One of those in scenarios.cu. */
export const scenario = (name) => pageOf("page/scenarios.cu", "--gpu", "tiny", "--", name);

/**
 * A copy of a page with other data, for what no quick program gives.
 * @param {string} page
 * @param {(run: any) => void} change Gets the Run of data.js.
 */
export function edited(page, change) {
  const html = readFileSync(page, "utf8");
  return scratchFile(html.replace(/(?<=id="data">).*(?=<\/script>)/, (json) => {
    const run = JSON.parse(json);
    change(run);
    return JSON.stringify(run).replaceAll("<", "\\u003c");
  }));
}
