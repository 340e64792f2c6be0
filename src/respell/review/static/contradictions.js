// Choose among labels that contradict each other.

import { get } from "./api.js";
import { clamp, count, fill, h, say, tag, word } from "./dom.js";
import { decide, undoing } from "./history.js";
import { bind, button } from "./keys.js";

export async function contradictions(root) {
  const meanings = await get("meanings");
  const card = h("section.card", { "aria-label": "Contradiction" });
  const undo = undoing("contradictions", load);
  let found;
  let at = 0;

  const both = ({ first, second }) => [word(first), " · ", word(second)];

  async function load() {
    ({ contradictions: found } = await get("contradictions"));
    draw(0);
  }

  async function reverse(links) {
    const [{ first, second }] = links;
    const body = { firsts: links.map((link) => link.first), seconds: links.map((link) => link.second) };
    await decide("reverse", body, { flow: "contradictions", parameters: { first, second } });
    say("Saved: turned round ", links.length > 1 ? count(links.length, "label") : both(links[0]));
    await load();
  }

  function choice(link, index) {
    const { label, time, source, overruled } = link;
    const command = {
      key: index < 9 ? String(index + 1) : undefined,
      name: `${link.first} · ${link.second} is wrong`,
      run: () => reverse([link]),
    };
    const origin = `${new Date(time).toLocaleString()}, from ${source === "review" ? "this page" : source}`;
    const node = button(
      command,
      "button.candidate",
      h("span.grow", {}, both(link)),
      h("span.note", {}, overruled && h("b", {}, "set aside · "), origin),
      tag(label, meanings),
    );
    return { command, node };
  }

  function draw(step) {
    at = clamp(at + step, found.length);
    if (!found.length) {
      bind([undo]);
      return fill(card, h("div.empty", {}, h("h1", {}, "No labels contradict each other")));
    }
    const { circle, overruled } = found[at];
    const choices = circle.map(choice);
    const keep = { key: "Enter", name: "The later answers are right", run: () => reverse(overruled) };
    fill(
      card,
      h(
        "div.heading",
        {},
        h("h1", {}, "Which label is wrong?"),
        h("p.note", {}, `${at + 1} of ${found.length}`),
      ),
      h("p.note", {}, "These cannot all be right. The one that you choose is turned round."),
      h(
        "div",
        {},
        choices.map(({ node }) => node),
      ),
      h(
        "div.actions",
        {},
        button(keep, "button.primary"),
        h(
          "p.note",
          {},
          "That turns round ",
          overruled.map((link, index) => [index > 0 && ", ", both(link)]),
        ),
      ),
    );
    bind([
      ...choices.map(({ command }) => command).filter(({ key }) => key),
      keep,
      { key: "ArrowUp", name: "Previous", run: () => draw(-1), moves: true, hint: true },
      { key: "ArrowDown", name: "Next", run: () => draw(1), moves: true, hint: true },
      undo,
    ]);
  }

  fill(root, card);
  await load();
}
