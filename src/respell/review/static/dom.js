// Building the page. Users' text only ever becomes text nodes, never markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("button.primary", {onclick}, "Text")`. Children that are false, null or empty are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "class") classes.push(...Object.keys(value).filter((key) => value[key]));
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.classList.add(...classes);
  node.append(...present(children));
  return node;
}

export const fill = (node, ...children) => node.replaceChildren(...present(children));

export const figure = (number) => number.toLocaleString("en");
export const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
export const clamp = (index, length) => Math.max(0, Math.min(index, length - 1));

/** Never 0% or 100% for what is only nearly so. */
export function percent(share) {
  if (share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}

export const word = (text) => h("bdi.word", {}, text);
export const marked = (pieces) =>
  word(pieces.map(([text, differs]) => (differs ? h("mark", {}, text) : text)));
export const bar = (share, name) => h("progress", { max: 1, value: share, "aria-label": name });
export const tag = (label, meanings) => h("span.tag", { class: stance(meanings[label]) }, label);
export const stance = ({ variants }) => ({ yes: variants === true, no: variants === false });

export const input = (name, attributes = {}) =>
  h("input", {
    "aria-label": name,
    placeholder: name,
    dir: "auto",
    autocomplete: "off",
    spellcheck: "false",
    ...attributes,
  });

/** Keywords in context, aligned on the word. */
export const concordance = (lines) =>
  h(
    "div.concordance",
    {},
    lines.map(([left, middle, right]) =>
      h(
        "p",
        { dir: "auto", title: `${left.trim()} ${middle} ${right.trim()}` },
        h("span.left", {}, h("span", {}, left)),
        h("b", {}, middle),
        h("span.right", {}, right),
      ),
    ),
  );

export const reveal = (node, block = "nearest") => node?.scrollIntoView({ block });

export function say(...message) {
  fill(document.querySelector("#status"), message);
}

export function complain(message) {
  fill(document.querySelector("#problem"), message);
}

export function modal(title, ...children) {
  const close = h(
    "button.quiet",
    { type: "button", onclick: () => dialog.close() },
    h("kbd", {}, "Esc"),
    "Close",
  );
  const dialog = h(
    "dialog",
    { "aria-label": title, translate: "no", onclose: () => dialog.remove() },
    h("div.heading", {}, h("h2", {}, title), close),
    children,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
