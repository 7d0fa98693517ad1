// Small builders that every view uses. Text only ever enters the page as text nodes, so a name or
// a source line cannot become markup.
/* exported el, button, symbolButton, chooser, bar, tiles, barTable, prose, notice, clamp, commas,
   counted, percent, sizeText, fileName, volume, launchTitle */

/**
 * @typedef {Node | string | false | undefined} Child
 * @typedef {{node: HTMLElement, keys?: Record<string, () => void>, help?: string,
 *   draw?: () => void}} View `draw` runs once the view is on the page, and when its looks change.
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function el(tag, classes = "", ...children) {
  const node = document.createElement(tag);
  if (classes) node.className = classes;
  for (const child of children) if (child) node.append(child);
  return node;
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string} classes
 */
function button(label, action, classes = "") {
  const node = el("button", classes, label);
  node.addEventListener("click", action);
  return node;
}

/**
 * @param {string} symbol
 * @param {string} name For a tooltip and a screen reader.
 * @param {() => void} action
 */
function symbolButton(symbol, name, action) {
  const node = button(symbol, action);
  node.title = node.ariaLabel = name;
  return node;
}

/**
 * @param {string} name
 * @param {string[]} labels
 * @param {number} chosen
 * @param {(index: number) => void} choose
 */
function chooser(name, labels, chosen, choose) {
  const node = el("select", "", ...labels.map((label) => el("option", "", label)));
  node.ariaLabel = name;
  node.selectedIndex = chosen;
  node.addEventListener("change", () => choose(node.selectedIndex));
  return node;
}

/**
 * @param {number} fraction
 * @param {string} colour The name of a CSS variable.
 */
function bar(fraction, colour = "accent") {
  const fill = el("span", "fill");
  fill.style.width = fraction > 0 ? `max(2px, ${100 * Math.min(fraction, 1)}%)` : "0";
  fill.style.background = `var(--${colour})`;
  return el("span", "bar", fill);
}

/** @param {[string, string][]} figures Each a value and what it counts. */
function tiles(figures) {
  return el("div", "tiles", ...figures.map(([value, name]) =>
    el("div", "tile", el("b", "", value), el("span", "", name))));
}

/** @param {{name: Child, value: number, figure: string, colour?: string}[]} rows */
function barTable(rows) {
  const largest = Math.max(1, ...rows.map((row) => row.value));
  return el("div", "bar-table", ...rows.flatMap((row) => [
    el("span", "name", row.name),
    bar(row.value / largest, row.colour),
    el("span", "figure", row.figure),
  ]));
}

/**
 * A message, with its `quoted` parts set as code.
 * @param {string} text
 */
function prose(text) {
  return el("span", "", ...text.split("`").map((part, i) => i % 2 ? el("code", "", part) : part));
}

/**
 * A view with nothing to draw.
 * @param {string} text
 * @returns {View}
 */
function notice(text) {
  return {node: el("p", "card notice", prose(text))};
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @type {(number: number) => string} */
const commas = (number) => Math.round(number).toLocaleString("en-US");

/** @type {(count: number, noun: string, plural?: string) => string} */
const counted = (count, noun, plural = `${noun}s`) =>
  `${commas(count)} ${count === 1 ? noun : plural}`;

/**
 * Only a whole rounds to 100%, and only nothing to 0%.
 * @param {number} part
 * @param {number} whole
 */
function percent(part, whole) {
  const rounded = whole > 0 ? Math.round(100 * part / whole) : 0;
  if (rounded === 0 && part > 0) return "<1%";
  return rounded === 100 && part < whole ? ">99%" : `${rounded}%`;
}

/** @param {number} bytes */
function sizeText(bytes) {
  const unit = clamp(Math.floor(Math.log2(bytes) / 10), 0, 3);
  return `${Number((bytes / 1024 ** unit).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][unit]}`;
}

/** @type {(path: string) => string} */
const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @type {(shape: number[]) => number} */
const volume = ([x, y, z]) => x * y * z;

/** @param {Stats} stats */
function launchTitle(stats) {
  const shapes = [stats.grid, stats.block].map(([x, y, z]) => {
    if (z !== 1) return `(${x},${y},${z})`;
    return y === 1 ? `${x}` : `(${x},${y})`;
  });
  return `${stats.kernel}<<<${shapes.join(", ")}>>>`;
}
