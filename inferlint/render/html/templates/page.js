"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const all = (selector) => [...document.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const boxes = all("[data-symbol]");
const ROWS = 100;

// Formulas

function floorDiv(a, b) {
  if (b === 0n) return 0n;
  return a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
}

/** A symbol that rests on the contract has no value where that is broken. */
function narrowed(size, step, least, greatest) {
  return size % step === 0n && least <= size / step && size / step <= greatest ? size / step : undefined;
}

const OPERATIONS = {
  div: floorDiv,
  min: (...sizes) => sizes.reduce((a, b) => (a < b ? a : b)),
  broadcast: (...sizes) => sizes.find((size) => size !== 1n) ?? 1n,
  select: (test, a, b) => (test ? a : b),
  ge: (size) => size >= 0n,
  eq: (size) => size === 0n,
  ne: (size) => size !== 0n,
  all: (...tests) => tests.every(Boolean),
  any: (...tests) => tests.some(Boolean),
};

/** The value of every formula at some sizes, or undefined where it needs another. */
function evaluate(sizes) {
  const values = [];
  const apply = (operation, operands) => (operands.includes(undefined) ? undefined : operation(...operands));
  const product = (places) => apply((...n) => n.reduce((a, b) => a * b), places.map((p) => values[p]));
  for (const [kind, ...operands] of data.formulas) {
    if (kind === "number") values.push(BigInt(operands[0]));
    else if (kind === "symbol") values.push(apply(narrowed, [sizes.get(operands[0]), ...operands.slice(1).map(BigInt)]));
    else if (kind === "sum") values.push(apply((...n) => n.reduce((a, b) => a + b), operands.map(product)));
    else values.push(apply(OPERATIONS[kind], operands.map((place) => values[place])));
  }
  return values;
}

let typed = []; // At the sizes in the boxes.
let filled = []; // The same, with the placeholder for a box that is empty.

function typeText(place) {
  const [name, dims] = data.types[place];
  return dims ? `${name}[${dims.map(([formula, text]) => typed[formula] ?? text).join(", ")}]` : name;
}

function scaled(count, base, units) {
  if (Number.isNaN(Number(count))) return "?";
  const power = units.findLastIndex((_, p) => p === 0 || Number(count) >= base ** p);
  return `${power ? (Number(count) / base ** power).toFixed(1) : count} ${units[power]}`.trim();
}
const inBytes = (count) => scaled(count, 1024, ["bytes", "KiB", "MiB", "GiB", "TiB"]);
const inShort = (count) => scaled(count, 1000, ["", "k", "M", "G", "T"]);

// Sizes and the contract

function update() {
  const given = boxes.filter((box) => box.value && box.validity.valid);
  const sizes = new Map(given.map((box) => [box.dataset.symbol, BigInt(box.value)]));
  const usual = new Map(boxes.map((box) => [box.dataset.symbol, BigInt(box.placeholder)]));
  typed = evaluate(sizes);
  filled = evaluate(new Map([...usual, ...sizes]));
  showTypes();
  showContract();
  showCost(new Map([...usual, ...sizes]));
}

function showTypes() {
  for (const place of all("[data-type]")) place.textContent = typeText(place.dataset.type);
}

function showContract() {
  const broken = [];
  for (const item of all("[data-condition]")) {
    const fails = typed[item.dataset.condition] === false;
    item.classList.toggle("broken", fails);
    item.querySelector("strong").textContent = fails ? "is broken" : "";
    if (fails) broken.push(item.querySelector("code").textContent);
  }
  if (!boxes.length) return;
  byId("status").classList.toggle("broken", broken.length > 0);
  byId("status").textContent = broken.length
    ? `The model fails at these sizes: it needs ${broken[0]}.`
    : "Type a size to see every shape and cost at it.";
}

// Cost

let live = [];
let cursor = 0;

function showCost(sizes) {
  const named = [...sizes].slice(0, 6).map(([name, size]) => `${name} = ${size}`);
  byId("cost-sizes").textContent = named.length ? `At ${named.join(", ")}${sizes.size > 6 ? ", ..." : ""}.` : "";
  for (const place of all("[data-macs]")) place.textContent = inShort(filled[place.dataset.macs]) + (place.dataset.unit ?? "");
  const whole = Number(filled[data.macs]) || 1;
  for (const bar of all("[data-bar]")) bar.style.width = `${(100 * Number(filled[bar.dataset.bar] ?? 0)) / whole}%`;
  const bytes = (places) => places.reduce((sum, place) => sum + Number(filled[place]), 0);
  let now = bytes([data.start]);
  live = data.lives.map(([, born, freed]) => {
    const during = now + bytes(born);
    now = during - bytes(freed);
    return during;
  });
  if (live.some(Number.isNaN)) live = [];
  const highest = live.reduce((a, b) => Math.max(a, b), 1);
  byId("peak").textContent = inBytes(Math.max(bytes([data.start]), ...data.peaks.map(([place]) => bytes([place]))));
  const steps = live.map((size, i) => `V${100 - (96 * size) / highest}H${(1000 * (i + 1)) / live.length}`);
  byId("plot").querySelector("path").setAttribute("d", `M0 100${steps.join("")}V100Z`);
  moveCursor(live.indexOf(highest));
}

function moveCursor(index) {
  if (!live.length) return byId("reading").replaceChildren();
  cursor = Math.max(0, Math.min(live.length - 1, index));
  const plot = byId("plot");
  const reading = `${inBytes(live[cursor])} at ${data.texts[data.lives[cursor][0]]}`;
  for (const end of ["x1", "x2"]) plot.querySelector("line").setAttribute(end, (1000 * (cursor + 0.5)) / live.length);
  plot.setAttribute("aria-valuemax", live.length - 1);
  plot.setAttribute("aria-valuenow", cursor);
  plot.setAttribute("aria-valuetext", reading);
  byId("reading").textContent = reading;
}

byId("plot").addEventListener("pointermove", (event) => {
  const box = byId("plot").getBoundingClientRect();
  moveCursor(Math.floor((live.length * (event.clientX - box.left)) / box.width));
});
byId("plot").addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1, Home: -live.length, End: live.length }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  moveCursor(cursor + step);
});

// Values

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function whyRow(name, chains) {
  const text = (place) => data.texts[place];
  const parts = chains.flatMap((place) => {
    const [title, links, notes] = data.chains[place];
    const steps = links.map((link) => {
      const [kind, label, part, type] = data.links[link].map(text);
      return element("li", element("b", kind), ` ${label}: ${part ? `${part} of ` : ""}${type}`);
    });
    return [element("p", text(title)), element("ol", ...steps), ...notes.map((note) => element("div", text(note)))];
  });
  const cell = element("td", ...(parts.length ? parts : [`Ask with: inferlint why MODEL ${name}`]));
  cell.colSpan = 3;
  return Object.assign(element("tr", cell), { className: "why" });
}

function valueRow([name, operator, type, chains]) {
  const button = element("button", data.texts[name]);
  const cell = element("td", typeText(type));
  const row = element("tr", element("td", button), element("td", data.texts[operator]), cell);
  cell.dataset.type = type;
  button.ariaExpanded = "false";
  button.addEventListener("click", () => {
    const opens = button.ariaExpanded === "false";
    button.ariaExpanded = String(opens);
    if (opens) row.after(whyRow(data.texts[name], chains));
    else row.nextSibling.remove();
  });
  return row;
}

let pending = [];

function showMore() {
  byId("rows").append(...pending.splice(0, ROWS).map(valueRow));
  byId("more").hidden = !pending.length;
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  pending = data.values.filter(([name, operator, type]) => {
    const line = `${data.texts[name]} ${data.texts[operator]} ${typeText(type)}`.toLowerCase();
    return words.every((word) => line.includes(word));
  });
  byId("matches").textContent = `${pending.length} of ${data.values.length}. Choose one to see why it has its shape.`;
  byId("rows").replaceChildren();
  showMore();
}

for (const box of boxes) box.addEventListener("input", update);
byId("search").addEventListener("input", search);
byId("more").addEventListener("click", showMore);
update();
search();
