// One moment of a race: the raced value in each thread's register, in each SM's L1 and in L2.
/* exported machinePicture */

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
  return el("div", `store ${classes} ${flag ? "wrong" : ""}`,
    el("span", "title", el("span", "quiet", name), " ", el("span", "flag", flag)),
    el("b", value ? `value ${size}` : "value empty", value || "–"));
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
 * @param {Finding} finding
 * @param {Step} first The thread's first step.
 * @param {Step[]} done
 * @param {boolean} judged At the verdict, each thread shows its half of the race.
 */
function threadColumn(finding, first, done, judged) {
  const steps = done.filter((step) => threadKey(step) === threadKey(first));
  const own = steps.at(-1);
  const acts = !judged && own !== undefined && own === done.at(-1);
  const half = judged && steps.find((step) => step.racing);
  return el("div", "thread",
    el("span", "who", el("span", "", `thread (${first.thread})`), " ",
      el("span", "quiet", `block (${first.block})`)),
    store(acts ? "register active" : "register", "register", own?.value,
      Boolean(own?.stale) && "stale"),
    half ? el("div", `wire racing ${finding.severity}`,
      el("span", "", `step ${done.indexOf(half) + 1}: ${half.access} ${half.value}`)) :
      wire(acts && own));
}

/**
 * A hand-off has no L1 in it, and several elements: the data first, and then each flag.
 * @param {Finding} finding
 * @param {Step[]} done The steps so far.
 * @param {boolean} judged
 */
function handOffPicture(finding, done, judged) {
  const story = finding.story ?? [];
  const elements = firstOfEach(story, (step) => step.element ?? "").map(({element = ""}, i) => {
    const own = done.filter((step) => step.element === element);
    const last = own.at(-1);
    const write = own.filter((step) => threadKey(step) === threadKey(story[0])).at(-1);
    const flag = write?.in_flight ? `${write.value} is on its way` :
      Boolean(last?.loses_update) && "update lost";
    return store(!judged && last && last === done.at(-1) ? "active" : "", element,
      last?.memory ?? (i === 0 ? finding.initial_value : undefined), flag);
  });
  const threads = firstOfEach(story, threadKey)
    .map((first) => threadColumn(finding, first, done, judged));
  return el("div", "machine",
    el("div", "threads", ...threads),
    el("div", "sm", el("div", "threads", ...elements)));
}

/**
 * @param {Run} run
 * @param {Finding} finding
 * @param {number} position How many steps have happened. One more than there are is the verdict.
 */
function machinePicture(run, finding, position) {
  const story = finding.story ?? [];
  const done = story.slice(0, position);
  const judged = position > story.length;
  if (story[0].element) return handOffPicture(finding, done, judged);
  const now = done.at(-1);
  const memory = now?.memory ?? finding.initial_value;
  // A write stays on its way for the one read that is too early for it.
  const flying = done.slice(-2).find((step) => step.in_flight);
  /** @type {(name: string) => HTMLElement} */
  const home = (name) => store(!judged && now && now.level !== "L1" ? "active" : "", name, memory,
    flying ? `${flying.value} is on its way` : Boolean(now?.loses_update) && "update lost");
  /** @type {(sm: number, below: HTMLElement) => HTMLElement} */
  const smBox = (sm, below) => el("div", "sm", el("h3", "", `SM ${sm}`),
    el("div", "threads", ...firstOfEach(story.filter((step) => step.sm === sm), threadKey)
      .map((first) => threadColumn(finding, first, done, judged))),
    below);
  if (finding.space === "shared") {
    return el("div", "machine", smBox(story[0].sm, home("the block's shared memory")));
  }

  const sms = firstOfEach(story, (step) => step.sm).map(({sm}) => {
    const last = done.filter((step) => step.sm === sm).at(-1);
    const cached = last?.cached;
    const acts = !judged && now?.sm === sm;
    // L1 is to blame only if it served an old value. Before that, it is just behind.
    const behind = judged ? Boolean(last?.stale) : cached !== memory && last !== flying;
    const l1 = store(acts && cached ? "active" : "", run.l1 ? "L1 cache" : "L1 cache (off)", cached,
      Boolean(cached) && behind && "stale");
    return el("div", "sm-column", smBox(sm, l1), wire(acts && now.level !== "L1" && now));
  });
  return el("div", "machine", el("div", "sms", ...sms), home("L2 cache, shared by all SMs"));
}
