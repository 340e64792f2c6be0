// What the work has brought: the files to download, and the next step.

import { download, get } from "./api.js";
import { count, figure, fill, h } from "./dom.js";
import { undoing } from "./history.js";
import { bind, button } from "./keys.js";

const HOLDS = {
  "clusters.json": "each cluster's words",
  "clusters.tsv": "the same for a spreadsheet, with frequency, head form and status",
  "pairs.tsv": "each word with its head form, to train a normalizer",
  "synonyms.txt": "synonyms for Solr or Elasticsearch",
  "synonyms.json": "the same for Elasticsearch's synonyms API",
  "metrics.json": "the counts on this page",
};

function advice({ contradictions, untrained, queued, clusters, reviewed_clusters: reviewed }) {
  const step = (holds, flow, text) => holds > 0 && h("li", {}, h("a", { href: `#${flow}` }, text));
  return [
    step(contradictions, "contradictions", `Settle ${count(contradictions, "contradiction")}`),
    step(untrained, "pairs", `Retrain with R, to learn from ${count(untrained, "new label")}`),
    step(queued, "pairs", "Label more pairs, for as long as the side panel says that it helps"),
    step(
      clusters - reviewed,
      "clusters",
      `Check the most doubtful of ${count(clusters - reviewed, "open cluster")}`,
    ),
  ];
}

const commands = ({ train, find }) =>
  Object.entries({ "Train a normalizer: ": train, "Look up a word: ": find }).map(([purpose, command]) =>
    h("li", {}, purpose, h("code", {}, command)),
  );

export async function results(root) {
  const card = h("section.card", { "aria-label": "Results" });

  async function load() {
    const found = await get("results");
    const downloads = found.files.map((name, index) => ({
      key: String(index + 1),
      name,
      run: () => download(`results/${name}`),
    }));
    const row = (command) =>
      button(
        command,
        "button.candidate",
        h("span.grow", {}, command.name),
        h("span.note", {}, HOLDS[command.name] ?? "all your labels"),
      );
    fill(
      card,
      h("h1", {}, `${count(found.clusters, "cluster")} among ${count(found.words, "word")}`),
      h("p.note", {}, `${figure(found.reviewed_clusters)} reviewed, from ${count(found.labels, "label")}`),
      h("h2", {}, "Download"),
      h("div", {}, downloads.map(row)),
      h("p.note", {}, "They follow each decision, and also lie in ", h("code", {}, found.folder)),
      h("h2", {}, "Next"),
      h("ul.steps", {}, advice(found), commands(found)),
    );
    bind([...downloads, undoing("results")]);
  }

  fill(root, card);
  await load();
  return load;
}
