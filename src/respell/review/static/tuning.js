// Retraining a normalizer in the background: its key, and the line that says how it goes.

import { get, post, queue } from "./api.js";
import { fill, h } from "./dom.js";

const POLL = 1000;

/** `onretrained` is called when a retraining has ended well. */
export function tuning(onretrained) {
  const node = h("p.note.tuning", { role: "status" });
  const retrain = { key: "r", name: "Retrain", run: async () => show(await post("texts/retraining")) };
  let wasRunning = false;
  let timer;

  function show({ running, error, model }) {
    if (running)
      fill(node, h("progress", { "aria-label": "Retraining" }), " Retraining in the background. Carry on.");
    else if (error) fill(node, h("span.failure", {}, `Retraining failed: ${error}`));
    else fill(node, model && ["Retrained. The model is in ", h("code", {}, model)]);
    if (wasRunning && !running && !error) queue(onretrained);
    wasRunning = running;
    clearTimeout(timer);
    if (running) timer = setTimeout(poll, POLL);
  }

  function poll() {
    // A server that is down is reported when the user next acts.
    if (node.isConnected) get("texts/retraining").then(show, () => (timer = setTimeout(poll, 5 * POLL)));
  }

  return { node, retrain, poll };
}
