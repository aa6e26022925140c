// Sortable tables, and the small things that the report's sections share.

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

function botName(bot, won = false) {
  return html("span", { class: won ? "bot won" : "bot", title: DATA.bots[bot] }, DATA.bots[bot]);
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

/**
 * A column has a `title` and a `key` (a field, or a function of the row) to sort by. It may have
 * `show(row)`, a `kind` (its classes), a `hint`, and `ascending` if the least should come first.
 */
function sortableTable(columns, rows, { page = Infinity, open = null } = {}) {
  const valueOf = ({ key }, row) => (typeof key === "function" ? key(row) : row[key]);
  const body = html("tbody");
  const more = html("button", { class: "more", onclick: () => draw((page += 100)) });
  const headers = columns.map((column) =>
    html("th", { class: column.kind ?? null, title: column.hint ?? null, scope: "col" },
      column.title ? html("button", { class: "bare", onclick: () => sortBy(column) }, column.title) : null));

  function cell(column, row) {
    const value = valueOf(column, row);
    const content = value === null ? "–" : column.show ? column.show(row) : plain(value);
    return html("td", { class: column.kind ?? null }, content);
  }

  function draw() {
    if (rows.length <= page + 4) page = rows.length; // a few more rows are not worth a click
    body.replaceChildren(...rows.slice(0, page).map((row) =>
      html("tr", open ? { class: "opens", onclick: () => open(row) } : {}, columns.map((c) => cell(c, row)))));
    more.hidden = rows.length <= page;
    more.textContent = `Show more (${plain(rows.length - page)} left)`;
  }

  function sortBy(column) {
    const header = headers[columns.indexOf(column)];
    const before = header.getAttribute("aria-sort");
    const ascending = before ? before === "descending" : column.ascending;
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    rows = [...rows].sort((first, second) => {
      const [a, b] = [valueOf(column, first), valueOf(column, second)];
      if (a === null || b === null) return (a === null) - (b === null);
      return (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b) * (ascending ? 1 : -1);
    });
    draw();
  }

  draw();
  return [html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, headers)), body)), more];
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
