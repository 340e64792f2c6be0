// A page of a text beside its normalization, and the list of its doubtful words.

import { bar, count, figure, fill, h, marked, percent, reveal, word } from "./dom.js";
import { button } from "./keys.js";

export const plain = (pieces) => pieces.map(([text]) => text).join("");
export const spelled = (pieces, absent = "(deleted)") =>
  plain(pieces) ? marked(pieces) : h("span.note", {}, absent);

export function drawSheet(node, view, samePage) {
  const drawToken = (token, side) => {
    const { number, doubtful, decided, joined } = token;
    const states = { current: number === view.word.number, ...(side === "text" && { doubtful, decided }) };
    const content = spelled(token[side], joined ? "(joined)" : undefined);
    return h("span.token", { "data-number": number, class: states }, content);
  };
  const side = (tokens, name) =>
    h(
      "p",
      { dir: "auto", class: { [name]: true } },
      tokens.map((token, index) => [index > 0 && token.gap, drawToken(token, name)]),
    );
  const lines = [...Map.groupBy(view.words, ({ line }) => line)].map(([line, tokens]) =>
    h("div.line", {}, h("span.number", {}, line), side(tokens, "source"), side(tokens, "text")),
  );
  const key = h(
    "span.legend",
    {},
    h("mark", {}, "changed"),
    h("span.token.doubtful", {}, "doubtful"),
    h("span.token.decided", {}, "checked"),
  );
  const titles = [h("span"), h("h2", {}, "Original"), h("div.heading", {}, h("h2", {}, "Normalized"), key)];
  const top = node.scrollTop;
  fill(node, h("div.line.titles", {}, titles), lines);
  node.scrollTop = top;
  reveal(node.querySelector(".text .current"), samePage ? "nearest" : "center");
}

/** A long list comes in parts. `follow` takes the rank of a doubt, and goes there. */
export function drawDoubts(node, view, follow) {
  const { doubtful, decided } = view.summary;
  const end = view.listed + view.doubtful.length;
  const row = (token) =>
    h(
      "li",
      { role: "option", "aria-selected": String(token.number === view.word.number) },
      h("span.grow", {}, word(plain(token.source)), " → ", marked(token.text)),
      h("span.note", {}, percent(token.confidence)),
    );
  const rows = view.doubtful.map(row);
  const onclick = ({ target }) => {
    const index = rows.indexOf(target.closest("li"));
    if (index >= 0) follow(view.listed + index);
  };
  const turn = (name, rank) => button({ name, run: () => follow(rank), moves: true }, "button.quiet");
  fill(
    node,
    h(
      "div.heading",
      {},
      h("h2", {}, doubtful ? count(doubtful, "doubtful word") : "No doubtful words left"),
      h("span.note", {}, `${figure(decided)} checked`),
    ),
    bar(doubtful ? decided / (decided + doubtful) : 1, "Checked"),
    h("ul.list", { role: "listbox", "aria-label": "Least certain first", onclick }, rows),
    view.doubtful.length < doubtful &&
      h(
        "div.heading",
        {},
        h("span.note.grow", {}, `${figure(view.listed + 1)} to ${figure(end)}`),
        view.listed > 0 && turn("Earlier", view.listed - 1),
        end < doubtful && turn("More", end),
      ),
  );
  reveal(node.querySelector("[aria-selected=true]"));
}
