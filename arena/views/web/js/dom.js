// What every page shares. Text always enters the page as text nodes, never as markup.

const DATA = JSON.parse(document.getElementById("data").textContent);
const $ = (selector, root = document) => root.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

/** Set attributes, add listeners for those named `on...`, and append the children. */
function dress(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child !== null) node.append(child);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return dress(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function piece(color) {
  return html("i", { class: `piece ${color}`, role: "img", "aria-label": color });
}

/** The linear map from one range to another. */
function scale([low, high], [from, to]) {
  return (value) => from + ((value - low) / (high - low || 1)) * (to - from);
}

/** About `count` round numbers between two bounds, at least `least` apart. */
function ticks(low, high, count, least = 0) {
  const rough = Math.max((high - low) / count, least) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const found = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) found.push(+(n * step).toPrecision(12));
  return found;
}

/** Call `draw` whenever the element's width changes, so that a chart's text keeps its size. */
function onWidth(element, draw, drawn = 0) {
  new ResizeObserver(() => {
    const width = element.clientWidth;
    if (width && width !== drawn) requestAnimationFrame(() => draw((drawn = width)));
  }).observe(element);
}

/** A whole number from the address, as in `#match=17&move=4`, or null. */
function linked(name) {
  const value = new URLSearchParams(location.hash.slice(1)).get(name);
  return /^\d+$/.test(value) ? Number(value) : null;
}

/** Make the address a link to what is shown. Browsers refuse this when it comes too often. */
function setAddress(hash) {
  clearTimeout(setAddress.pending);
  setAddress.pending = setTimeout(() => history.replaceState(null, "", hash), 150);
}
addEventListener("hashchange", () => clearTimeout(setAddress.pending));
