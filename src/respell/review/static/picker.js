// A dialog to search for something and choose it, by keyboard or mouse.

import { queue, searching } from "./api.js";
import { clamp, fill, h, input, modal, reveal } from "./dom.js";

/** `search(text)` gives `{items, note}`; `show(item)` gives a row's content. */
export function pick({ title, prompt, search, show, choose }) {
  let items = [];
  let at = 0;
  const list = h("ul.list", { role: "listbox", "aria-label": "Results" });
  const note = h("p.note");
  const field = input(prompt, { autofocus: true, oninput: searching(load), onkeydown });
  const dialog = modal(title, field, list, note);
  queue(load);

  async function load() {
    const found = await search(field.value);
    ({ items } = found);
    at = 0;
    fill(note, found.note);
    draw();
  }

  function draw() {
    const row = (item, index) =>
      h(
        "li",
        { role: "option", "aria-selected": String(index === at), onclick: () => queue(() => take(item)) },
        show(item),
      );
    fill(list, items.map(row));
    reveal(list.children[at]);
  }

  function take(item) {
    if (!item || !dialog.open) return;
    dialog.close();
    return choose(item);
  }

  function onkeydown(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    queue(() => {
      if (!step) return take(items[at]);
      at = clamp(at + step, items.length);
      draw();
    });
  }
}
