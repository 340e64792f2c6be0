// A cluster's links as a drawing: the words on a ring, and a line for each link.

const [WIDTH, HEIGHT] = [560, 250];
export const MOST_WORDS = 16;

function shape(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

export function graph(words, links, current, meanings, select) {
  const places = new Map(
    words.map((text, index) => {
      const angle = Math.PI + (2 * Math.PI * index) / words.length;
      return [text, { x: 125 * Math.cos(angle), y: 92 * Math.sin(angle), side: Math.cos(angle) }];
    }),
  );
  const lines = links.map(({ first, second, probability, label }) => {
    const [from, to] = [places.get(first), places.get(second)];
    const kind = { true: "yes", false: "no" }[meanings[label]?.variants] ?? "guess";
    return shape("line", {
      x1: from.x,
      y1: from.y,
      x2: to.x,
      y2: to.y,
      class: `${kind} ${first === current || second === current ? "own" : ""}`,
      "stroke-width": kind === "guess" ? 0.5 + 3 * probability : 3.5,
    });
  });
  const nodes = [...places].map(([text, { x, y, side }]) => {
    const upright = Math.abs(side) < 0.1;
    const name = {
      x: upright ? x : x + 12 * Math.sign(side),
      y: upright ? y + 19 * Math.sign(y) : y * 1.06,
      "text-anchor": upright ? "middle" : side < 0 ? "end" : "start",
    };
    const node = shape(
      "g",
      { class: text === current ? "own" : "" },
      shape("circle", { cx: x, cy: y, r: 5.5 }),
      shape("text", name, text),
    );
    node.addEventListener("click", () => select(text));
    return node;
  });
  const height = words.length > 2 ? HEIGHT : 60;
  const box = `${-WIDTH / 2} ${-height / 2} ${WIDTH} ${height}`;
  return shape("svg", { viewBox: box, class: "graph", "aria-hidden": "true" }, ...lines, ...nodes);
}
