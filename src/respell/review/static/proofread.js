// Proofread one text beside its normalization.

import { Decisions, download, get, post, queue } from "./api.js";
import { correctionField } from "./correction.js";
import { clamp, figure, fill, h, percent, reveal, say, word } from "./dom.js";
import { bind, button } from "./keys.js";
import { drawDoubts, drawSheet, plain, spelled } from "./sheet.js";
import { texts } from "./texts.js";
import { tuning } from "./tuning.js";

export async function proofread(root, parameters) {
  if (!parameters.text) return texts(root);
  const path = `texts/${Number(parameters.text)}`;
  const decisions = new Decisions(path);
  const heading = h("div.heading");
  const sheet = h("div.sheet", { onclick: ({ target }) => clicked(target.closest("[data-number]")) });
  const choices = h("div", { "aria-live": "polite" });
  const correction = correctionField(() => plain(view.word.text), decide);
  const actions = h("div.actions");
  const waiting = h("section.waiting", { "aria-label": "Doubtful words" });
  const training = tuning(stay);
  let view;
  let all = false;
  // The word of the latest decision, if others like it are still unchecked.
  let latest;
  // On the list of doubts, a decision leads to the next doubt. While reading, it leaves the place alone.
  let following = true;

  const accept = { key: "Enter", name: "Accept", run: correction.accept };
  const alike = { key: "a", name: "Decide for every word spelled like this", run: toggleAll, moves: true };
  const same = { key: "s", name: "The latest decision for all alike", run: () => latest && spread(latest) };
  const join = { key: "j", name: "Join with the next word", run: joinNext };
  const option = (index) => ({
    key: String(index + 1),
    name: index === 0 && "Pick a candidate by its number",
    run: () => view.word.options[index] && (correction.discard(), decide(view.word.options[index].text)),
  });
  const downloads = [
    { key: "d", name: "Download text", run: () => download(`${path}/corrected`) },
    {
      key: "f",
      name: "Download pairs",
      run: () => (view.summary.decided ? download(`${path}/pairs`) : say("No word is checked yet")),
    },
  ];
  const pages = [
    { key: "PageUp", name: "Previous page", run: () => back(view.words[0]), moves: true },
    { key: "PageDown", name: "Next page", run: () => read({ after: view.words.at(-1).number }), moves: true },
  ];

  function clicked(node) {
    if (node) queue(() => read({ word: node.dataset.number }));
  }

  async function show(place) {
    const before = view;
    view = await get(path, place);
    const moved = before?.word.number !== view.word.number;
    if (moved) all = false;
    correction.follow(moved);
    history.replaceState(null, "", `#proofread?text=${view.summary.id}&word=${view.word.number}`);
    drawHeading();
    drawSheet(sheet, view, before?.page === view.page);
    drawWord();
    drawDoubts(waiting, view, (rank) => queue(() => follow(rank)));
  }

  function stay() {
    return show({ word: view.word.number });
  }

  function read(place) {
    following = false;
    return show(place);
  }

  const back = ({ number }) => read({ word: Math.max(number - 1, 0) });

  function follow(rank) {
    if (!view.summary.doubtful) return;
    following = true;
    return show({ doubt: clamp(rank, view.summary.doubtful) });
  }

  /** From a word that is no longer on the list, the next doubt is the one that took its place, or else the first. */
  const nextDoubt = () => (view.word.doubtful ? view.rank + 1 : view.rank % view.summary.doubtful);

  /** Save a decision on a word, and show that word as it then stands. */
  async function save(route, { number, source }, body) {
    const { action, count } = await post(`${path}/${route}`, {
      word: number,
      source: plain(source),
      ...body,
    });
    decisions.push({ action, number });
    all = false;
    await show({ word: number });
    const text = plain(view.word.text);
    latest = view.word.unchecked ? view.word : undefined;
    say(
      "Saved ",
      word(plain(view.word.source)),
      " → ",
      text ? word(text) : "nothing",
      count > 1 && `, ${figure(count)} times`,
      latest && [" ", button(same, "button.quiet", `Same for ${figure(latest.unchecked)} more`)],
    );
  }

  async function decide(text) {
    await save("decide", view.word, { text, everywhere: all });
    if (following) await follow(nextDoubt());
  }

  /** The page stays on the new word, which may need another spelling. */
  function joinNext() {
    return save("join", view.word);
  }

  async function spread(decided) {
    const { number } = view.word;
    await save("decide", decided, { text: plain(decided.text), everywhere: true });
    await show({ word: number });
    if (following && view.word.decided && number !== decided.number) await follow(nextDoubt());
  }

  function toggleAll() {
    if (view.word.decided && view.word.unchecked) return spread(view.word);
    all = !all;
    drawWord();
  }

  async function undo() {
    const undone = await decisions.undo(`${path}/undo`);
    if (!undone) return;
    latest = undefined;
    await show({ word: undone.number });
    say("Took back the decision on ", word(plain(view.word.source)));
  }

  function drawHeading() {
    const { summary, page } = view;
    const turn = (command, possible) =>
      Object.assign(button(command, "button.quiet", ""), { disabled: !possible, ariaLabel: command.name });
    fill(
      heading,
      h("h1.grow", {}, word(summary.name)),
      summary.pages > 1 && [
        turn(pages[0], page > 0),
        h("span.note", {}, `${page + 1} of ${figure(summary.pages)}`),
        turn(pages[1], page + 1 < summary.pages),
      ],
      [training.retrain, ...downloads].map((command) => button(command)),
    );
  }

  function drawWord() {
    const { source, line, options, decided, unchecked, alike: others } = view.word;
    const candidate = ({ marked, probability, original, current }, index) => {
      const notes = [original && "unchanged", probability != null && percent(probability)].filter(Boolean);
      const content = [h("span.grow", {}, spelled(marked)), h("span.note", {}, notes.join(" · ") || "yours")];
      return Object.assign(button(option(index), "button.candidate", content), {
        ariaPressed: String(current),
      });
    };
    fill(
      choices,
      h("div.heading", {}, h("h2", {}, `Line ${figure(line)}`), decided && h("span.done", {}, "✓ checked")),
      h("p.specimen", {}, word(plain(source))),
      options.map(candidate),
    );
    const scope =
      decided && unchecked
        ? `Same for ${figure(unchecked)} more`
        : `${all ? "✓ " : ""}All ${figure(others + 1)} alike`;
    fill(
      actions,
      button(accept, "button.primary"),
      button(join, "button", "Join"),
      others > 0 && Object.assign(button(alike, "button", scope), { ariaPressed: String(all) }),
    );
  }

  bind([]);
  await show({ word: parameters.word });
  following = !parameters.word || view.word.doubtful;
  fill(
    root,
    h("section.card", { "aria-label": "Text" }, heading, training.node, sheet),
    h(
      "aside",
      {},
      h("section.card.decision", { "aria-label": "Word" }, choices, correction.node, actions),
      waiting,
    ),
  );
  reveal(sheet.querySelector(".text .current"), "center");
  if (parameters.known) say("This text was stored already. Here it is, with your corrections.");
  training.poll();
  const step = (key, name, run) => ({ key, name, run, moves: true, hint: true });
  bind([
    accept,
    ...Array.from({ length: 9 }, (_, index) => option(index)),
    { key: "e", name: "Type a correction", run: () => correction.node.focus(), instant: true },
    join,
    alike,
    same,
    step("ArrowUp", "Previous doubt", () => follow(view.rank - 1)),
    step("ArrowDown", "Next doubt", () => follow(nextDoubt())),
    step("ArrowLeft", "Previous word", () => back(view.word)),
    step("ArrowRight", "Next word", () => read({ after: view.word.number })),
    ...pages,
    { key: "z", name: "Undo", run: undo, hint: true },
    training.retrain,
    ...downloads,
    { key: "t", name: "Other texts", run: () => (location.hash = "proofread"), hint: true },
  ]);
  return () => (training.poll(), stay());
}
