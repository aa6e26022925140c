// For each board, the game itself: who wins, how long it lasts, the swap and the first move.

const TOO_WIDE = 0.4; // an interval wider than this says next to nothing

function drawBalance(board) {
  if (DATA.games.length) fill("balance", null, DATA.games.filter((_, at) => board === null || at === board).map(gameCard));
}

function gameCard(game) {
  const odds = game.fromStart ? shares(game) : [];
  const spreads = game.lengths.length ? [lengthChart(game), marginChart(game)] : [];
  const columns = odds.length > 2 ? [odds, spreads] : odds.length ? [[...odds, ...spreads]] : spreads;
  const panels = [columns.map((parts) => html("div", { class: "column" }, parts)), game.fromStart ? firstMoves(game) : null];
  return html("div", { class: "card game" },
    html("h3", {}, game.label), html("p", { class: "lead" }, html("b", {}, verdict(game.black)), " ", basis(game)),
    html("div", { class: "panels" }, panels));
}

function verdict({ decided, low, high }) {
  if (!decided) return "";
  if (low > 0.5 || high < 0.5) return `${low > 0.5 ? "Black" : "White"} has the advantage.`;
  return high - low > TOO_WIDE ? "Too few matches to tell." : "No advantage is shown.";
}

function basis({ fromStart, fromOpenings, forfeits, repeats }) {
  const left = [forfeits && counted(forfeits, "forfeit"), repeats && counted(repeats, "exact repeat")].filter(Boolean);
  return [
    fromStart ? `${counted(fromStart, "match", "matches")} from the empty board.` : "No match was played out from the empty board.",
    fromOpenings ? `${plain(fromOpenings)} from given openings count only in lengths and margins.` : "",
    left.length ? `Left out: ${left.join(" and ")}.` : "",
  ].join(" ");
}

function shares(game) {
  const results = [["White wins after swapping", game.afterSwap], ["White wins without swapping", game.withoutSwap]];
  const swap = [["White swaps", game.swapped], ...(game.swapped.wins ? results : [])];
  return [["Black wins", game.black], ...(game.pie ? swap : [])].map(([title, { wins, decided, low, high }]) =>
    html("div", { class: high - low > TOO_WIDE ? "share unsure" : "share" },
      html("h4", {}, title),
      html("span", { class: "big" }, decided ? percent(wins / decided) : "–"),
      html("span", { class: "note" }, decided ? `${plain(wins)} of ${plain(decided)} · 95%: ${percent(low)} to ${percent(high)}` : "no such match"),
      decided ? bar(low, wins / decided, high) : null));
}

function lengthChart({ lengths }) {
  return histogram("Length", `median ${plain(median(lengths))} moves`, lengths, () => null);
}

function marginChart({ margins, marginMeans }) {
  if (!margins.length) return null;
  const side = (value) => (value > 0 ? "for-black" : value < 0 ? "for-white" : null);
  return histogram("Margin", `in ${marginMeans}; above 0 Black won`, margins, side);
}

/** Of [value, count] in order of value. */
function median(counts) {
  let rest = sum(counts.map(([, count]) => count)) / 2;
  return counts.find(([, count]) => (rest -= count) <= 0)[0];
}

/** Bars of a round width, none of which holds margins of both sides. */
function binned(counts) {
  const [first, second] = ticks(0, counts.at(-1)[0] - counts[0][0] || 1, 30, 1);
  const step = second - first || 1;
  const binOf = (value) => Math.sign(value) * Math.ceil(Math.abs(value) / step);
  const exact = step === 1 && counts.every(([value]) => Number.isInteger(value));
  return [...groupBy(counts, ([value]) => binOf(value))].map(([bin, own]) => {
    const middle = (bin - (exact ? 0 : Math.sign(bin) / 2)) * step;
    const range = [...new Set([own[0][0], own.at(-1)[0]])].join(" to ");
    return { from: middle - step / 2, to: middle + step / 2, value: own[0][0], range, count: sum(own.map(([, n]) => n)) };
  });
}

function histogram(title, note, counts, kindOf) {
  const bins = binned(counts);
  const plot = html("div", { class: "plot" });
  const pad = Math.max(0, (12 - (bins.at(-1).to - bins[0].from)) / 2);
  const span = [bins[0].from - pad, bins.at(-1).to + pad];
  onWidth(plot, (width) => {
    const [height, bottom] = [132, 114];
    const most = Math.max(...bins.map((bin) => bin.count));
    const [x, y] = [scale(span, [32, width - 6]), scale([0, most], [bottom, 4])];
    plot.replaceChildren(chartSvg(width, height, title,
      ticks(0, most, 3, 1).map((count) => [
        svg("line", { class: "rule", x1: 32, x2: width - 6, y1: y(count), y2: y(count) }),
        svg("text", { x: 27, y: y(count) + 4, "text-anchor": "end" }, count < 1000 ? count : `${count / 1000}k`),
      ]),
      bins.map(({ from, to, value, range, count }) =>
        svg("rect", { class: kindOf(value), x: x(from) + 0.5, width: Math.max(1, x(to) - x(from) - 1), y: y(count), height: bottom - y(count), rx: 1 },
          svg("title", {}, `${range}: ${counted(count, "match", "matches")}`))),
      ticks(...span, 7, 1).map((value) => svg("text", { x: x(value), y: height - 3, "text-anchor": "middle" }, value))));
  });
  return html("div", { class: "histogram" }, html("h4", {}, title), html("p", { class: "note" }, note), plot);
}

const apart = new Set(); // the boards whose first moves the reader has chosen not to pool
const shareOf = ({ wins, decided }) => (decided ? wins / decided : null);
const rangeOf = ({ low, high }) => `${percent(low)} to ${percent(high)}`;

function firstMoves(game) {
  const cells = new Set(game.cells.map((cell) => cell.name));
  const onMap = game.firstMoves.every(({ moves }) => cells.has(moves[0]));
  const holder = html("div");
  function draw() {
    const groups = (!apart.has(game) && game.pooledMoves) || game.firstMoves;
    holder.replaceChildren(...(onMap ? moveMap(game, groups) : []), ...moveTable(game, groups));
  }
  const onchange = (event) => draw(event.target.checked ? apart.delete(game) : apart.add(game));
  const pool = html("input", { type: "checkbox", autocomplete: "off", checked: !apart.has(game) && "", onchange });
  draw();
  return html("div", { class: "map" }, html("h4", {}, "First moves"),
    game.pooledMoves && html("label", { class: "note" }, pool, " Pool cells that are alike by symmetry"), holder);
}

function moveTable(game, groups) {
  const like = ({ moves }) => (moves.length > 1 ? html("small", { class: "muted", title: moves.join(" ") }, ` +${moves.length - 1} alike`) : null);
  const columns = [
    { title: "Move", key: (row) => row.moves[0], kind: "left", ascending: true, show: (row) => [row.moves[0], like(row)] },
    { title: "Played", key: "played" },
    { title: "Black wins", key: shareOf, show: (row) => percent(shareOf(row)) },
    { title: "95% interval", key: "low", kind: "muted", show: rangeOf },
    game.pie && { title: "Swapped", key: "swapped" },
  ];
  return sortableTable(columns.filter(Boolean), groups, { name: `first moves: ${game.label}`, page: 5 });
}

function tally(name, group, pie) {
  if (!group) return `${name}: never played`;
  const won = group.decided ? `Black won ${group.wins} of ${group.decided} (95%: ${rangeOf(group)})` : "all drawn";
  return `${group.moves.join(", ")}: played ${counted(group.played, "time")}, ${won}${pie ? `, swapped ${group.swapped}` : ""}`;
}

function moveMap({ cells, pie, square }, groups) {
  const groupOf = new Map(groups.flatMap((group) => group.moves.map((move) => [move, group])));
  const most = Math.max(...groups.map((group) => group.played));
  const [right, bottom] = ["x", "y"].map((axis) => Math.max(...cells.map((cell) => cell[axis])) + 25);
  const rows = [...groupBy(cells, (cell) => cell.y).values()].map(([{ name, x, y }]) =>
    svg("text", { class: "row", x: x - 32, y, dy: "0.35em", "font-size": 9 + Math.sqrt(cells.length) / 2 }, square ? name.slice(1) : name[0]));
  const outline = square ? "-20,-20 20,-20 20,20 -20,20" : "0,-23 20,-11.5 20,11.5 0,23 -20,11.5 -20,-11.5";
  const columns = cells.filter((cell) => square && cell.y === cells[0].y).map(({ name, x, y }) =>
    svg("text", { class: "row", x, y: y + 30, dy: "0.35em", "font-size": 9 + Math.sqrt(cells.length) / 2 }, name[0]));
  const letters = `font-size:${Math.min(16, 9 + cells.length / 25)}px`;
  const reading = html("p", { class: "note reading" }, "Black's wins in percent; small and pale if seldom played. Choose a cell for its figures.");
  function read(name) {
    reading.textContent = tally(name, groupOf.get(name), pie);
    const alike = groupOf.get(name)?.moves ?? [name];
    for (const spot of spots) spot.classList.toggle("read", alike.includes(spot.dataset.cell));
  }
  const spots = cells.map(({ name, x, y }) => {
    const group = groupOf.get(name);
    const shade = group && (group.wins + 2) / (group.decided + 4); // one lucky match should not look like a trend
    const reads = { onpointerenter: () => read(name), onpointerdown: () => read(name), onfocus: () => read(name) };
    return svg("g", { transform: `translate(${x} ${y})`, "data-cell": name, role: "img", "aria-label": tally(name, group, pie), ...reads },
      svg("polygon", { points: outline }),
      group ? svg("circle", { r: 12 + 7 * Math.sqrt(group.played / most), style: `fill:${heat(shade)}` }) : null,
      group?.decided ? svg("text", { dy: "0.35em", style: letters }, Math.round(100 * shareOf(group))) : null);
  });
  oneTabStop(spots, spots[spots.length >> 1]);
  const frame = { viewBox: `${-right - 16} ${-bottom} ${2 * right + 32} ${2 * bottom + (square ? 16 : 0)}`, role: "group", "aria-label": "First moves" };
  return [svg("svg", frame, rows, columns, spots), legend("White wins", "Black wins"), reading];
}
