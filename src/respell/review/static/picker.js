// A dialog to search for something and choose it, by keyboard or mouse.

import { queue, searching } from "./api.js";
import { clamp, fill, h, input, modal, reveal } from "./dom.js";

/** `search(text, start)` gives some `items` of the `total`, and a `note`; `show(item)` gives a row's content. */
export function pick({ title, prompt, search, show, choose }) {
  let items = [];
  let at = 0;
  let total = 0;
  const list = h("ul.list", { role: "listbox", "aria-label": "Results", onscroll: searching(extend) });
  const note = h("p.note");
  const field = input(prompt, { autofocus: true, oninput: searching(load), onkeydown });
  const dialog = modal(title, field, list, note);
  queue(load);

  async function load() {
    const found = await search(field.value, 0);
    ({ items, total } = found);
    at = 0;
    fill(note, found.note);
    draw();
  }

  /** Fetch further matches as the end of the list comes near. */
  async function extend() {
    if (items.length >= total || list.scrollTop + 2 * list.clientHeight < list.scrollHeight) return;
    const { items: more } = await search(field.value, items.length);
    list.append(...more.map((item, index) => row(item, items.length + index)));
    items.push(...more);
  }

  function row(item, index) {
    const onclick = () => queue(() => take(item));
    return h("li", { role: "option", "aria-selected": String(index === at), onclick }, show(item));
  }

  function draw() {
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
