// Proofread one text beside its normalization.

import { attempt, Decisions, download, get, post, queue } from "./api.js";
import { bar, clamp, count, figure, fill, h, input, marked, percent, reveal, say, word } from "./dom.js";
import { bind, button } from "./keys.js";
import { texts } from "./texts.js";

const plain = (pieces) => pieces.map(([text]) => text).join("");
const spelled = (pieces) => (plain(pieces) ? marked(pieces) : h("span.note", {}, "(deleted)"));

export async function proofread(root, parameters) {
  if (!parameters.text) return texts(root);
  const path = `texts/${Number(parameters.text)}`;
  const decisions = new Decisions(path);
  const heading = h("div.heading");
  const sheet = h("div.sheet", { onclick: ({ target }) => clicked(target.closest("[data-number]")) });
  const choices = h("div", { "aria-live": "polite" });
  const correction = input("Type a correction  ( E )", { class: { word: true }, onfocus, onkeydown });
  const everywhere = h("div");
  const waiting = h("section.waiting", { "aria-label": "Doubtful words" });
  let view;
  let all = false;
  // On the list of doubts, a decision leads to the next doubt. While reading, it leaves the place alone.
  let following = true;

  const accept = {
    key: "Enter",
    name: "Accept",
    run: () => decide(correction.value || plain(view.word.text)),
  };
  const toggle = {
    key: "a",
    name: "Decide for every word spelled like this",
    run: () => ((all = !all), drawWord()),
    moves: true,
  };
  const option = (index) => ({
    key: String(index + 1),
    name: index === 0 && "Pick a candidate by its number",
    run: () => view.word.options[index] && decide(view.word.options[index].text),
  });
  const downloads = [
    { key: "d", name: "Download text", run: () => download(`${path}/corrected`) },
    {
      key: "f",
      name: "Download pairs",
      run: () => (view.summary.decided ? download(`${path}/pairs`) : say("No word is checked yet")),
    },
  ];

  function onkeydown(event) {
    if (event.key === "Escape") correction.value = "";
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    attempt(() => decide(correction.value));
  }

  function onfocus() {
    if (correction.value) return;
    correction.value = plain(view.word.text);
    correction.select();
  }

  function clicked(node) {
    if (node) queue(() => read(Number(node.dataset.number)));
  }

  async function show(number) {
    const before = view;
    view = await get(path, { word: number });
    if (before?.word.number !== view.word.number) correction.value = "";
    all = false;
    history.replaceState(null, "", `#proofread?text=${view.summary.id}&word=${view.word.number}`);
    drawSheet(before?.page === view.page);
    drawWord();
    drawWaiting();
  }

  function read(number) {
    following = false;
    return show(clamp(number, view.summary.words));
  }

  const place = () => view.doubtful.findIndex(({ number }) => number === view.word.number);

  function follow(index) {
    if (!view.doubtful.length) return;
    following = true;
    return show(view.doubtful[clamp(index, view.doubtful.length)].number);
  }

  async function decide(text) {
    const { number, source } = view.word;
    const at = place();
    const { action, count: times } = await post(`${path}/decide`, { word: number, text, everywhere: all });
    decisions.push({ action, number });
    correction.value = "";
    correction.blur();
    say(
      "Saved ",
      word(plain(source)),
      " → ",
      text.trim() ? word(text) : "nothing",
      times > 1 && `, ${times} times`,
    );
    await show(number);
    if (following) await follow(at);
  }

  async function undo() {
    const undone = await decisions.undo(`${path}/undo`);
    if (!undone) return;
    await show(undone.number);
    say("Took back the decision on ", word(plain(view.word.source)));
  }

  function drawSheet(samePage) {
    const { summary, page, words } = view;
    const turn = (command, possible) =>
      summary.pages > 1 &&
      Object.assign(button(command, "button.quiet", ""), { disabled: !possible, ariaLabel: command.name });
    fill(
      heading,
      h("h1.grow", {}, word(summary.name)),
      turn(pages[0], page > 0),
      summary.pages > 1 && h("span.note", {}, `${page + 1} of ${figure(summary.pages)}`),
      turn(pages[1], page + 1 < summary.pages),
      downloads.map((command) => button(command)),
    );
    const side = (tokens, name) =>
      h(
        "p",
        { dir: "auto", class: { [name]: true } },
        tokens.map((token, index) => [index > 0 && token.gap, drawToken(token, name)]),
      );
    const lines = [...Map.groupBy(words, ({ line }) => line)].map(([line, tokens]) =>
      h("div.line", {}, h("span.number", {}, line), side(tokens, "source"), side(tokens, "text")),
    );
    const key = h(
      "span.legend",
      {},
      h("mark", {}, "changed"),
      h("span.token.doubtful", {}, "doubtful"),
      h("span.token.decided", {}, "checked"),
    );
    const top = sheet.scrollTop;
    fill(
      sheet,
      h(
        "div.line.titles",
        {},
        h("span"),
        h("h2", {}, "Original"),
        h("div.heading", {}, h("h2", {}, "Normalized"), key),
      ),
      lines,
    );
    sheet.scrollTop = top;
    reveal(sheet.querySelector(".text .current"), samePage ? "nearest" : "center");
  }

  function drawToken(token, side) {
    const { number, doubtful, decided } = token;
    const states = { current: number === view.word.number, ...(side === "text" && { doubtful, decided }) };
    return h("span.token", { "data-number": number, class: states }, spelled(token[side]));
  }

  function drawWord() {
    const { source, line, options, decided, alike } = view.word;
    const candidate = ({ marked: pieces, probability, original, current }, index) => {
      const node = button(
        option(index),
        "button.candidate",
        h("span.grow", {}, spelled(pieces)),
        h(
          "span.note",
          {},
          [original && "unchanged", probability != null && percent(probability)]
            .filter(Boolean)
            .join(" · ") || "yours",
        ),
      );
      node.ariaPressed = String(current);
      return node;
    };
    fill(
      choices,
      h("div.heading", {}, h("h2", {}, `Line ${figure(line)}`), decided && h("span.done", {}, "✓ checked")),
      h("p.specimen", {}, word(plain(source))),
      options.map(candidate),
    );
    const scope =
      alike > 0 &&
      Object.assign(button(toggle, "button", `${all ? "✓ " : ""}All ${figure(alike + 1)} alike`), {
        ariaPressed: String(all),
      });
    fill(everywhere, h("div.actions", {}, button(accept, "button.primary"), scope));
  }

  function drawWaiting() {
    const { doubtful, decided } = view.summary;
    const at = place();
    const row = (token, index) =>
      h(
        "li",
        { role: "option", "aria-selected": String(index === at), onclick: () => queue(() => follow(index)) },
        h("span.grow", {}, word(plain(token.source)), " → ", marked(token.text)),
        h("span.note", {}, percent(token.confidence)),
      );
    fill(
      waiting,
      h(
        "div.heading",
        {},
        h("h2", {}, doubtful ? count(doubtful, "doubtful word") : "No doubtful words left"),
        h("span.note", {}, `${figure(decided)} checked`),
      ),
      bar(doubtful ? decided / (decided + doubtful) : 1, "Checked"),
      h("ul.list", { role: "listbox", "aria-label": "Least certain first" }, view.doubtful.map(row)),
    );
    reveal(waiting.querySelector("[aria-selected=true]"));
  }

  const pages = [
    { key: "PageUp", name: "Previous page", run: () => read(view.words[0].number - 1), moves: true },
    { key: "PageDown", name: "Next page", run: () => read(view.words.at(-1).number + 1), moves: true },
  ];
  bind([]);
  await show(parameters.word);
  following = !parameters.word || view.word.doubtful;
  fill(
    root,
    h("section.card", { "aria-label": "Text" }, heading, sheet),
    h(
      "aside",
      {},
      h("section.card.decision", { "aria-label": "Word" }, choices, correction, everywhere),
      waiting,
    ),
  );
  reveal(sheet.querySelector(".text .current"), "center");
  bind([
    accept,
    ...Array.from({ length: 9 }, (_, index) => option(index)),
    { key: "e", name: "Type a correction", run: () => correction.focus(), instant: true },
    toggle,
    { key: "ArrowUp", name: "Previous doubt", run: () => follow(place() - 1), moves: true, hint: true },
    { key: "ArrowDown", name: "Next doubt", run: () => follow(place() + 1), moves: true, hint: true },
    {
      key: "ArrowLeft",
      name: "Previous word",
      run: () => read(view.word.number - 1),
      moves: true,
      hint: true,
    },
    { key: "ArrowRight", name: "Next word", run: () => read(view.word.number + 1), moves: true, hint: true },
    ...pages,
    { key: "z", name: "Undo", run: undo, hint: true },
    ...downloads,
    { key: "t", name: "Other texts", run: () => (location.hash = "proofread"), hint: true },
  ]);
  return () => show(view.word.number);
}
