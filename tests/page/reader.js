// Uses the HTML report as a reader would: in a browser, with the keyboard and the mouse.
import {pathToFileURL} from "node:url";

/** @type {{name: string, body: (reader: Reader) => Promise<void>}[]} */
export const tests = [];

/**
 * Adds a test, to run in each browser. It also fails if the page throws or uses the network.
 * @param {string} name
 * @param {(reader: Reader) => Promise<void>} body
 */
export function test(name, body) {
  tests.push({name, body});
}

export const kPhone = {width: 390, height: 844};
export const kLaptop = {width: 1280, height: 600};
export const kProjector = {width: 1920, height: 940};

export class Reader {
  /** @type {string[]} */
  problems = [];
  #opened = 0;

  /** @param {import("puppeteer-core").Page} page */
  constructor(page) {
    this.page = page;
    page.on("pageerror", (error) => this.problems.push(`${error}`));
    page.on("request", (request) => {
      if (!/^(file|data):/.test(request.url())) this.problems.push(request.url());
    });
  }

  /**
   * @param {string} file
   * @param {string} address What follows the #.
   */
  async open(file, address = "", size = kLaptop) {
    if (this.page.viewport()?.width !== size.width) await this.page.setViewport(size);
    // With the same address as before, the page would not be loaded anew.
    await this.page.goto(`${pathToFileURL(file)}?${++this.#opened}#${address}`);
  }

  /** @param {...import("puppeteer-core").KeyInput} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** @param {string} name That of a view. */
  async tab(name) {
    await this.page.$$eval(".tab", (tabs, wanted) => {
      const tab = tabs.find((each) => each.textContent === wanted);
      if (!(tab instanceof HTMLElement)) throw new Error(`there is no tab ${wanted}`);
      tab.click();
    }, name);
  }

  /** The browser's Back button, within the page. */
  async back() {
    await this.page.evaluate(() => new Promise((resolve) => {
      addEventListener("popstate", () => resolve(true), {once: true});
      history.back();
    }));
  }

  /**
   * The text of every element that matches, joined by "|".
   * @param {string} selector
   */
  text(selector) {
    return this.page.evaluate((wanted) =>
      [...document.querySelectorAll(wanted)].map((node) => node.textContent).join("|"), selector);
  }

  /**
   * Whether something matches, and all that does can be seen without scrolling.
   * @param {string} selector
   */
  sees(selector) {
    return this.page.evaluate((wanted) => {
      const nodes = [...document.querySelectorAll(wanted)];
      return nodes.length > 0 && nodes.every((node) => {
        const {left, right, top, bottom} = node.getBoundingClientRect();
        return [top + 2, bottom - 2].every((y) =>
          node.contains(document.elementFromPoint((left + right) / 2, y)));
      });
    }, selector);
  }
}
