// A race, one step at a time: the raced value in each thread's register, in each SM's L1 and in L2.
/* exported raceView, storiesOf, lostUpdates */

/** @type {(run: Run) => Finding[]} */
const storiesOf = (run) => run.findings.filter((finding) => finding.story?.length);

/** @param {Finding} finding */
function lostUpdates({lost_updates: lost = 0}) {
  return lost > 0 && el("p", "", `In all, ${counted(lost, "update was", "updates were")} lost.`);
}

/** @type {(step: Step) => string} */
const threadKey = (step) => `${step.block}/${step.thread}`;

/**
 * The first step of each distinct key.
 * @param {Step[]} steps
 * @param {(step: Step) => string | number} key
 */
function firstOfEach(steps, key) {
  return steps.filter((step, i) => steps.findIndex((other) => key(other) === key(step)) === i);
}

/**
 * A place that can hold the value.
 * @param {string} classes
 * @param {string} name
 * @param {string | undefined} value
 * @param {string | false} flag What is wrong with it.
 */
function store(classes, name, value, flag) {
  const size = value && value.length > 8 ? "long" : "";
  return el("div", `store ${classes} ${flag ? "wrong" : ""}`, el("span", "quiet", name),
    el("b", value ? `value ${size}` : "value empty", value || "–"), el("span", "flag", flag));
}

/**
 * The wire between two levels, with the value on it if this step moves one.
 * @param {Step | false | undefined} step
 */
function wire(step) {
  if (!step) return el("div", "wire");
  const arrow = {read: "▲", write: "▼"}[step.access] ?? "▼▲";
  return el("div", "wire live", el("span", "", `${arrow} ${step.access} ${step.value}`));
}

/**
 * @param {Step} first The thread's first step.
 * @param {Step[]} done
 */
function threadColumn(first, done) {
  const own = done.filter((step) => threadKey(step) === threadKey(first)).at(-1);
  const acts = own !== undefined && own === done.at(-1);
  return el("div", "thread",
    el("span", "who", `thread (${first.thread})`),
    el("span", "quiet", `block (${first.block})`),
    store(acts ? "register active" : "register", "register", own?.value,
      Boolean(own?.stale) && "stale value"),
    wire(acts && own));
}

/**
 * A hand-off has no L1 in it, and several elements: the data first, and then each flag.
 * @param {Finding} finding
 * @param {Step[]} done The steps so far.
 */
function handOffPicture(finding, done) {
  const story = finding.story ?? [];
  const elements = firstOfEach(story, (step) => step.element ?? "").map(({element = ""}, i) => {
    const own = done.filter((step) => step.element === element);
    const last = own.at(-1);
    const write = own.filter((step) => threadKey(step) === threadKey(story[0])).at(-1);
    const flag = write?.in_flight ? `${write.value} is on its way` :
      Boolean(last?.loses_update) && "update lost";
    return store(last && last === done.at(-1) ? "active" : "", element,
      last?.memory ?? (i === 0 ? finding.initial_value : undefined), flag);
  });
  const threads = firstOfEach(story, threadKey).map((first) => threadColumn(first, done));
  return el("div", "machine",
    el("div", "threads", ...threads),
    el("div", "sm", el("div", "threads", ...elements)));
}

/**
 * @param {Run} run
 * @param {Finding} finding
 * @param {Step[]} done The steps so far.
 */
function machinePicture(run, finding, done) {
  const story = finding.story ?? [];
  if (story[0].element) return handOffPicture(finding, done);
  const now = done.at(-1);
  const memory = now?.memory ?? finding.initial_value;
  /** @type {(name: string) => HTMLElement} */
  const home = (name) => store(now && now.level !== "L1" ? "active" : "", name, memory,
    Boolean(now?.loses_update) && "update lost");
  /** @type {(sm: number, below: HTMLElement) => HTMLElement} */
  const smBox = (sm, below) => el("div", "sm", el("h3", "", `SM ${sm}`),
    el("div", "threads", ...firstOfEach(story.filter((step) => step.sm === sm), threadKey)
      .map((first) => threadColumn(first, done))),
    below);
  if (finding.space === "shared") {
    return el("div", "machine", smBox(story[0].sm, home("the block's shared memory")));
  }

  const sms = firstOfEach(story, (step) => step.sm).map(({sm}) => {
    const cached = done.filter((step) => step.sm === sm).at(-1)?.cached;
    const acts = now?.sm === sm;
    const l1 = store(acts && cached ? "active" : "", run.l1 ? "L1 cache" : "L1 cache (off)", cached,
      Boolean(cached) && cached !== memory && "stale: L2 differs");
    return el("div", "sm-column", smBox(sm, l1), wire(acts && now.level !== "L1" && now));
  });
  return el("div", "machine", el("div", "sms", ...sms), home("L2 cache, shared by all SMs"));
}

/**
 * @param {Run} run
 * @param {Finding} finding
 * @param {Step | undefined} step
 */
function stepCaption(run, finding, step) {
  if (!step) {
    const start = finding.initial_value ? `The value starts as ${finding.initial_value}. ` : "";
    const luck = finding.story_is_possible ? "It can go like this, though it did not. " : "";
    return [el("p", "sentence", `${luck}${start}Press → for the first step.`)];
  }
  return [
    el("p", step.stale || step.loses_update ? "sentence wrong" : "sentence", prose(step.text)),
    el("p", "quiet", `cycle ${commas(step.cycle)} · ${fileName(step.file)}:${step.line} · `,
      el("code", "", sourceLine(run, step))),
  ];
}

/**
 * @param {Page} page
 * @returns {View}
 */
function raceView(page) {
  const {run} = page;
  const stories = storiesOf(run);
  if (stories.length === 0) {
    return notice(run.checked ? "This run has no race to step through." :
      "This run did not use warpbox's race checker. `warpbox check` does.");
  }
  const finding = stories[page.story];
  const story = finding.story ?? [];
  const stage = el("div", "stage");
  const caption = el("div", "step-caption");
  caption.ariaLive = "polite";
  const counter = el("span", "counter");
  const items = story.map((step, i) => el("li", step.stale || step.loses_update ? "wrong" : "",
    button(step.text.replaceAll("`", ""), () => go(i + 1), "link")));

  let position = 0;
  /** @param {number} to How many steps have happened. */
  function go(to) {
    position = clamp(to, 0, story.length);
    stage.replaceChildren(machinePicture(run, finding, story.slice(0, position)));
    stage.querySelector(".register.active")?.scrollIntoView({block: "nearest", inline: "nearest"});
    caption.replaceChildren(...stepCaption(run, finding, story[position - 1]));
    counter.textContent = `step ${position} of ${story.length}`;
    items.forEach((item, i) => {
      item.classList.toggle("now", i + 1 === position);
      item.classList.toggle("to-come", i + 1 > position);
    });
  }
  go(0);

  const back = () => go(position - 1);
  const forward = () => go(position + 1);
  /** @type {(by: number) => () => void} */
  const moveStory = (by) => () =>
    page.show({story: (page.story + by + stories.length) % stories.length});
  const names = stories.map(({variable, sites}, i) =>
    `Race ${i + 1}: ${variable}, lines ${sites.map((site) => site.line).join(" and ")}`);
  const others = stories.length > 1 &&
    chooser("Race", names, page.story, (index) => page.show({story: index}));
  const node = el("div", "split",
    el("section", "card", el("h2", "", prose(finding.message)), stage, caption,
      el("div", "controls", button("◀ Back", back), button("Next ▶", forward, "primary"), counter)),
    el("aside", "card", others, el("ol", "steps", ...items),
      lostUpdates(finding),
      ...finding.helps.map((help) => el("p", "", el("b", "help", "help "), prose(help)))));
  return {
    node,
    // Page Up and Page Down are what a presenter's remote sends.
    keys: {ArrowLeft: back, PageUp: back, ArrowRight: forward, PageDown: forward,
      Home: () => go(0), End: () => go(story.length), n: moveStory(1), p: moveStory(-1)},
    help: stories.length > 1 ? "← → step · N P other race" : "← → step",
  };
}
