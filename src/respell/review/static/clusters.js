// Check clusters.

import { get, post, queue, searching } from "./api.js";
import { linksOf, listRow, offer, summary, WORDS_IN_ROW } from "./cluster-parts.js";
import {
  clamp,
  concordance,
  count,
  figure,
  fill,
  h,
  input,
  marked,
  percent,
  reveal,
  say,
  word,
} from "./dom.js";
import { decide as save, undoing } from "./history.js";
import { bind, button } from "./keys.js";
import { pick } from "./picker.js";

/** The word to open a cluster at. A modern head may be none of its words. */
const leading = ({ head, words }) => (words.includes(head) ? head : words[0]);

export async function clusters(root, parameters) {
  const meanings = await get("meanings");
  const search = input("Search for a word  ( / )", {
    oninput: searching(() => browse(0)),
    onkeydown: leaveSearch,
  });
  const list = h("ul.list", { role: "listbox", "aria-label": "Clusters" });
  const tally = h("p.note");
  const detail = h("section.card", { "aria-label": "Cluster" });
  const ticked = new Set();
  // `position` counts through all that the search found; `found.clusters` is the page of it from `start`.
  let found, cluster, current, evidence;
  let start = 0;
  let position = 0;

  const several = (run) => () =>
    cluster?.words.length > 1 ? run() : say("This needs a cluster of two or more words");
  const makeHead = () => decide("head", { word: current }, current, [word(current), " is the head form"]);
  const actions = [
    { key: "Enter", name: "Confirm", run: several(confirm) },
    {
      key: "h",
      name: "Make head",
      run: () => (cluster && cluster.head !== current ? makeHead() : several(makeHead)()),
    },
    { key: "x", name: "Drop", run: several(drop) },
    { key: " ", name: "Tick", run: several(tick), moves: true },
    { key: "s", name: "Split and confirm", run: several(split) },
    { key: "m", name: "Merge with…", run: () => cluster && merge(), instant: true },
  ];

  const verdicts = [
    { key: "y", name: "Add it", run: () => judge("ORT", "added ") },
    { key: "n", name: "Keep it out", run: () => judge("UNREL", "kept out ") },
  ];

  function leaveSearch(event) {
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    search.blur();
  }

  async function load(at) {
    position = Math.max(0, at);
    start = found ? position - (position % found.page) : 0;
    found = await get("clusters", { q: search.value, start });
    if (position && position >= found.found) await load(found.found - 1);
  }

  async function browse(at, fresh = true) {
    if (fresh || !found.clusters[at - start]) await load(at);
    else position = at;
    const entry = found.clusters[position - start];
    await open(entry && !entry.reason ? leading(entry) : undefined);
  }

  /** Show the cluster that holds a word. */
  async function open(text) {
    cluster = text === undefined ? null : await get("cluster", { word: text });
    ticked.clear();
    await select(text);
    drawList();
  }

  async function select(text) {
    evidence = cluster && (await post("member", { word: text, words: cluster.words }));
    current = text;
    history.replaceState(null, "", `#clusters?${new URLSearchParams(cluster ? { word: text } : {})}`);
    drawDetail();
  }

  const listed = () =>
    cluster
      ? found.clusters.findIndex(({ words, reason }) => !reason && words.includes(current))
      : position - start;

  // A cluster that was decided on may have left its place in the list to the next one.
  const move = (step) =>
    browse(clamp(position + (step > 0 && listed() !== position - start ? 0 : step), found.found), false);

  function moveInside(step) {
    if (!cluster) return;
    const words = cluster.members.map((member) => member.word);
    return select(words[clamp(words.indexOf(current) + step, words.length)]);
  }

  async function reload(text) {
    await load(position);
    await open(text);
  }

  async function store(path, body, message) {
    await save(path, body, { flow: "clusters", parameters: { word: current } });
    say("Saved: ", message);
  }

  async function decide(path, body, stay, message) {
    await store(path, body, message);
    await reload(stay);
  }

  async function confirm() {
    await store("merge", { words: cluster.words }, [
      word(cluster.words.slice(0, WORDS_IN_ROW).join(", ")),
      " belong together",
    ]);
    await load(position);
    await move(1);
  }

  function judge(label, verb) {
    const { first, second } = cluster?.offers[0] ?? {};
    if (!second) return say("No word is offered here");
    return decide("answer", { first, second, label }, current, [verb, word(second)]);
  }

  function drop() {
    const stay = cluster.members.find((member) => member.word !== current).word;
    return decide("drop", { word: current, words: cluster.words }, stay, ["dropped ", word(current)]);
  }

  function tick(text = current) {
    if (!ticked.delete(text)) ticked.add(text);
    drawDetail();
  }

  function split() {
    const stay = cluster.members.find((member) => !ticked.has(member.word))?.word;
    if (!ticked.size || !stay) return say("First tick some of the words, but not all, with Space");
    return decide("split", { part: [...ticked], words: cluster.words }, stay, [
      "split off ",
      word([...ticked].join(", ")),
      ", and confirmed both parts",
    ]);
  }

  function merge() {
    pick({
      title: `Merge “${cluster.head}” with`,
      prompt: "Search for a word",
      async search(q, from) {
        const { clusters: items, found: total } = await post("candidates", {
          q,
          words: cluster.words,
          start: from,
        });
        return {
          items,
          total,
          note: items.length ? !q && "The model's nearest clusters and words." : "No other word found.",
        };
      },
      show: summary,
      choose({ head, words, reason }) {
        if (reason) return say(word(head), ` is not in the word list: ${reason}`);
        return decide("merge", { words: [...cluster.words, ...words] }, current, [
          "merged with ",
          word(head),
        ]);
      },
    });
  }

  function drawList() {
    const at = listed();
    const row = (each, index) =>
      h(
        "li",
        {
          role: "option",
          "aria-selected": String(index === at),
          onclick: () => queue(() => browse(start + index, false)),
        },
        listRow(each),
      );
    const turn = (name, to) =>
      to >= 0 && to < found.found && h("li.more", { onclick: () => queue(() => browse(to)) }, name);
    fill(
      list,
      turn("Previous clusters", start - 1),
      found.clusters.map(row),
      turn("More clusters", start + found.page),
    );
    reveal(list.querySelector("[aria-selected=true]"));
    const order = search.value ? `${figure(found.found)} found` : "most doubtful first";
    fill(tally, `${figure(found.reviewed)} of ${count(found.total, "cluster")} reviewed; ${order}`);
  }

  function memberRow({ word: text, frequency, marked: pieces }) {
    const toggle = (event) => (event.stopPropagation(), tick(text));
    return h(
      "li",
      { role: "option", "aria-selected": String(text === current), onclick: () => queue(() => select(text)) },
      h("input", {
        type: "checkbox",
        tabindex: -1,
        checked: ticked.has(text),
        "aria-label": `Tick ${text}`,
        onclick: toggle,
      }),
      h("span.grow", {}, marked(pieces), " ", text === cluster.head && h("span.tag", {}, "head")),
      h("span.note", {}, figure(frequency)),
    );
  }

  function drawDetail() {
    if (!cluster) {
      const { head, reason } = found.clusters[position - start] ?? {};
      let title = search.value ? "No word matches this search" : "There are no clusters yet";
      if (reason) title = [word(head), " is not in the word list"];
      const why = reason ?? (search.value && "nothing in the corpus holds these letters");
      return fill(
        detail,
        h("div.empty", {}, h("h1", {}, title), why && h("p", {}, `That is because ${why}.`)),
      );
    }
    const { members, head, status, doubt } = cluster;
    const { links, contexts } = evidence;
    const words = members.map((member) => member.word);
    const facts = [count(words.length, "spelling"), status, doubt > 0 && `doubt ${percent(doubt)}`];
    fill(
      detail,
      h("div.heading", {}, h("h1", {}, word(head)), h("p.note", {}, facts.filter(Boolean).join(" · "))),
      h(
        "div.actions",
        {},
        actions.map((action, index) => button(action, index ? "button" : "button.primary")),
      ),
      offer(cluster, verdicts),
      h(
        "div.columns",
        {},
        h(
          "div",
          {},
          h("h2", {}, "Spellings"),
          h("ul.list.members", { role: "listbox", "aria-label": "Spellings" }, members.map(memberRow)),
        ),
        linksOf(words, links, current, meanings, (text) => queue(() => select(text))),
      ),
      contexts.map((lines) => lines.length > 0 && concordance(lines)),
    );
    reveal(detail.querySelector("[aria-selected=true]"));
  }

  fill(root, h("aside", {}, search, tally, list), detail);
  bind([
    { key: "ArrowUp", name: "Previous cluster", run: () => move(-1), moves: true, hint: true },
    { key: "ArrowDown", name: "Next cluster", run: () => move(1), moves: true, hint: true },
    { key: "ArrowLeft", name: "Previous word", run: () => moveInside(-1), moves: true, hint: true },
    { key: "ArrowRight", name: "Next word", run: () => moveInside(1), moves: true, hint: true },
    ...actions,
    ...verdicts,
    undoing("clusters", ({ word: text }) => reload(text)),
    { key: "/", name: "Search", run: () => (search.focus(), search.select()), instant: true },
  ]);
  await browse(0);
  if (parameters.word) await open(parameters.word);
  position = Math.max(0, listed());
  return () => ticked.size || reload(current);
}
