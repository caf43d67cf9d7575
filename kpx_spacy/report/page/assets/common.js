"use strict";
// The scripts are joined in the order of `writing.py`. The corpus's text only ever becomes text nodes.

const DATA = JSON.parse(document.getElementById("data").textContent);

/** An element. Attributes that start with "on" are listeners; those without a value are left out. */
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

const corpusText = (text) => element("bdi", { class: "text", lang: DATA.lang }, text);
const whole = new Intl.NumberFormat("en").format;
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const collator = new Intl.Collator(DATA.lang, { numeric: true });

function decimal(value) {
  const size = Math.abs(value);
  if (size >= 1e308) return value > 0 ? "∞" : "-∞";
  if (size >= 1000) return whole(Math.round(value));
  if (size > 0 && size < 0.0005) return value.toExponential(1);
  return value.toFixed(size >= 100 ? 1 : size >= 10 ? 2 : 3);
}

/** One of the lists. A row is its number, from 0 for the best. */
class List {
  constructor(data) {
    Object.assign(this, data);
    this.byName = new Map(this.columns.map((column) => [column.name, column]));
  }

  has(name) {
    return this.byName.has(name);
  }

  value(name, row) {
    return this.byName.get(name)?.values[row] ?? null;
  }

  shown(name, row) {
    const value = this.value(name, row);
    if (value === null) return "";
    return { count: whole, number: decimal, text: String }[this.byName.get(name).kind](value);
  }
}
