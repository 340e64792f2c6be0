// The parts that a cluster is drawn from.

import { bar, concordance, count, h, marked, percent, tag, word } from "./dom.js";
import { graph, MOST_WORDS } from "./graph.js";
import { button } from "./keys.js";

export const WORDS_IN_ROW = 8;

export function summary({ head, words, reason }) {
  const others = word(
    words
      .filter((text) => text !== head)
      .slice(0, WORDS_IN_ROW)
      .join(", "),
  );
  return h(
    "span.grow",
    {},
    word(head),
    " ",
    reason ? h("span.note", {}, reason) : h("span.others", {}, others),
  );
}

export function listRow(cluster) {
  const { status, offers, words, doubt } = cluster;
  return [
    summary(cluster),
    offers > 0 && h("span.tag", { title: "Words on offer" }, `+${offers}`),
    status === "reviewed"
      ? h("span.done", { title: "Reviewed" }, "✓")
      : words.length > 1 && h("span.note", { title: "Doubt" }, percent(doubt)),
  ];
}

/** The next word that the model would add to a confirmed cluster. */
export function offer({ offers: [first], offered }, verdicts) {
  if (!first) return null;
  const facts = `${count(first.frequency, "time")} · ${count(offered, "word")} on offer`;
  return h(
    "div.offer",
    {},
    h(
      "div.actions",
      {},
      h("span.grow", {}, "Does ", marked(first.marked), " belong here too? ", h("span.note", {}, facts)),
      verdicts.map((verdict) => button(verdict)),
    ),
    first.contexts.length > 0 && concordance(first.contexts),
  );
}

export function linksOf(words, links, current, meanings, select) {
  const drawing = links.length > 0 && words.length <= MOST_WORDS;
  const row = ({ first, second, probability, label }) =>
    h(
      "a",
      {
        href: `#pairs?${new URLSearchParams({ first, second, back: current })}`,
        title: "Label this pair",
        class: { own: first === current || second === current },
      },
      h("span.grow", {}, word(first), " · ", word(second)),
      label
        ? tag(label, meanings)
        : [bar(probability, "Probability"), h("span.note", {}, percent(probability))],
    );
  return h(
    "div",
    {},
    h(
      "div.heading",
      {},
      h("h2", {}, "Links"),
      drawing && h("p.note", {}, "solid: labelled · dashed: the model's"),
    ),
    drawing && graph(words, links, current, meanings, select),
    h("div.links", {}, links.map(row)),
  );
}
