"use strict";

// URLs, titles and categories are other people's text. They only ever go into `textContent`.
const byId = (id) => document.getElementById(id);
const { queue, categories, mayLabel } = JSON.parse(byId("data").textContent);
const SCOPES = { page: "Page", prefix: "Folder", domain: "Site" };
const NUMBERED = 9;

// The rules made on this page, oldest first: pattern => {category, index}.
const made = new Map();
let current = 0;
let scope = "page";

const labelOf = ({ patterns }) => made.get(patterns.find((each) => made.has(each)))?.category;
const scopeOf = ({ scopes }) => (scope in scopes ? scope : "page");
const counted = (count, noun) => `${count} ${noun}${String(count) === "1" ? "" : "s"}`;

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function button(action, ...children) {
  const node = element("button", ...children);
  node.addEventListener("click", () => inTurn(action));
  return node;
}

function show() {
  const entry = queue[current];
  byId("title").textContent = entry.title || entry.url.split("/")[2];
  byId("url").textContent = entry.url;
  byId("facts").textContent = [
    entry.traffic,
    counted(entry.requests, "request"),
    `up to ${counted(entry.subscribers, "subscriber")} a day`,
    entry.crawl ? `crawl: ${entry.crawl}` : "not crawled",
  ].join(" · ");
  showQueue();
  if (mayLabel) showChoices(entry);
}

function showQueue() {
  const list = byId("queue");
  queue.forEach((entry, index) => {
    const row = list.children[index];
    row.ariaSelected = index === current;
    row.classList.toggle("done", Boolean(labelOf(entry)));
    row.querySelector(".label").textContent = labelOf(entry) ?? "";
  });
  list.setAttribute("aria-activedescendant", `url-${current}`);
  // Only the list scrolls: on a narrow screen, the buttons must stay where they are.
  const [row, frame] = [list.children[current], list].map((each) => each.getBoundingClientRect());
  list.scrollTop += Math.min(0, row.top - frame.top) + Math.max(0, row.bottom - frame.bottom);

  const weight = (entries) => entries.reduce((sum, { bytes }) => sum + bytes, 0);
  const done = queue.filter(labelOf);
  const share = weight(done) / (weight(queue) || 1);
  byId("progress").value = share;
  byId("progress-text").textContent =
    `${done.length} of ${queue.length} labelled, ${Math.floor(100 * share)}% of their traffic`;
}

function showChoices(entry) {
  const scopes = Object.keys(SCOPES).filter((kind) => kind in entry.scopes).map((kind) => {
    const pattern = entry.scopes[kind];
    const reach = queue.filter(({ patterns }) => patterns.includes(pattern)).length;
    const parts = [element("b", SCOPES[kind]), element("code", pattern), element("span", counted(reach, "URL"))];
    const choice = button(() => (scope = kind), ...parts);
    choice.ariaPressed = kind === scopeOf(entry);
    return choice;
  });
  byId("scopes").replaceChildren(...scopes);
  byId("choices").replaceChildren(
    ...categories.slice(0, NUMBERED).map((name, index) =>
      button(() => label(name), element("kbd", index + 1), element("bdi", name))),
  );
  byId("suggestion").hidden = !entry.suggestion;
  byId("suggestion").querySelector("bdi").textContent = entry.suggestion;
  byId("suggestion").querySelector("small").textContent =
    `suggested${entry.confidence ? `, ${entry.confidence} sure` : ""}`;
  byId("undo").hidden = !made.size;
}

function say(message, isProblem = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("problem", isProblem);
}

async function send(method, body) {
  const headers = { "Content-Type": "application/json", "X-Logpond-Page": "review" };
  const reply = await fetch("labels", { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("Not saved: Airflow cannot be reached. Try again.");
  });
  if (reply.ok) return;
  const { detail } = await reply.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `Not saved: Airflow answered ${reply.status}.`);
}

async function label(category) {
  if (!category) return;
  const pattern = queue[current].scopes[scopeOf(queue[current])];
  if (made.has(pattern)) throw new Error(`You have labelled ${pattern} already. Undo that first.`);
  await send("POST", { pattern, category });
  made.set(pattern, { category, index: current });
  if (!categories.includes(category)) {
    categories.push(category);
    byId("categories").append(new Option("", category));
  }
  const open = [...queue.keys()].filter((index) => !labelOf(queue[index]));
  current = open.find((index) => index > current) ?? open[0] ?? current;
  // A whole site is labelled on purpose, never because the last one was.
  scope = "page";
  say(`Saved ${pattern} as ${category}.${open.length ? "" : " That is all here: reload for more."}`);
}

async function undo() {
  if (!made.size) return;
  const [pattern, { index }] = [...made].at(-1);
  await send("DELETE", { pattern });
  made.delete(pattern);
  current = index;
  say(`Took back the label of ${pattern}.`);
}

function moveTo(index) {
  current = Math.max(0, Math.min(queue.length - 1, index));
  scope = "page";
}

function nextScope() {
  const kinds = Object.keys(SCOPES).filter((kind) => kind in queue[current].scopes);
  scope = kinds[(kinds.indexOf(scopeOf(queue[current])) + 1) % kinds.length];
}

// Keys pressed while a label is being saved wait for it. If it fails they are dropped, since they
// were meant for the URLs after it.
let waiting = Promise.resolve();
let failures = 0;
function inTurn(action) {
  const seen = failures;
  if (document.activeElement.matches("button")) byId("queue").focus({ preventScroll: true });
  waiting = waiting.then(() => seen === failures && action()).then(show, (error) => {
    failures += 1;
    say(error.message, true);
  });
}

const moves = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const edits = { s: nextScope, u: undo, Enter: () => label(queue[current].suggestion) };
for (let n = 1; n <= NUMBERED; n++) edits[n] = () => label(categories[n - 1]);

document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") return byId("queue").focus({ preventScroll: true });
  if (event.target.matches("input") || (key === "Enter" && event.target.matches("button"))) return;
  if (key in moves) inTurn(() => moveTo(current + moves[key]));
  else if (mayLabel && key === "/") byId("typed").focus();
  else if (mayLabel && key in edits && !event.repeat) inTurn(edits[key]);
  else return;
  event.preventDefault();
});

[...byId("queue").children].forEach((row, index) =>
  row.addEventListener("click", () => inTurn(() => moveTo(index))));

if (mayLabel) {
  byId("suggestion").addEventListener("click", () => inTurn(edits.Enter));
  byId("undo").addEventListener("click", () => inTurn(undo));
  byId("other").addEventListener("submit", (event) => {
    event.preventDefault();
    const typed = byId("typed").value.trim();
    const known = categories.find((name) => name.toLowerCase() === typed.toLowerCase());
    byId("typed").value = "";
    byId("queue").focus({ preventScroll: true });
    inTurn(() => label(known ?? typed));
  });
}
show();
byId("queue").focus({ preventScroll: true });
