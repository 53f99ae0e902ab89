"use strict";

// Whatever comes from a page or a log is other people's text. It only ever goes into text nodes and values.
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function say(message, isProblem = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("problem", isProblem);
}

// An event's handler that shows its failure, and that does not start again while it runs.
function action(work) {
  let isRunning = false;
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    if (isRunning) return;
    isRunning = true;
    try {
      await work(event);
    } catch (error) {
      say(error.message, true);
    } finally {
      isRunning = false;
    }
  };
}

const button = (text, work, ariaLabel = null) => element("button", { onclick: action(work), ariaLabel }, text);

async function request(url, body) {
  const headers = { "Content-Type": "application/json", "X-Logpond-Page": "script" };
  const sent = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const reply = await fetch(url, { headers, ...sent }).catch(() => {
    throw new Error("The server did not answer. Your work is still here, so try again.");
  });
  if (reply.ok) return reply;
  const { detail } = await reply.json().catch(() => ({}));
  const message = typeof detail === "string" ? detail : `The server answered ${reply.status}.`;
  throw Object.assign(new Error(message), { status: reply.status });
}
