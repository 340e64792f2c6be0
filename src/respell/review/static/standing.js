// The panel beside the questions: what the model has learned, and how often it is right.

import { post } from "./api.js";
import { bar, count, figure, fill, h, say } from "./dom.js";
import { button } from "./keys.js";
import { describe } from "./training.js";

const percent = (number) => `${Math.round(number)}%`;

/** `onretrained` is called when a retraining has ended. */
export function standing(isSampling, onretrained) {
  const [figures, state, accuracy] = [h("div"), h("div.state"), h("div")];
  const retrain = { key: "r", name: "Retrain now", run: askForRetraining };
  const node = h("aside.training", { "aria-label": "Progress" }, figures, state, button(retrain), accuracy);
  let known, timer;
  let updating = Promise.resolve();

  async function askForRetraining() {
    await send(true);
    if (known && !known.untrained) say("The model has learned from every answer");
  }

  /** One call at a time, so that the figures never run backwards. */
  function send(retrain) {
    const sent = updating.then(() => post("questions/progress", { retrain })).then(show);
    updating = sent.catch(() => update(5000));
    return sent;
  }

  function update(delay = 150) {
    clearTimeout(timer);
    // A server that is down is reported when the user next acts.
    timer = setTimeout(() => node.isConnected && send(false).catch(() => {}), delay);
  }

  function show(progress) {
    const ended = known?.retraining && !progress.retraining;
    known = progress;
    fill(figures, h("h2", {}, "Progress"), h("p.total", {}, h("strong", {}, figure(progress.answers)), " answered"));
    fill(state, describe(progress, "answer"));
    fill(accuracy, h("h2", {}, "How often is it right?"), estimate(progress.sample, isSampling));
    fill(document.querySelector("#notices"), progress.problems.map((problem) => h("p", {}, problem)));
    update(progress.retraining ? 1000 : 5000);
    if (ended) onretrained();
  }

  return { node, update, retrain };
}

function estimate({ accuracy, low, high, checked, passed_over: passed, fewest, size }, isSampling) {
  if (!size) return h("p.note", {}, "This run has no lines of the corpus to draw a sample from.");
  const onward = !isSampling && h("p.note", {}, h("a", { href: "#sample" }, "Check a random sample"));
  if (accuracy === undefined) {
    const note = `Unknown until ${fewest} words of the sample are checked; ${checked} so far.`;
    return [bar(checked / fewest, "Checked words"), h("p.note", {}, note), onward];
  }
  const basis = `${count(checked, "random word")} checked${passed ? `, ${figure(passed)} passed over` : ""}`;
  return [
    h("p.total.accuracy", {}, h("strong", {}, percent(accuracy)), " of the corpus's words"),
    h("p.verdict", {}, `95% interval: ${percent(low)} to ${percent(high)}`),
    h("p.note", {}, `${basis}. Four times as many halve the interval.`),
    onward,
  ];
}
