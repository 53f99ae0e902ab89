"use strict";

// Runs in a sandbox with no origin and no network. It builds a page's likeness from plain data,
// and tells the editor which element was clicked. None of the page's own scripts ever gets here.
const numbers = new WeakMap();
const editor = parent;
let elements = new Map();
let sheets = [];
let marked = [];

function build({ nodes, styles }, isStyled) {
  const body = document.createElement("body");
  elements = new Map([[0, body]]);
  for (const [number, parentNumber, tag, attributes, text, tail] of nodes) {
    const holder = elements.get(parentNumber);
    if (tag) {
      const node = tag === "body" ? body : document.createElement(tag);
      for (const [name, value] of Object.entries(attributes)) {
        if (isStyled || !["style", "hidden"].includes(name)) node.setAttribute(name, value);
      }
      if (tag === "details") node.open = true;
      // Without an address, an image that has no `alt` takes no room and cannot be clicked.
      if (tag === "img") node.src = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";
      node.append(text);
      elements.set(number, node);
      numbers.set(node, number);
      if (node !== body) holder.append(node);
    }
    holder.append(tail);
  }
  sheets.forEach((sheet) => sheet.remove());
  sheets = (isStyled ? styles : []).map((css) => Object.assign(document.createElement("style"), { textContent: css }));
  document.head.prepend(...sheets);
  document.body.replaceWith(body);
}

function mark(marks) {
  marked.forEach((node) => delete node.dataset.mark);
  marked = [];
  for (const [kind, wanted] of marks) {
    for (const node of wanted.map((number) => elements.get(number)).filter(Boolean)) {
      node.dataset.mark = kind;
      marked.push(node);
    }
  }
}

addEventListener("message", ({ source, data }) => {
  if (source !== editor) return;
  if (data.view) build(data.view, data.isStyled);
  if (data.marks) mark(data.marks);
});
addEventListener("mouseover", ({ target }) => (target.dataset.hover = ""));
addEventListener("mouseout", ({ target }) => delete target.dataset.hover);
addEventListener("click", (event) => {
  event.preventDefault();
  if (event.detail > 1 || !numbers.has(event.target)) return;
  editor.postMessage({ clicked: numbers.get(event.target), widens: event.shiftKey }, "*");
}, true);
editor.postMessage({ isReady: true }, "*");
