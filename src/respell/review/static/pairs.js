// Label pairs.

import { get, queue } from "./api.js";
import { concordance, count, fill, h, marked, percent, say, stance, tag, word } from "./dom.js";
import { decide, undoing } from "./history.js";
import { bind, button } from "./keys.js";
import { pick } from "./picker.js";
import { training } from "./training.js";

const KEYS = {
  D: "d",
  ORT: "o",
  "MORF-ORT": "m",
  SEM: "e",
  UNC: "u",
  UNREL: "n",
  FR: "f",
  S: "s",
  SKIP: "ArrowRight",
};
const GROUPS = [
  ["Variants", ({ variants, trains }) => trains && variants],
  ["Not variants", ({ variants, trains }) => trains && !variants],
  ["Left out of training", ({ trains }) => !trains],
];

/** The question that was on show, to come back to from another flow. */
let waiting = {};

/** With `first` and `second`, it opens on that pair; with `back`, an answer returns to that word's cluster. */
export async function pairs(root, { first, second, back }) {
  const meanings = await get("meanings");
  const panel = training(() => !pair && queue(next));
  const card = h("section.card", { "aria-label": "Pair", "aria-live": "polite" });
  let pair;
  let revisiting = false;

  const answers = Object.entries(meanings).map(([label, meaning]) => ({
    key: KEYS[label],
    name: `${label}: ${meaning.description}`,
    run: () => answer(label),
    label,
    meaning,
  }));
  const choice = (command) => {
    const node = button(
      command,
      "button.choice",
      h("b", {}, command.label),
      h("span", {}, command.meaning.description),
    );
    node.dataset.label = command.label;
    return node;
  };
  const group = ([title, holds]) => {
    const own = answers.filter(({ meaning }) => holds(meaning));
    return h(
      "div",
      { class: own[0].meaning.trains ? stance(own[0].meaning) : {} },
      h("h2", {}, title),
      own.map(choice),
    );
  };
  const choices = h("section.choices", { "aria-label": "Labels" }, GROUPS.map(group));
  const leave = { key: "Escape", name: "Leave it as it is", run: () => revisiting && onward() };

  const both = ({ first, second }) => [word(first), " · ", word(second)];
  const next = async () => show(await get("next"), false);
  const revisit = async ({ first, second }) => show(await get("pair", { first, second }), true);

  function onward(result) {
    if (back) location.hash = `clusters?${new URLSearchParams({ word: back })}`;
    else return result ? show(result, false) : next();
  }

  async function answer(label) {
    if (!pair) return;
    const { first, second } = pair;
    const result = await decide(
      "answer",
      { first, second, label },
      { flow: "pairs", parameters: { first, second } },
    );
    say(
      "Saved ",
      both(pair),
      " as ",
      tag(label, meanings),
      result.replaced && [" in place of ", tag(result.replaced, meanings)],
    );
    if (result.pair) requestAnimationFrame(() => setTimeout(panel.advance));
    else result.progress = await panel.advance();
    onward(result);
  }

  function search() {
    pick({
      title: "Earlier answers",
      prompt: "A word, or a label such as SKIP",
      async search(q, start) {
        const { labels, total, reason } = await get("labels", { q, start });
        return {
          items: labels,
          total,
          note: reason ?? `${count(total, "answer")}, the newest first. Choose one to change it.`,
        };
      },
      show: (row) => [
        h("span.grow", {}, marked(row.marked[0]), " · ", marked(row.marked[1])),
        tag(row.label, meanings),
      ],
      choose: revisit,
    });
  }

  function show(result, again) {
    ({ pair } = result);
    revisiting = again;
    if (!again) waiting = { first: pair?.first, second: pair?.second };
    choices.hidden = !pair;
    for (const node of choices.querySelectorAll("button"))
      node.ariaPressed = String(node.dataset.label === pair?.label);
    fill(card, pair ? question() : finished(result.progress));
    if (result.progress) panel.show(result.progress);
  }

  function question() {
    const side = ({ marked: pieces, frequency }) =>
      h("div", {}, h("p.specimen", {}, marked(pieces)), h("p.note", {}, count(frequency, "time")));
    const earlier = pair.history.map(({ label, time }) => [
      " ",
      tag(label, meanings),
      ` ${new Date(time).toLocaleDateString()}`,
    ]);
    // The model has learned the earlier answer, so its probability would only repeat a slip.
    const again = pair.label && !revisiting;
    return [
      h(
        "div.heading",
        {},
        h(
          "p.note",
          {},
          again && [h("strong.again", {}, "Asked again, in case of a slip."), " "],
          earlier.length ? ["Answered before:", earlier.slice(-3)] : "How do these two words relate?",
        ),
        revisiting
          ? button(leave, "button.quiet")
          : !again && h("p.note", {}, `Model: ${percent(pair.probability)} variants`),
      ),
      h("div.sides", {}, pair.sides.map(side)),
      pair.sides.map(({ contexts }) => contexts.length > 0 && concordance(contexts)),
    ];
  }

  function finished({ retraining, untrained }) {
    let advice = "No open pair is above the cut-off.";
    if (retraining) advice = "The model is retraining, which may bring new pairs.";
    else if (untrained) advice = "Retrain to see whether your latest labels bring new pairs.";
    const onward = [
      h("a", { href: "#clusters" }, "Check the clusters"),
      ", or ",
      h("a", { href: "#results" }, "download the results"),
    ];
    return h("div.empty", {}, h("h1", {}, "The queue is empty"), h("p", {}, advice), h("p", {}, onward));
  }

  fill(root, h("div.work", {}, card, choices), panel.node);
  bind([
    ...answers,
    undoing("pairs", revisit),
    { key: "/", name: "Search earlier answers", run: search, hint: true, instant: true },
    leave,
    panel.retrain,
  ]);
  // The address of one pair is followed once: a reload goes on with the queue.
  history.replaceState(null, "", "#pairs");
  if (first && second) await revisit({ first, second });
  else show(await get("next", waiting), false);
  // The pair on show stays: the user may have left to look it up.
  return async () => (pair ? panel.show(await get("progress")) : next());
}
