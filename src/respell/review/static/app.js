// Start the page, and show the flow that the address names.

import { folder, get, queue } from "./api.js";
import { clusters } from "./clusters.js";
import { contradictions } from "./contradictions.js";
import { fill, h, say } from "./dom.js";
import { watchNotices } from "./history.js";
import { bindAlways, button } from "./keys.js";
import { pairs } from "./pairs.js";
import { proofread } from "./proofread.js";
import { questions, sample } from "./questions.js";
import { results } from "./results.js";

// `open(main, parameters)` draws a flow, and may return what brings it up to date with other tabs.
const FLOWS = {
  pairs: { key: "l", name: "Label pairs", open: pairs },
  clusters: { key: "c", name: "Check clusters", open: clusters },
  contradictions: { key: "k", name: "Contradictions", open: contradictions },
  results: { key: "w", name: "Results", open: results },
  questions: { key: "q", name: "Questions", open: questions },
  proofread: { key: "p", name: "Proofread", open: proofread },
  sample: { key: "m", name: "Measure accuracy", open: sample },
};

let refresh;

async function route() {
  const [asked, query] = location.hash.slice(1).split("?");
  const current = folder.flows.includes(asked) ? asked : folder.flows[0];
  const commands = folder.flows.map((flow) => ({
    ...FLOWS[flow],
    moves: true,
    run: () => (location.hash = flow),
  }));
  const tabs = commands.map((command) => button(command, "button.tab"));
  tabs[folder.flows.indexOf(current)].ariaCurrent = "page";
  bindAlways(commands);
  fill(document.querySelector("nav"), tabs);
  document.title = `${FLOWS[current].name} · ${folder.name} · respell`;
  say();
  refresh = undefined;
  const root = h(`div.${current}`);
  fill(document.querySelector("main"), root);
  refresh = await FLOWS[current].open(root, Object.fromEntries(new URLSearchParams(query)));
}

queue(async () => {
  Object.assign(folder, await get("folder"));
  fill(document.querySelector("#folder"), folder.name);
  addEventListener("hashchange", () => queue(route));
  document.addEventListener("visibilitychange", () => document.hidden || queue(() => refresh?.()));
  if (folder.flows.includes("pairs")) watchNotices();
  await route();
});
