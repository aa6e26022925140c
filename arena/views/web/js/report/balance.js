// For each board, the game itself: who wins, how long it lasts, the swap and the first move.

const TOO_WIDE = 0.4; // an interval wider than this says next to nothing

function drawBalance(board) {
  fill("balance", null, DATA.games.filter((_, at) => board === null || at === board).map(gameCard));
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
  const fares = [["White wins after swapping", game.afterSwap], ["White wins without swapping", game.withoutSwap]];
  const swap = [["White swaps", game.swapped], ...(game.swapped.wins ? fares : [])];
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
    plot.replaceChildren(svg("svg", { width, height, role: "img", "aria-label": title },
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

function firstMoves(game) {
  const cells = new Set(game.cells.map((cell) => cell.name));
  const onMap = game.firstMoves.every(({ move }) => cells.has(move));
  return html("div", { class: "map" }, html("h4", {}, "First moves"), onMap ? moveMap(game) : moveTable(game));
}

function moveTable(game) {
  const share = ({ wins, decided }) => (decided ? wins / decided : null);
  const columns = [
    { title: "Move", key: "move", kind: "left", ascending: true, show: (row) => row.move },
    { title: "Played", key: "played" },
    { title: "Black wins", key: share, show: (row) => percent(share(row)) },
  ];
  return sortableTable(columns, game.firstMoves, { page: 8 });
}

function moveMap(game) {
  const holder = html("div", {}, mapPicture(game, false));
  const pool = html("input", { type: "checkbox", onchange: () => holder.replaceChildren(mapPicture(game, pool.checked)) });
  return [
    html("p", { class: "note" }, "Black's wins in percent; small and pale if seldom played"),
    holder,
    legend("White wins", "Black wins"),
    html("label", { class: "note" }, pool, " Pool cells that are alike by symmetry"),
  ];
}

function mapPicture({ cells, firstMoves: moves, pie }, pooled) {
  const keyOf = new Map(cells.map(({ name, orbit }) => [name, pooled ? orbit : name]));
  const groups = groupBy(moves, ({ move }) => keyOf.get(move));
  const total = (name, field) => sum((groups.get(keyOf.get(name)) ?? []).map((move) => move[field]));
  const most = Math.max(...cells.map(({ name }) => total(name, "played")));
  const [right, bottom] = ["x", "y"].map((axis) => Math.max(...cells.map((cell) => cell[axis])) + 25);
  const rows = [...groupBy(cells, (cell) => cell.y).values()].map(([{ name, x, y }]) =>
    svg("text", { class: "row", x: x - 32, y, dy: "0.35em", "font-size": 9 + Math.sqrt(cells.length) / 2 }, name[0]));
  const letters = `font-size:${Math.min(16, 9 + cells.length / 25)}px`;
  return svg("svg", { viewBox: `${-right - 16} ${-bottom} ${2 * right + 32} ${2 * bottom}`, role: "img", "aria-label": "First moves" }, rows,
    cells.map(({ name, x, y }) => {
      const [played, wins, decided, swapped] = ["played", "wins", "decided", "swapped"].map((field) => total(name, field));
      const shade = (wins + 2) / (decided + 4); // one lucky match should not look like a trend
      const story = played ? `played ${counted(played, "time")}, Black won ${wins}${pie ? `, swapped ${swapped}` : ""}` : "never played";
      return svg("g", { transform: `translate(${x} ${y})`, "data-cell": name },
        svg("title", {}, `${name}${pooled ? " and its like" : ""}: ${story}`),
        svg("polygon", { points: "0,-23 20,-11.5 20,11.5 0,23 -20,11.5 -20,-11.5" }),
        played ? svg("circle", { r: 12 + 7 * Math.sqrt(played / most), style: `fill:${heat(shade)}` }) : null,
        decided ? svg("text", { dy: "0.35em", style: letters }, Math.round((100 * wins) / decided)) : null);
    }));
}
