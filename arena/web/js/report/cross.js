// Who scored what against whom, as a heat map.

function drawCross(section) {
  const everyone = records(section.bots);
  const bots = everyone.slice(0, section.crossBots);
  const results = new Map(records(section.cross).map((cell) => [`${cell.bot} ${cell.opponent}`, cell]));
  const room = $("#standings").clientWidth;
  const size = Math.max(20, Math.min(110, Math.floor((room - Math.min(380, room * 0.52)) / bots.length) - 2));
  const label = cellLabel([...results.values()], size);
  const fits = (name) => 7.5 * name.length <= 2 * size && words(name).every((word) => 7.5 * (word.length ?? 0) <= size); // in about two lines
  const named = size >= 70 && bots.every(({ bot }) => fits(labelOf(bot, 20)));
  const header = ({ bot }, at) => html("th", { scope: "col", title: DATA.bots[bot] }, named ? botName(bot, false, 20) : at + 1);
  const row = ({ bot }, at) =>
    html("tr", {},
      html("th", { scope: "row" }, html("small", {}, at + 1), botName(bot)),
      bots.map((other) => html("td", {}, crossCell(results.get(`${bot} ${other.bot}`), bot === other.bot, label.of))));
  const table = html("table", { class: size < 36 ? "cross dense" : "cross", style: `--cell:${size}px` },
    html("thead", {}, html("tr", {}, html("th"), bots.map(header))),
    html("tbody", {}, bots.map(row)));
  oneTabStop($$("td button", table));
  const cut = bots.length < everyone.length ? ` These are the first ${bots.length} of ${counted(everyone.length, "bot")}.` : "";
  fill("cross", `${label.means} of the row's bot against the column's. Choose a cell to see its matches.${cut}`,
    scrolling(table), legend("lost all", "won all"));
}

function bothScores({ points, matches }) {
  return `${plain(points)} : ${plain(matches - points)}`;
}

/** The fullest way to write a result that fits in every cell. */
function cellLabel(cells, size) {
  const fits = (text) => text.length * (size < 36 ? 6.5 : 7.5) <= size;
  const ways = [
    { means: "The score", of: bothScores },
    { means: "The percentage", of: ({ points, matches }) => fixed((100 * points) / matches) },
  ];
  const alike = cells.every((cell) => cell.matches === cells[0].matches);
  if (alike) ways.splice(1, 0, { means: `The points, out of ${cells[0]?.matches},`, of: ({ points }) => plain(points) });
  return ways.find((way) => cells.every((cell) => fits(way.of(cell)))) ?? ways.at(-1);
}

function crossCell(cell, self, textOf) {
  if (!cell) return html("i", { class: self ? "self" : "unmet" });
  const { bot, opponent, points, matches } = cell;
  const title = `${DATA.bots[bot]} ${bothScores(cell)} ${DATA.bots[opponent]}`;
  const attributes = { title, "aria-label": title, style: `background:${heat(points / matches)}` };
  return html("button", { ...attributes, onclick: () => openMatches(bot, opponent) }, textOf(cell));
}

function legend(low, high) {
  return html("p", { class: "legend" }, low, html("i"), high);
}
