// One history for the decisions on pairs, clusters and contradictions, and the notices that follow from them.

import { Decisions, post, queue } from "./api.js";
import { count, fill, h, say, word } from "./dom.js";

const POLL = 4000;
const decisions = () => new Decisions("labels");
let timer;

/** Store a decision. `place` is the flow and the parameters that show what it was about. */
export async function decide(path, body, place) {
  const result = await post(path, body);
  decisions().push({ action: result.action, ...place });
  watchNotices(400);
  return result;
}

/** The command that takes back the latest decision. `show` displays it if it belongs to the flow that is open. */
export function undoing(open, show) {
  async function run() {
    const undone = await decisions().undo("undo");
    if (!undone) return;
    const { flow, parameters } = undone;
    watchNotices(400);
    if (flow === open) await show(parameters);
    else {
      history.replaceState(null, "", `#${flow}?${new URLSearchParams(parameters)}`);
      dispatchEvent(new Event("hashchange"));
    }
    queue(() => say("Took back the decision on ", word(Object.values(parameters).join(" · "))));
  }
  return { key: "z", name: "Undo", run, hint: true };
}

/** Keep showing contradictions, and the sheets that cannot be read or written. */
export function watchNotices(delay = 0) {
  clearTimeout(timer);
  // A server that is down is reported when the user next acts.
  timer = setTimeout(() => (watchNotices(POLL), post("notices").then(showNotices, () => {})), delay);
}

function showNotices({ problems, contradictions }) {
  const choose = h("a", { href: "#contradictions" }, "Choose which hold");
  fill(
    document.querySelector("#notices"),
    contradictions > 0 && h("p", {}, `Your labels hold ${count(contradictions, "contradiction")}. `, choose),
    problems.map((problem) => h("p", {}, problem)),
  );
}
