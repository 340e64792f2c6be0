// Commands. One table gives a flow its keys, its buttons, its hints and its help.
//
// A command is {key, name, run, hint, moves}. `hint` puts it in the footer. One that `moves` decides nothing,
// so its key may be held down or typed ahead. An `instant` one opens a field, and cannot wait for the server:
// the letters that follow would be taken for commands.

import { attempt, queue } from "./api.js";
import { fill, h, modal } from "./dom.js";

const SYMBOLS = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  " ": "Space",
  PageUp: "PgUp",
  PageDown: "PgDn",
};
const HELP = { key: "?", name: "All keys", run: help, hint: true, moves: true };

let always = [];
let commands = [];

export const kbd = (key) => h("kbd", {}, SYMBOLS[key] ?? (key.length === 1 ? key.toUpperCase() : key));

const perform = (command) => (command.moves ? queue : attempt)(command.run);

export function button(command, selector = "button", ...content) {
  // The second click of a double click would decide on something that the user has not seen.
  const onclick = (event) => (command.moves || event.detail < 2) && perform(command);
  const attributes = { type: "button", "aria-keyshortcuts": command.key, onclick };
  return h(selector, attributes, command.key && kbd(command.key), content.length ? content : command.name);
}

/** Make these the keys of the page. */
export function bind(own) {
  commands = [...own, ...always, HELP];
  const hints = commands.filter((command) => command.hint).map((command) => button(command, "button.quiet"));
  fill(document.querySelector("#hints"), hints);
}

export function bindAlways(own) {
  always = own;
}

function help() {
  const rows = commands.filter(({ name }) => name).map(({ key, name }) => h("li", {}, kbd(key), name));
  modal("Keys", h("ul.keys", {}, rows));
}

/** On a keyboard for another script, a letter counts by its place. */
function keyOf({ key, code }) {
  if (/^\P{ASCII}$/u.test(key) && /^(Key|Digit)/.test(code)) return code.at(-1).toLowerCase();
  return key.length === 1 ? key.toLowerCase() : key;
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (!event.key || event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]"))
    return;
  if (target.matches("input:not([type=checkbox]), textarea")) {
    if (event.key === "Escape") target.blur();
    return;
  }
  const key = keyOf(event);
  if (target.matches("button, a") && (key === "Enter" || key === " ")) return;
  const control = event.ctrlKey || event.metaKey;
  if (event.altKey || (control && (key !== "z" || event.shiftKey))) return;
  const command = commands.find((each) => each.key === key);
  if (!command) return;
  event.preventDefault();
  if (command.instant) command.run();
  else if (command.moves || !event.repeat) perform(command);
});

// After a click, Enter and Space are the page's keys again, and do not press the same button twice.
document.addEventListener("click", (event) => event.detail && event.target.closest("button, a")?.blur());
