// Answer a model's questions about words, and check a random sample to learn how often it is right.

import { Decisions, get, post, queue } from "./api.js";
import { concordance, count, fill, h, input, marked, say, word } from "./dom.js";
import { bind, button } from "./keys.js";
import { pick } from "./picker.js";
import { standing } from "./standing.js";

const DEPENDS = "?";
const MOST_CANDIDATES = 5;
const WORDS = {
  prompt: "What is this word in modern spelling? Your answer holds wherever it stands.",
  depends: "It depends",
  meaning: "depends on its place",
};
const TOKENS = {
  prompt: "What is this word in modern spelling, in this line? Your answer only measures the model.",
  depends: "Cannot tell",
  meaning: "cannot be told",
};

export const questions = (root) => ask(root, 0, WORDS);
export const sample = (root) => ask(root, 1, TOKENS);

async function ask(root, sample, wording) {
  const decisions = new Decisions(`questions/${sample}`);
  const card = h("section.card", { "aria-label": "Question", "aria-live": "polite" });
  const options = h("div.options");
  const field = input("Type the modern form  ( E )", { class: { word: true }, oninput: keep, onkeydown });
  const panel = standing(sample, () => queue(refresh));
  let question;
  let revisiting = false;

  const told = (answer) => (answer === DEPENDS ? wording.meaning : ["→ ", word(answer)]);
  const next = async () => show(await get("questions", { sample }), false);
  const revisit = async ({ key }) => show(await get("questions", { key }), true);
  // The question on show stays, with its candidates in their places: the user may be about to press a key.
  const refresh = () => (question ? panel.update() : next());

  const picks = Array.from({ length: MOST_CANDIDATES }, (_, at) => ({
    key: String(at + 1),
    name: at === 0 && "Pick a candidate (1 to 5)",
    run: () => question?.candidates[at] && answer(question.candidates[at].text),
  }));
  const stays = { key: "0", name: "Stays as it is", run: () => question && answer(question.word) };
  const depends = { key: "d", name: wording.depends, run: () => answer(DEPENDS) };
  const skip = { key: "ArrowRight", name: "Skip", run: onward };
  const clear = { key: "x", name: "Take the answer back", run: () => question?.answer && answer("") };
  const type = { key: "e", name: "Type the modern form", run: edit, instant: true };
  const save = { key: "Enter", name: "Save", run: () => field.value.trim() && answer(field.value) };
  const actions = h("div.actions");
  const choices = h("section.answers", { "aria-label": "Answers" }, options, h("div.typing", {}, field, button(save)), actions);

  // What is typed stays with its question, through a skip, another tab or a reload.
  const draft = () => `${decisions.key}/${question.key}`;

  function keep() {
    sessionStorage.setItem(draft(), field.value);
  }

  function edit() {
    if (!question) return;
    field.focus();
    if (field.value) return;
    field.value = [question.answer, question.candidates[0].text].find((text) => text && text !== DEPENDS);
    field.select();
  }

  function onkeydown(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    const asked = question;
    queue(() => asked === question && save.run());
  }

  async function answer(text) {
    if (!question) return;
    const { key } = question;
    const { action, answer: saved } = await post("questions/answer", { key, answer: text });
    decisions.push({ action, key });
    sessionStorage.removeItem(draft());
    say(saved ? ["Saved ", word(question.word), " ", told(saved)] : ["Took back the answer for ", word(question.word)]);
    await next();
  }

  async function onward() {
    if (question && !revisiting) await post("questions/skip", { key: question.key });
    await next();
  }

  async function undo() {
    const undone = await decisions.undo("questions/undo");
    if (!undone) return;
    await revisit(undone);
    say("Took back the answer for ", word(question.word));
  }

  function search() {
    pick({
      title: "Earlier answers",
      prompt: "A word, old or modern",
      async search(q, start) {
        const found = await get("questions/answers", { q, start, sample });
        return { ...found, note: `${count(found.total, "answer")}, the newest first. Choose one to change it.` };
      },
      show: (row) => h("span.grow", {}, word(row.word), " ", told(row.answer)),
      choose: revisit,
    });
  }

  function show(result, again) {
    ({ question } = result);
    revisiting = again && Boolean(question.answer);
    choices.hidden = !question;
    field.blur();
    panel.update();
    if (!question) return fill(card, finished());
    field.value = sessionStorage.getItem(draft()) ?? "";
    const note = question.answer ? ["Answered before: ", told(question.answer)] : wording.prompt;
    fill(
      card,
      h("p.note", {}, note),
      h("div.asked", {}, h("p.specimen", {}, word(question.word)), !sample && h("p.note", {}, count(question.frequency, "time"))),
      question.lines.length > 0 && concordance(question.lines),
    );
    fill(options, question.candidates.map(option));
    fill(
      actions,
      [stays, depends, revisiting ? { ...skip, name: "Leave it" } : skip, question.answer && clear]
        .filter(Boolean)
        .map((command) => button(command)),
    );
  }

  function option({ text, marked: pieces }, at) {
    const node = button(picks[at], "button.option", marked(pieces));
    node.ariaPressed = String(text === question.answer);
    return node;
  }

  function finished() {
    const advice = sample ? "The sample has no unchecked word." : "Every word of the corpus has an answer.";
    return h("div.empty", {}, h("h1", {}, "Nothing left to ask"), h("p", {}, advice));
  }

  fill(root, h("div.work", {}, card, choices), panel.node);
  bind([
    ...picks,
    stays,
    type,
    save,
    depends,
    skip,
    clear,
    { key: "z", name: "Undo", run: undo, hint: true },
    { key: "/", name: "Search earlier answers", run: search, hint: true, instant: true },
    panel.retrain,
  ]);
  await next();
  return refresh;
}
