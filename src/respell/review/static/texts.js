// Proofreading starts here: paste or open a text, or go back to a stored one.

import { attempt, download, folder, get, remove, upload } from "./api.js";
import { count, fill, h, input, say, word } from "./dom.js";
import { bind, button } from "./keys.js";

export async function texts(root) {
  const area = h("textarea.word", {
    "aria-label": "Text",
    placeholder: "Paste a text here",
    dir: "auto",
    spellcheck: "false",
    onkeydown,
  });
  const encoding = input("Encoding", { value: "utf-8", size: 9 });
  const chooser = h("input", { type: "file", hidden: true, onchange: () => take(chooser.files[0]) });
  const stored = h("section", { "aria-label": "Stored texts" });
  const start = { key: "Ctrl+Enter", name: "Normalize", run: () => add({}, new Blob([area.value])) };
  const open = { key: "o", name: "Open a file", run: () => chooser.click(), instant: true };

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) attempt(start.run);
  }

  function take(file) {
    if (file)
      attempt(() =>
        add({ name: file.name, encoding: encoding.value }, file).finally(() => (chooser.value = "")),
      );
  }

  async function add(query, blob) {
    const meter = h("progress", { "aria-label": "Normalizing" });
    const advance = ({ share }) => share && (meter.value = share);
    const timer = setInterval(() => get("texts/progress").then(advance, () => {}), 1000);
    say(meter, " Normalizing…");
    const { id, known } = await upload("texts", query, blob).finally(() => (clearInterval(timer), say()));
    location.hash = `proofread?text=${id}${known ? "&known=1" : ""}`;
  }

  async function forget({ id, name }) {
    if (!confirm(`Delete “${name}” and its corrections for good?`)) return;
    await remove(`texts/${id}`);
    await list();
  }

  async function list() {
    const { texts: all } = await get("texts");
    const row = (text) =>
      h(
        "li",
        {},
        h("a.grow", { href: `#proofread?text=${text.id}` }, word(text.name)),
        h(
          "span.note",
          {},
          `${text.time} · ${count(text.words, "word")} · ${text.decided} checked · ${text.doubtful} doubtful`,
        ),
        button({ name: "Delete", run: () => forget(text) }, "button.quiet"),
      );
    const pairs =
      all.some(({ decided }) => decided) &&
      button({ name: "Download all corrections as pairs", run: () => download("texts/pairs") });
    fill(
      stored,
      all.length > 0 && [
        h("div.heading", {}, h("h2", {}, "Stored texts"), pairs),
        h("ul.stored", {}, all.map(row)),
      ],
    );
  }

  const dropping = {
    ondragover: (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
    ondrop: (event) =>
      event.dataTransfer.files.length && (event.preventDefault(), take(event.dataTransfer.files[0])),
  };
  const form = h(
    "section.card",
    dropping,
    h("h1", {}, "Proofread a text"),
    h("p.note", {}, `Plain text of up to ${folder.limit / 1e6} MB. It stays on this machine.`),
    area,
    h(
      "div.actions",
      {},
      button(start, "button.primary"),
      h("span.grow"),
      button(open),
      h("label.note", {}, "Encoding ", encoding),
      chooser,
    ),
  );
  fill(root, h("div.start", {}, form, stored));
  bind([start, open, { key: "t", name: "Type or paste a text", run: () => area.focus(), instant: true }]);
  await list();
  area.focus();
  return list;
}
