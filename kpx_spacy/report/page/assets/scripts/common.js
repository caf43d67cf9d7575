"use strict";
// The scripts are joined in the order of `writing.py`. The corpus's text only ever becomes text nodes.

const DATA = JSON.parse(document.getElementById("data").textContent);

/** Attributes that start with "on" are listeners; those without a value are left out. */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);
const element = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const refill = (node, ...children) => node.replaceChildren(...present(children));
const button = (label, onclick, attributes) =>
  element("button", { type: "button", class: "button", onclick, ...attributes }, label);
const note = (...children) => element("p", { class: "note" }, children);
const corpusText = (text) => element("bdi", { class: "text", lang: DATA.lang }, text);

const whole = new Intl.NumberFormat("en").format;
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const collator = new Intl.Collator(DATA.lang, { numeric: true });
const graphemes = new Intl.Segmenter();
const characters = (text) => Array.from(graphemes.segment(text), ({ segment }) => segment);

function decimal(value) {
  const size = Math.abs(value);
  if (size >= 1e308) return value > 0 ? "∞" : "-∞";
  if (size >= 1000) return whole(Math.round(value));
  if (size > 0 && size < 0.0005) return value.toExponential(1);
  return value.toFixed(size >= 100 ? 1 : size >= 10 ? 2 : 3);
}

/** The items of "a (5) | b (3)", each isolated so that right-to-left ones keep their counts. */
function alternatives(items) {
  return items.map((item, place) => [place > 0 && " · ", element("bdi", {}, item)]);
}

/** A function that awaits an answer, and uses it only if nothing has been asked since. */
function latestOnly(node) {
  let latest;
  return async (asked, use, onError) => {
    latest = asked;
    node.ariaBusy = "true";
    const [{ value, reason }] = await Promise.allSettled([asked]);
    if (asked !== latest) return;
    node.ariaBusy = null;
    if (reason) onError(element("p", { class: "problem", role: "alert" }, reason.message));
    else use(value);
  };
}
