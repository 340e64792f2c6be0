// Talking to the server, one user action at a time.

import { complain, say } from "./dom.js";

export const folder = {};

async function send(path, query, options = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  const headers = { ...options.headers, ...(folder.identity && { "Respell-Folder": folder.identity }) };
  const response = await fetch(`/api/${path}?${new URLSearchParams(given)}`, { ...options, headers }).catch(
    () => {
      throw new Error("The server does not answer. Start respell review again, then repeat your last step.");
    },
  );
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(error);
}

export const get = async (path, query = {}) => (await send(path, query)).json();
export const remove = (path) => send(path, {}, { method: "DELETE" });

export async function post(path, body = {}) {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  return (await send(path, {}, options)).json();
}

export async function upload(path, query, blob) {
  if (blob.size > folder.limit) {
    throw new Error(`This text is larger than the limit of ${folder.limit / 1e6} MB; divide it into parts.`);
  }
  return (await send(path, query, { method: "POST", body: blob })).json();
}

export async function download(path) {
  const response = await send(path, {});
  const [, plain, encoded] = response.headers
    .get("Content-Disposition")
    .match(/filename="?([^";]*)"?(?:; filename\*=UTF-8''(.*))?/);
  const link = document.createElement("a");
  link.download = encoded ? decodeURIComponent(encoded) : plain;
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  say(`Downloaded ${link.download}`);
}

let last = Promise.resolve();
let waiting = 0;

/** Run an action after those before it, and show its failure. */
export function queue(action) {
  const main = document.querySelector("main");
  waiting += 1;
  main.ariaBusy = "true";
  last = last
    .then(() => complain(""))
    .then(action)
    .catch((error) => complain(error.message))
    .finally(() => (main.ariaBusy = String(--waiting > 0)));
}

/** Run an action unless one is under way: it would then decide on something that the user has not seen. */
export function attempt(action) {
  if (!waiting) queue(action);
}

/** A handler for typing in a search field, which skips what is out of date before its turn comes. */
export function searching(search) {
  let newest;
  return (event) => {
    newest = event;
    queue(() => newest === event && search());
  };
}

/** This tab's own decisions, which outlast a reload. Another tab's are never undone from here. */
export class Decisions {
  constructor(name) {
    this.key = `${folder.identity}/${name}`;
    this.stack = JSON.parse(sessionStorage.getItem(this.key)) ?? [];
  }

  push(decision) {
    this.keep([...this.stack.slice(-500), decision]);
  }

  /** Take back the latest and return it, if there is one. */
  async undo(path) {
    const decision = this.stack.at(-1);
    if (!decision) return say("Nothing to undo in this tab");
    await post(path, { action: decision.action });
    this.keep(this.stack.slice(0, -1));
    return decision;
  }

  keep(stack) {
    this.stack = stack;
    sessionStorage.setItem(this.key, JSON.stringify(stack));
  }
}
