// Who touches what: a launch's arrays, and the element, thread or block that is chosen in them.
/* exported touchesView */

/** What the detail `pick` says is chosen. */
const kPick = {nothing: 0, element: 1, thread: 2, block: 3};

/**
 * A box for a few characters. Keys that are typed into it are no shortcuts.
 * @param {string} name
 * @param {string} placeholder
 * @param {(text: string) => string} change Returns what is wrong with the text, if anything.
 */
function shortField(name, placeholder, change) {
  const node = Object.assign(el("input", "short"), {placeholder, ariaLabel: name});
  node.addEventListener("keydown", (event) => event.stopPropagation());
  node.addEventListener("input", () => node.setCustomValidity(""));
  node.addEventListener("change", () => {
    node.setCustomValidity(change(node.value.trim()));
    node.reportValidity();
  });
  return node;
}

/**
 * @param {string} text A linear index, or coordinates as in "(2,1)".
 * @param {number[]} shape
 * @returns {number | undefined} The linear index, if there is such a place.
 */
function readPlace(text, shape) {
  if (!/^\(?\s*\d+([,\s]+\d+){0,2}\s*\)?$/.test(text)) return undefined;
  const place = (text.match(/\d+/g) ?? []).map(Number);
  if (place.length === 1) return place[0] < volume(shape) ? place[0] : undefined;
  const [x, y, z = 0] = place;
  return place.every((each, i) => each < shape[i]) ? x + shape[0] * (y + shape[1] * z) : undefined;
}

/** @type {(array: TouchedArray, written: number) => boolean} */
const hasOddElements = (array, written) => expectsWrites(array) && array.counts[written] > 0;

/**
 * One array with its heading and controls.
 * @param {Page} page
 * @param {TouchedArray[]} arrays
 * @param {number} index
 * @param {{now: () => TouchChoice, choose: (change: Partial<TouchChoice>) => void,
 *   point: (element?: number) => void}} view
 */
function arrayCard(page, arrays, index, view) {
  const {stats} = page.run.launches[page.launch], array = arrays[index];
  const guess = guessWidth(array, stats), output = isOutput(array);
  let pictured = 0, picture = pictureOf(array, 0);

  /** @returns {GridLooks} */
  function looks() {
    const {pick, block, element, array: chosen} = view.now();
    if (array.shared && block !== pictured) picture = pictureOf(array, pictured = block);
    return {
      array, stats, picture, block, lit: chosenThreads(stats, view.now()),
      width: Math.min(page.details[`width${index}`] ?? guess, array.elements),
      zoom: page.details[`size${index}`],
      readers: !output || (array.read > 0 && page.details[`readers${index}`] === 1),
      tallest: Math.max(170, innerHeight * [0.62, 0.36, 0.25][Math.min(arrays.length, 3) - 1]),
      chosen: pick === kPick.element && chosen === index ? element : undefined,
    };
  }

  /** @type {(element: number, block?: number) => void} */
  const choose = (element, block = view.now().block) =>
    view.choose({pick: kPick.element, array: index, element, block});
  const grid = touchGrid(array.name, looks, {point: view.point, choose});

  /** @type {(detail: string, value: number) => void} */
  function set(detail, value) {
    page.remember({[`${detail}${index}`]: value});
    draw(looks().chosen);
  }

  /** @type {(by: number) => void} */
  const zoom = (by) => set("size", clamp(grid.layout().zoom + by, 0, kCellSizes.length - 1));

  /**
   * Goes to the next elements that nobody wrote, or that two threads did; at last to the first.
   * @param {number} written
   */
  function visit(written) {
    const first = written === kWritten.twice ? array.double_writes[0] : array.first_unwritten;
    if (!first || !hasOddElements(array, written)) return;
    const {chosen} = looks();
    const isOne = chosen !== undefined && runAt(picture, chosen)?.written === written;
    const next = isOne ? nextElement(picture, written, chosen) : undefined;
    if (next !== undefined) choose(next);
    else choose(first[1], array.shared ? first[0] : undefined);
  }

  /** @type {(written: number, words: string, tone: string) => Child} */
  const alarm = (written, words, tone) => hasOddElements(array, written) &&
    button(`${commas(array.counts[written])} ${words}`, () => visit(written), `pill ${tone}`);
  const width = shortField(`Width of ${array.name}`, "one row", (text) => {
    if (!/^\d{0,15}$/.test(text)) return "Give the number of elements in a row, or nothing.";
    set("width", Number(text));
    return "";
  });
  const whose = chooser(`Threads shown in ${array.name}`, ["writers", "readers"],
    Number(looks().readers), (readers) => set("readers", readers));
  whose.hidden = !output || array.read === 0;
  const which = el("span", "quiet"), gaps = el("p", "left-out");
  const widthLabel = el("span", ""), unread = neverRead(array);

  /** @param {number} [reveal] */
  function draw(reveal) {
    const now = looks();
    width.value = now.width ? `${now.width}` : "";
    const isGuess = now.width > 0 && now.width === guess && declaredWidth(array) === 0;
    widthLabel.textContent = isGuess ? "Width (a guess) " : "Width ";
    which.textContent = array.shared ? `of block ${placeText(now.block, stats.grid)}` : "";
    gaps.textContent = arrayGaps(now);
    if (array.counted) grid.draw(reveal);
  }

  const node = el("div", "touched",
    el("div", "heading", el("h2", "", el("code", "", array.name)), which,
      alarm(kWritten.twice, "written by several threads", "error"),
      alarm(kWritten.never, "not written", "warning"),
      unread !== "" && el("b", "unread", unread),
      el("span", "quiet summary", arraySummary(array, stats)),
      array.counted && array.elements > 1 && el("span", "controls", whose,
        el("label", "", widthLabel, width),
        symbolButton("−", `Smaller cells in ${array.name}`, () => zoom(-1)),
        symbolButton("+", `Larger cells in ${array.name}`, () => zoom(1)))),
    gaps, array.counted && grid.node);
  return {node, grid, looks, draw, zoom, visit};
}

/**
 * @typedef {{pick: number, array: number, element: number, block: number, thread: number}}
 *   TouchChoice `thread` counts within `block`, which is also the one whose shared memory is shown.
 */

/**
 * @param {Stats} stats
 * @param {TouchChoice} choice
 * @returns {Interval | undefined}
 */
function chosenThreads(stats, {pick, block, thread}) {
  const all = threadsOfBlock(stats, block);
  if (pick === kPick.thread) return [all[0] + thread, all[0] + thread + 1];
  return pick === kPick.block ? all : undefined;
}

/**
 * The fields and buttons that choose a block and a thread.
 * @param {Stats} stats
 * @param {() => TouchChoice} now
 * @param {(change: Partial<TouchChoice>) => void} choose
 */
function threadChooser(stats, now, choose) {
  const size = volume(stats.block), blocks = volume(stats.grid);
  /** @type {(thread: number) => void} */
  const toThread = (thread) =>
    choose({pick: kPick.thread, block: Math.floor(thread / size), thread: thread % size});
  /** @type {(block: number) => void} */
  const toBlock = (block) =>
    choose({pick: now().pick === kPick.thread ? kPick.thread : kPick.block, block});
  /** @type {(by: number) => void} */
  const moveThread = (by) => {
    const own = now().pick === kPick.thread ? now().thread + by : 0;
    toThread(clamp(now().block * size + own, 0, blocks * size - 1));
  };
  /** @type {(by: number) => void} */
  const moveBlock = (by) =>
    toBlock(clamp(now().block + (now().pick === kPick.nothing ? 0 : by), 0, blocks - 1));

  /**
   * @param {string} name
   * @param {number[]} shape
   * @param {(index: number) => void} go
   * @param {number} none What is chosen if the field is emptied.
   */
  const field = (name, shape, go, none) => shortField(name, "all", (text) => {
    const index = readPlace(text, shape);
    if (text === "") choose({pick: none});
    else if (index !== undefined) go(index);
    else return `The last ${name.toLowerCase()} is ${placeText(volume(shape) - 1, shape)}.`;
    return "";
  });
  const block = field("Block", stats.grid, toBlock, kPick.nothing);
  const thread =
    field("Thread", stats.block, (own) => toThread(now().block * size + own), kPick.block);
  /** @type {(name: string, input: HTMLElement, move: (by: number) => void) => Child[]} */
  const row = (name, input, move) => [el("span", "", name),
    symbolButton("◀", `Previous ${name.toLowerCase()}`, () => move(-1)), input,
    symbolButton("▶", `Next ${name.toLowerCase()}`, () => move(1))];

  function update() {
    const {pick} = now();
    block.value = pick >= kPick.thread ? placeText(now().block, stats.grid) : "";
    thread.value = pick === kPick.thread ? placeText(now().thread, stats.block) : "";
  }
  const node = el("div", "thread-chooser", ...row("Block", block, moveBlock),
    ...row("Thread", thread, moveThread));
  return {node, update, toThread, moveThread, moveBlock};
}

/**
 * @param {Page} page
 * @returns {View}
 */
function touchesView(page) {
  const {run} = page, {stats, touches} = run.launches[page.launch];
  if (!touches) {
    return notice("The arrays of this launch are left out. Those of each kernel's first launch " +
      "are kept first, then those of the earliest.");
  }
  // What a kernel writes says most about it, so that comes first.
  const arrays = [...touches.arrays].sort((a, b) => Number(isOutput(b)) - Number(isOutput(a)));
  if (arrays.length === 0) return notice(`\`${launchTitle(stats)}\` used no array.`);

  /** @returns {TouchChoice} An address can be typed, so nothing in it is trusted. */
  function now() {
    const {pick = 0, array: index = 0, element = 0, block = 0, thread = 0} = page.details;
    const array = Math.min(index, arrays.length - 1);
    return {pick: pick > kPick.block ? kPick.nothing : pick, array,
      element: Math.min(element, arrays[array].elements - 1),
      block: Math.min(block, volume(stats.grid) - 1),
      thread: Math.min(thread, volume(stats.block) - 1)};
  }

  const threads = threadChooser(stats, now, choose);
  const details = el("div", "details");
  details.ariaLive = "polite";
  let pointed = "";
  const cards = arrays.map((_, index) => arrayCard(page, arrays, index, {now, choose,
    point(element) {
      const name = element === undefined ? "" : `${index} ${element}`;
      if (name === pointed) return;
      pointed = name;
      const preview = element !== undefined && {pick: kPick.element, array: index, element};
      describe({...now(), ...preview});
    }}));
  /** @type {(array: number, element: number) => void} */
  const toElement = (array, element) => choose({pick: kPick.element, array, element});

  /**
   * @param {TouchChoice} choice
   * @returns {(number | undefined)[]} The element to show in each array.
   */
  function describe(choice) {
    const lit = chosenThreads(stats, choice);
    /** @type {(...nodes: Child[]) => void} */
    const say = (...nodes) => details.replaceChildren(el("div", "", ...nodes));
    if (lit) {
      const {nodes, firsts} = threadDetails(run, stats, arrays, lit, toElement);
      say(el("h2", "", choice.pick === kPick.thread ? threadName(stats, lit[0]) :
        `block ${placeText(choice.block, stats.grid)}`), ...nodes);
      return firsts;
    }
    if (choice.pick === kPick.element) {
      const looks = cards[choice.array].looks();
      say(...elementDetails(run, looks, choice.element, threads.toThread).nodes);
      return arrays.map((_, index) => index === choice.array ? choice.element : undefined);
    }
    say(el("p", "", "Point at an element to see its threads. Choose a block or a thread to see " +
      "its elements."), touchLegend());
    return [];
  }

  function draw() {
    const reveal = describe(now());
    threads.update();
    cards.forEach((card, index) => card.draw(reveal[index]));
  }

  function showChosenArray() {
    const {pick, array} = now();
    if (pick === kPick.element) cards[array].node.scrollIntoView({block: "nearest"});
  }

  /** @param {Partial<TouchChoice>} change */
  function choose(change) {
    const takesFocus = document.activeElement?.matches(".cells, .details *");
    page.remember(change);
    draw();
    showChosenArray();
    if (takesFocus) cards[now().array].grid.scroller.focus({preventScroll: true});
  }

  /** @type {(across: number, down: number) => () => void} */
  const move = (across, down) => () => {
    const {pick, array, element} = now();
    const to = element + across + down * cards[array].grid.layout().columns;
    const moves = pick === kPick.element && to >= 0 && to < arrays[array].elements;
    toElement(array, moves ? to : element);
  };
  /** @type {(written: number) => () => void} Looks in the chosen array first. */
  const visit = (written) => () => {
    const index = [now().array, ...arrays.keys()].find((i) => hasOddElements(arrays[i], written));
    if (index !== undefined) cards[index].visit(written);
  };
  cards.forEach(({grid, looks}, index) => {
    // Keys go to the array that has the focus.
    grid.scroller.addEventListener("keydown", (event) => {
      if (/^(Arrow.*|Home|End|[-+=])$/.test(event.key)) page.remember({array: index});
      if (event.key !== "Enter" || now().array !== index) return;
      const {thread} = elementDetails(run, looks(), now().element, threads.toThread);
      if (now().pick === kPick.element && thread !== undefined) threads.toThread(thread);
    });
  });
  const keys = {
    "ArrowLeft": move(-1, 0), "ArrowRight": move(1, 0),
    "ArrowUp": move(0, -1), "ArrowDown": move(0, 1),
    "Home": () => toElement(now().array, 0),
    "End": () => toElement(now().array, arrays[now().array].elements - 1),
    "a": () => toElement((now().array + 1) % arrays.length, now().element),
    "u": visit(kWritten.never), "d": visit(kWritten.twice),
    ",": () => threads.moveThread(-1), ".": () => threads.moveThread(1),
    "p": () => threads.moveBlock(-1), "n": () => threads.moveBlock(1),
    "+": () => cards[now().array].zoom(1), "=": () => cards[now().array].zoom(1),
    "-": () => cards[now().array].zoom(-1), "Escape": () => choose({pick: kPick.nothing}),
  };

  const node = el("div", "split touches",
    el("section", "card",
      !touches.finished && el("p", "stopped error", "The launch was stopped at this point."),
      ...cards.map((card) => card.node),
      touches.arrays_left_out > 0 &&
        el("p", "left-out", `Left out: ${counted(touches.arrays_left_out, "more array")}.`)),
    el("aside", "card", threads.node, details));
  queueMicrotask(showChosenArray);  // By then the view is on the page.
  return {node, keys, draw, help: "← ↑ ↓ → element · A array · comma, full stop thread · " +
    "P N block · U unwritten · D double write"};
}
