// The table of every page (styled by table.css), and the small things that sections share.

/** A table sent as columns and rows, as one object for each row. */
function records({ columns, rows }) {
  return rows.map((row) => Object.fromEntries(columns.map((column, at) => [column, row[at]])));
}

// Made once: toLocaleString makes one for every number, and a heat map has thousands.
const format = (least, most) => new Intl.NumberFormat("en", { minimumFractionDigits: least, maximumFractionDigits: most }).format;
const FIXED = [0, 1, 2].map((digits) => format(digits, digits));
const fixed = (value, digits = 0) => FIXED[digits](value);
const plain = format(0, 2);
const percent = (share) => `${Math.round(100 * share)}%`;
const rating = (value) => fixed(value, DATA.unit === "Elo" ? 0 : 1);
const counted = (number, one, many = `${one}s`) => `${plain(number)} ${number === 1 ? one : many}`;
const sum = (values) => values.reduce((total, value) => total + value, 0);

const NARROW = matchMedia("(max-width: 700px)");

/** The longest label that Python has made for `letters`, or else its shortest. No script or style cuts a name. */
function labelOf(bot, letters = NARROW.matches ? 20 : 36) {
  const [, labels] = DATA.shortBots.findLast(([width]) => width <= letters) ?? DATA.shortBots[0];
  return labels[bot] ?? DATA.bots[bot];
}

function botName(bot, won = false, letters = undefined) {
  return html("span", { class: won ? "bot won" : "bot", title: DATA.bots[bot] }, words(labelOf(bot, letters)));
}

/** What does not fit is reached by scrolling sideways, and a line says so. */
function scrolling(table) {
  const [holder, hint] = [html("div", { class: "scroll" }, table), html("p", { class: "sideways", hidden: "" }, "Scroll sideways for more →")];
  const watcher = new ResizeObserver(() => requestAnimationFrame(() => {
    hint.hidden = holder.scrollWidth <= holder.clientWidth + 1;
    // A name that wide would cover the figures that scroll under it.
    table.classList.toggle("unpinned", $(".pinned", table)?.offsetWidth > 0.7 * holder.clientWidth);
  }));
  for (const node of [holder, table]) watcher.observe(node);
  return [hint, holder];
}

/** A range with a mark on it, all from 0 to 1. */
function bar(low, mark, high, title = null) {
  return html("div", { class: "bar", title },
    html("i", { style: `left:${100 * low}%;width:${100 * (high - low)}%` }),
    html("b", { style: `left:${100 * mark}%` }));
}

/** Orange at 0, neutral at a half, blue at 1. */
function heat(share) {
  const end = share < 0.5 ? "lost" : "won";
  return `color-mix(in oklab, var(--${end}) ${Math.abs(200 * share - 100)}%, var(--even))`;
}

/** Show a section, with an introduction if one is given. */
function fill(id, lead, ...content) {
  const section = $(`#${id}`);
  section.hidden = false;
  if (lead !== null) $(".lead", section).replaceChildren(...[lead].flat());
  $(".content", section).replaceChildren(...content.flat());
}

const sorts = new Map(); // by a table's name, so that it keeps its order when it is drawn again

/**
 * A column has a `title` and a `key` (a field, or a function of the row) to sort by. It may have
 * `show(row, below)`, `missing(row)` for a null key, a `kind` (its classes), a `hint`, and `ascending`
 * if the least should come first. A click on a row calls `open(row)`, if `opens(row)`.
 */
function sortableTable(columns, given, { name = Symbol(), page = Infinity, open = null, opens = () => open } = {}) {
  const valueOf = ({ key }, row) => (typeof key === "function" ? key(row) : row[key]);
  const body = html("tbody");
  const more = html("button", { class: "more", onclick: showMore });
  const headers = columns.map((column) =>
    html("th", { class: column.kind ?? null, title: column.hint ?? null, scope: "col" },
      column.title ? html("button", { class: "bare", onclick: () => sortBy(column) }, column.title) : null));

  function cell(column, row, below) {
    const value = valueOf(column, row);
    const content = value === null ? (column.missing?.(row) ?? "–") : column.show ? column.show(row, below) : plain(value);
    return html("td", { class: column.kind ?? null }, content);
  }

  function sorted() {
    const { title, ascending } = sorts.get(name) ?? {};
    const column = title && columns.find((other) => other.title === title);
    for (const header of headers) header.removeAttribute("aria-sort");
    if (!column) return given;
    headers[columns.indexOf(column)].setAttribute("aria-sort", ascending ? "ascending" : "descending");
    return [...given].sort((first, second) => {
      const [a, b] = [valueOf(column, first), valueOf(column, second)];
      if (a === null || b === null) return (a === null) - (b === null);
      return (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b) * (ascending ? 1 : -1);
    });
  }

  function draw() {
    const rows = sorted();
    if (rows.length <= page + 4) page = rows.length; // a few more rows are not worth a click
    body.replaceChildren(...rows.slice(0, page).map((row, at) =>
      html("tr", opens(row) ? opening(() => open(row)) : {}, columns.map((column) => cell(column, row, rows[at + 1])))));
    more.hidden = rows.length <= page;
    more.textContent = `Show more (${plain(rows.length - page)} left)`;
  }

  function showMore() {
    const first = page;
    page += 100;
    draw();
    $("a, button", body.children[first])?.focus({ preventScroll: true });
  }

  function sortBy({ title, ascending = false }) {
    const before = sorts.get(name);
    sorts.set(name, { title, ascending: before?.title === title ? !before.ascending : ascending });
    draw();
    // The columns may have changed in width.
    headers[columns.findIndex((column) => column.title === title)].scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  draw();
  return [...scrolling(html("table", {}, html("thead", {}, html("tr", {}, headers)), body)), more];
}

/** Of the columns that Python has worded: { title, cells, left }. The first of text holds the names. */
function textTable(columns, name) {
  const names = columns.find((column) => column.left);
  const figure = (cell) => parseFloat(cell.replaceAll(",", "").match(/[-+]?\.?\d.*/));
  const blank = (cell) => ["", "-"].includes(cell.trim());
  function described(column) {
    const { title, cells, left } = column;
    const numeric = !left && cells.every((cell) => blank(cell) || !isNaN(figure(cell)));
    const longest = Math.max(...cells.map((cell) => cell.length));
    const room = longest <= 12 ? "" : longest > 30 && column !== names ? "wrap" : "words";
    return {
      title,
      key: (row) => (blank(cells[row]) ? null : numeric ? figure(cells[row]) : cells[row]),
      show: (row) => (left && room ? words(cells[row]) : cells[row]),
      missing: (row) => cells[row],
      kind: left ? `left ${room} ${column === names ? "name pinned" : ""}` : "figure",
      ascending: !numeric,
    };
  }
  return sortableTable(columns.map(described), [...columns[0].cells.keys()], { name });
}

/** The attributes of a row that opens something. Its link or button takes the focus, to get it back later. */
function opening(open) {
  function onclick(event) {
    if (event.target.closest("a") && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
    event.preventDefault();
    $("a, button", event.currentTarget).focus({ preventScroll: true });
    open();
  }
  return { class: "opens", onclick, onkeydown: (event) => event.key === " " && event.target.matches("a") && onclick(event) };
}

/** Map.groupBy, which older browsers lack. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
