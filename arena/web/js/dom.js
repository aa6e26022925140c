// What every page shares. Text always enters the page as text nodes, never as markup.

const DATA = JSON.parse(document.getElementById("data").textContent);
const $ = (selector, root = document) => root.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

/** Set attributes, add listeners for those named `on...`, and append the children. */
function populate(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child !== null) node.append(child);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A name as nodes that let a line end between its words, as in `my_bot(depth=2)`. */
function words(text) {
  return (text.match(/[^_,(=/…]*[_,(=/…]*/g) ?? []).filter(Boolean).flatMap((word, at) => (at ? [html("wbr"), word] : word));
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
  const rough = Math.max((high - low) / Math.max(count, 2.5), least) || 1; // with fewer, a step may exceed the range
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const found = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) found.push(+(n * step).toPrecision(12));
  return found;
}

/** A chart's picture. It shrinks with the window until it is drawn again, so that it never widens the page. */
function chartSvg(width, height, label, ...children) {
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label }, children);
}

/** Call `draw` whenever the element's width changes, so that a chart's text keeps its size. */
function onWidth(element, draw, drawn = 0) {
  new ResizeObserver(() => {
    const width = element.clientWidth;
    if (width && width !== drawn) requestAnimationFrame(() => draw((drawn = width)));
  }).observe(element);
}

/** Make a grid of cells one stop for the Tab key. The arrows move within it, by what is where. */
function oneTabStop(cells, current = cells[0]) {
  let column = null; // kept while going up and down, as rows may be staggered
  const centre = (cell) => {
    const { left, top, width, height } = cell.getBoundingClientRect();
    return { cell, x: left + width / 2, y: top + height / 2 };
  };
  function step(event) {
    const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    if (across === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const from = centre(event.currentTarget);
    const kept = down ? (column ?? from.x) : null;
    const ahead = ({ x, y }) => (down ? (y - from.y) * down > 4 : (x - from.x) * across > 4 && Math.abs(y - from.y) <= 4);
    const distance = ({ x, y }) => 4 * Math.abs(y - from.y) + Math.abs(x - (kept ?? from.x));
    cells.map(centre).filter(ahead).sort((a, b) => distance(a) - distance(b))[0]?.cell.focus();
    column = kept;
  }
  function enter(event) {
    current.setAttribute("tabindex", -1);
    [current, column] = [event.currentTarget, null];
    current.setAttribute("tabindex", 0);
  }
  for (const cell of cells) populate(cell, { tabindex: cell === current ? 0 : -1, onkeydown: step, onfocus: enter }, []);
}

/** A whole number from the address, as in `#match=17&move=4`, or null. */
function linked(name) {
  const value = new URLSearchParams(location.hash.slice(1)).get(name);
  return /^\d+$/.test(value) ? Number(value) : null;
}

/** Make the address a link to what is shown. Browsers refuse this when it comes too often. */
function setAddress(hash) {
  clearTimeout(setAddress.pending);
  setAddress.pending = setTimeout(() => history.replaceState(history.state, "", hash), 150);
}
for (const type of ["hashchange", "popstate"]) addEventListener(type, () => clearTimeout(setAddress.pending));
