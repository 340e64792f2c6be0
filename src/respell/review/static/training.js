// The panel that shows progress, and whether the model still improves.

import { get, post } from "./api.js";
import { bar, count, figure, fill, h, percent } from "./dom.js";
import { button } from "./keys.js";

const ROUNDS_SHOWN = 8;
const HEADLINES = {
  true: "The model still improves",
  false: "The model has levelled off",
  null: "Too early to tell",
};

/** `onretrained` is called when a round has ended, here or in another process. */
export function training(onretrained) {
  const state = h("div.state");
  const figures = h("div");
  const trend = h("div");
  const retrain = { key: "r", name: "Retrain now", run: async () => show(await post("retrain")) };
  const node = h("aside.training", { "aria-label": "Progress" }, figures, state, button(retrain), trend);
  let known, timer;

  function show(progress) {
    const { labels, queued, words, rounds, retraining } = progress;
    const ended = known && !retraining && (known.retraining || known.rounds.length !== rounds.length);
    known = progress;
    const total = (number, name) => h("p.total", {}, h("strong", {}, figure(number)), ` ${name}`);
    fill(
      figures,
      h("h2", {}, `Progress on ${count(words, "word")}`),
      total(labels, "labelled"),
      total(queued, "in the queue"),
    );
    fill(state, describe(progress));
    fill(
      trend,
      history(
        rounds.filter((round) => round.new_labels),
        progress.verdict,
      ),
    );
    clearTimeout(timer);
    timer = setTimeout(poll, retraining ? 700 : 5000);
    if (ended) onretrained();
  }

  function poll() {
    // A server that is down is reported when the user next acts.
    if (node.isConnected) get("progress").then(show, () => (timer = setTimeout(poll, 5000)));
  }

  let advancing = Promise.resolve();

  /** Count a new answer, which may set off a round. One call at a time, so that the figures never run backwards. */
  function advance() {
    advancing = advancing.then(() => post("advance")).then(show, () => {});
    return advancing.then(() => known);
  }

  return { node, show, advance, retrain };
}

export function describe({ retraining, error, untrained, round_size: size }, noun = "label") {
  if (retraining)
    return [
      h("progress", { "aria-label": "Retraining" }),
      h("p.note", {}, "Retraining in the background. Carry on."),
    ];
  if (error) return h("p.failure", {}, `Retraining failed: ${error}`);
  return [
    bar(untrained / size, "Towards the next round"),
    h("p.note", {}, `${count(untrained, `new ${noun}`)}; retrains at ${figure(size)}`),
  ];
}

function history(rounds, verdict) {
  const heading = h("h2", {}, "Do more labels help?");
  if (!rounds.length) return [heading, h("p.note", {}, "This shows after the first round of retraining.")];
  const row = ({ labels, corrections, new_labels: added }) =>
    h(
      "tr",
      {},
      h("td", {}, figure(labels)),
      h("td", {}, bar(corrections / added, "Corrected")),
      h("td", {}, percent(corrections / added)),
    );
  return [
    heading,
    h("p.verdict", {}, HEADLINES[verdict.helps]),
    h("p.note", {}, `${verdict.text}.`),
    h(
      "table.rounds",
      {},
      h("tr", {}, h("th", {}, "Labels"), h("th", { colspan: 2 }, "Model was wrong")),
      rounds.slice(-ROUNDS_SHOWN).map(row),
    ),
  ];
}
