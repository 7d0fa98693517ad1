// What a race's story comes to. Often every step of it looks harmless, and the mistake is only that
// nothing put two of them in that order.
/* exported racesOf, raceVerdict */

/** @type {(run: Run) => Finding[]} */
const racesOf = (run) =>
  run.findings.filter(({kind}) => ["race", "lost-update", "missing-fence"].includes(kind));

/**
 * What the order of the two accesses did, and what else it could do.
 * @param {Step} first
 * @param {Step} second
 */
function otherOrder(first, second) {
  if (first.in_flight) {
    return `The read came too early: it got the old ${second.value}, and not the ${first.value}.`;
  }
  if (second.access === "read" && second.value === first.value) {
    return `This time the read got the ${first.value}. It can also get what was there before.`;
  }
  const same = first.value === second.value;
  if (first.access === "read" && !same) {
    return `This time the read came first, and got ${first.value}. ` +
      `It can also take effect after the ${second.access}.`;
  }
  if (first.access === "write" && second.access === "write") {
    return same ? `Both write ${first.value}, so the order did no harm, but it is still a race.` :
      `This time the ${second.value} came last. Nothing stops the ${first.value} from doing so.`;
  }
  if (first.access === second.access) return "This time they came in this order.";
  const atomic = [first.access, second.access].includes("atomic");
  return `This time the ${first.access} came before the ${second.access}. ` +
    (atomic ? "That one of them is atomic does not order the two." : "It need not.");
}

/**
 * @param {Finding} finding One with a story.
 * @returns {{title: string, text: string}}
 */
function raceVerdict(finding) {
  const story = finding.story ?? [];
  const [first, second] = story.filter((step) => step.racing);
  /** @type {(step: Step) => number} */
  const number = (step) => story.indexOf(step) + 1;
  const pair = `steps ${number(first)} and ${number(second)}`;
  const cause = first.element ? `Without a fence, nothing orders ${pair}.` :
    `Nothing orders ${pair}.`;
  const [is, did] = finding.story_is_possible ? ["can be", "can get"] : ["is", "got"];
  const lost = story.find((step) => step.loses_update);
  const stale = story.find((step) => step.stale);
  if (lost) {
    return {title: `An update ${is} lost`,
      text: `${cause} The write in step ${number(lost)} takes no account of the other thread's.`};
  }
  if (stale) {
    const source = stale.level === "L1" ? ` from L1, while L2 held ${stale.memory}` : "";
    return {title: `An old value ${is} read`,
      text: `${cause} Step ${number(stale)} ${did} the old ${stale.value || "value"}${source}.`};
  }
  if (first.element) {
    return {title: "The flag does not protect the data",
      text: `${cause} The flag can be seen before the write that it stands for.`};
  }
  return {title: "The order is left to chance", text: `${cause} ${otherOrder(first, second)}`};
}
