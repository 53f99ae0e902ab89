"use strict";

// URLs, titles and categories are other people's text. They only ever go into `textContent`.
const byId = (id) => document.getElementById(id);
const { queue, categories, mayLabel, undoable, allBytes, isComplete } = JSON.parse(byId("data").textContent);
const NUMBERED = 9;
const TRIES = 3;

// The rules made since the page was opened, by anyone: pattern => {category, scope}.
const made = new Map();
let current = 0;
let chosen = 0;

const labelOf = ({ patterns }) => made.get(patterns.find((each) => made.has(each)))?.category;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const short = (text) => (text.length > 120 ? `${text.slice(0, 120)}…` : text);

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

// A click is meant for what was shown, so the second of a double click does nothing.
function onClick(node, action) {
  node.addEventListener("click", (event) => {
    const shown = changes;
    if (event.detail <= 1) inTurn(() => shown === changes && action());
  });
  return node;
}

const button = (action, ...children) => onClick(element("button", ...children), action);

function show() {
  if (mayLabel) {
    byId("undo").hidden = !undoable.length;
    byId("undo").querySelector("bdi").textContent = short(undoable.at(-1)?.pattern ?? "");
  }
  const entry = queue[current];
  if (!entry) return;
  const isUrl = entry.name.includes("/");
  byId("title").textContent = entry.title || (isUrl ? entry.name.split("/")[2] : entry.name);
  byId("url").textContent = isUrl ? entry.name : "";
  byId("facts").textContent = entry.facts.join(" · ");
  byId("samples").replaceChildren(...entry.samples.map(({ url, title }) =>
    element("li", element("bdi", title), " ", element("code", short(url)))));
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

// What a rule would label, less what the narrower rules that were made here keep.
function reachOf({ pattern, reach }) {
  const inside = [...made.values()].map(({ scope }) => scope).filter(({ within }) => within.includes(pattern));
  const widest = inside.filter(({ within }) => !inside.some((other) => within.includes(other.pattern)));
  return reach.map((count, n) => widest.reduce((left, scope) => left - scope.reach[n], count));
}

function describeReach(scope) {
  const [urls, relabelled, bytes] = reachOf(scope);
  const percent = (100 * bytes) / (allBytes || 1);
  return [
    `${isComplete ? "" : "at least "}${counted(urls, "URL")}`,
    relabelled ? `${relabelled.toLocaleString("en")} of them labelled already` : "",
    `+${percent && percent < 0.1 ? "<0.1" : percent.toFixed(1)}% of bytes`,
  ].filter(Boolean).join(", ");
}

function showChoices(entry) {
  byId("scopes").replaceChildren(...entry.scopes.map((scope, index) => {
    const parts = [element("b", scope.name), element("code", short(scope.pattern)), element("span", describeReach(scope))];
    const choice = button(() => (chosen = index), ...parts);
    choice.ariaPressed = index === chosen;
    return choice;
  }));
  const outranks = reachOf(entry.scopes[chosen])[1] > 0;
  byId("scope-note").textContent =
    `${entry.note} ${outranks ? "A rule replaces the labels from recognition and from lists." : ""}`;
  byId("choices").replaceChildren(
    ...categories.slice(0, NUMBERED).map((name, index) =>
      button(() => label(name), element("kbd", index + 1), element("bdi", name))),
  );
  byId("suggestion").hidden = !entry.suggestion;
  byId("suggestion").querySelector("bdi").textContent = entry.suggestion;
  byId("suggestion").querySelector("small").textContent =
    `suggested${entry.confidence ? `, ${entry.confidence} sure` : ""}`;
}

function say(message, isProblem = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("problem", isProblem);
}

// Sending twice does no harm, so a request whose reply is lost is sent again.
async function send(method, body) {
  const headers = { "Content-Type": "application/json", "X-Logpond-Page": "review", Prefer: "return=representation" };
  for (let tried = 0; tried < TRIES; tried++) {
    await new Promise((resume) => setTimeout(resume, 500 * tried));
    const reply = await fetch("labels", { method, headers, body: JSON.stringify(body) }).catch(() => null);
    const answer = await reply?.json().catch(() => null);
    if (answer && "category" in answer) return answer;
    if (typeof answer?.detail === "string") throw new Error(answer.detail);
    if (reply && !reply.ok && reply.status < 500) throw new Error(`Not saved: Airflow answered ${reply.status}.`);
  }
  throw new Error("Airflow did not answer, so this may or may not have been saved. It is safe to try again.");
}

async function label(typed) {
  if (!typed) return;
  const scope = queue[current].scopes[chosen];
  const { pattern } = scope;
  if (made.has(pattern)) throw new Error(`${short(pattern)} is labelled already.`);
  const { category, undoable: isOwn, detail } = await send("POST", { pattern, category: typed });
  if (!category) throw new Error(detail);
  changes += 1;
  made.set(pattern, { category, scope });
  if (isOwn) undoable.push({ pattern, index: current });
  if (!categories.includes(category)) {
    categories.push(category);
    byId("categories").append(new Option("", category));
  }
  const open = [...queue.keys()].filter((index) => !labelOf(queue[index]));
  // A whole site is labelled on purpose, never because the last one was.
  moveTo(open.find((index) => index >= current) ?? open[0] ?? current);
  if (detail) throw new Error(detail);
  say(`Saved ${short(pattern)} as ${category}.${open.length ? "" : " That is all here: reload for more."}`);
}

async function undo() {
  if (!undoable.length) return;
  const { pattern, index } = undoable.at(-1);
  const { detail, category } = await send("DELETE", { pattern });
  changes += 1;
  // Even if it is refused, or it would stand in the way of the labels before it.
  undoable.pop();
  if (!category) made.delete(pattern);
  else if (made.has(pattern)) made.get(pattern).category = category;
  if (detail) throw new Error(detail);
  moveTo(index ?? current);
  say(`Took back the label of ${short(pattern)}.${index === undefined ? " Reload to label it again." : ""}`);
}

function moveTo(index) {
  current = Math.max(0, Math.min(queue.length - 1, index));
  chosen = 0;
}

const focusQueue = () => byId("queue")?.focus({ preventScroll: true });

// Keys pressed while a label is being saved wait for it. If it fails they are dropped, since they
// were meant for the URLs after it.
let waiting = Promise.resolve();
let failures = 0;
let changes = 0;
function inTurn(action) {
  const seen = failures;
  if (document.activeElement.matches("button")) focusQueue();
  waiting = waiting.then(() => seen === failures && action()).catch((error) => {
    failures += 1;
    say(error.message, true);
  }).then(show);
}

const moves = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const edits = { u: undo };
if (queue.length) {
  edits.s = () => (chosen = (chosen + 1) % queue[current].scopes.length);
  edits.Enter = () => label(queue[current].suggestion);
  for (let n = 1; n <= NUMBERED; n++) edits[n] = () => label(categories[n - 1]);
}

document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") return focusQueue();
  if (event.target.matches("input") || (key === "Enter" && event.target.matches("button, a"))) return;
  if (key in moves) inTurn(() => moveTo(current + moves[key]));
  else if (mayLabel && key === "/") byId("typed")?.focus();
  else if (mayLabel && key in edits && !event.repeat) inTurn(edits[key]);
  else return;
  event.preventDefault();
});

[...(byId("queue")?.children ?? [])].forEach((row, index) =>
  row.addEventListener("click", () => inTurn(() => moveTo(index))));

if (mayLabel) onClick(byId("undo"), undo);
if (mayLabel && queue.length) {
  onClick(byId("suggestion"), edits.Enter);
  byId("other").addEventListener("submit", (event) => {
    event.preventDefault();
    const typed = byId("typed").value.trim();
    const known = categories.find((name) => name.toLowerCase() === typed.toLowerCase());
    byId("typed").value = "";
    focusQueue();
    inTurn(() => label(known ?? typed));
  });
}
show();
focusQueue();
