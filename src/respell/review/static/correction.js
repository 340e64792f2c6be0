// The field for typing a correction. Only the user's own step away from it discards what was typed.

import { queue } from "./api.js";
import { input } from "./dom.js";

/** `current()` gives the text of the word on show, and `decide(text)` saves another. */
export function correctionField(current, decide) {
  const node = input("Type a correction  ( E )", {
    class: { word: true },
    onfocus: offer,
    oninput,
    onkeydown,
  });
  // An emptied field is a correction too.
  let typed = false;

  function oninput() {
    typed = true;
  }

  function offer() {
    if (typed) return;
    node.value = current();
    node.select();
  }

  function clear() {
    typed = false;
    node.value = "";
  }

  /** Hand over the text at once, so that the field is free for the next while this one is saved. */
  function take() {
    const text = typed ? node.value : undefined;
    clear();
    node.blur();
    return () =>
      decide(text ?? current()).catch((error) => {
        if (text !== undefined && !typed) [typed, node.value] = [true, text];
        throw error;
      });
  }

  function onkeydown(event) {
    if (event.key === "Escape") clear();
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    queue(take());
  }

  /** Follow the page to another word, or to a new text of this one. */
  function follow(moved) {
    if (document.activeElement === node) offer();
    else if (moved || !typed) clear();
  }

  return { node, follow, accept: () => take()(), discard: () => document.activeElement === node || clear() };
}
