// Ratings as lines: by board size, and over the run. Lines are named at their ends, not by a key.

const FOLLOWED = 6; // bots in colour; the style sheet has that many
const MAX_LINES = 60;
const MAX_BANDS = 4; // with more, the bands would hide the lines, so each shows only when pointed at
const followed = DATA.bots.slice(0, FOLLOWED).map((_, bot) => bot);

function drawRatings() {
  const charts = [["#by-board", bySize()], ["#over-run", overRun()]].filter(([id, chart]) => {
    $(id).hidden = !chart;
    return chart;
  });
  $("#ratings").hidden = !charts.length;
  for (const [id, chart] of charts) onWidth($(`${id} .plot`), () => drawLines($(`${id} .plot`), chart));
  $("#over-run").classList.toggle("crowded", DATA.bots.length > MAX_BANDS);
  const follow = $("#follow");
  follow.hidden = DATA.bots.length <= MAX_BANDS;
  follow.append(new Option("Follow a bot…", ""), ...DATA.bots.map((_, bot) => new Option(labelOf(bot), bot)));
  follow.addEventListener("change", () => {
    const bot = Number(follow.value);
    if (follow.value && !followed.includes(bot)) followed[FOLLOWED - 1] = bot;
    for (const [id, chart] of charts) drawLines($(`${id} .plot`), chart);
  });
}

/** A chart has `points` ({bot, x, run, mu, low, high}; a line joins a run), a `span` and `labels`. */
function bySize() {
  if (DATA.boards.length < 2) return null;
  const gameOf = (board) => board.label.replace(`-${board.size}`, "");
  const games = [...new Set(DATA.boards.map(gameOf))];
  const boards = games.flatMap((game) => DATA.boards.filter((b) => gameOf(b) === game).sort((a, b) => a.size - b.size));
  const middle = (game) => (boards.findIndex((b) => gameOf(b) === game) + boards.findLastIndex((b) => gameOf(b) === game)) / 2;
  const points = boards.flatMap((board, x) => records(board.bots).map((row) => ({ ...row, x, run: gameOf(board) })));
  if (points.every((point) => point.mu === null)) return null;
  const parts = (game) => game.split(/(?=\()/);
  const needs = (game) => 6.5 * Math.max(...parts(game).map((part) => part.length)) / boards.filter((b) => gameOf(b) === game).length;
  const slot = Math.max(...games.map(needs));
  return {
    points,
    span: [-0.5, boards.length - 0.5],
    labels: () => [
      ...boards.map((board, x) => [x, 0, board.size ?? ""]),
      ...games.flatMap((game) => parts(game).map((part, row) => [middle(game), 1 + row, part])),
    ],
    dotted: true,
    // It scrolls, rather than crowd its labels. 330 holds the axis and the longest name.
    leastWidth: slot > 70 ? 330 + slot * boards.length : games.length > 2 ? 120 + 70 * boards.length : 0,
  };
}

function overRun() {
  const points = records(DATA.history).map((row) => ({ ...row, x: row.matches, run: 0 }));
  const last = points.at(-1)?.x;
  if (!points.some((point) => point.x < last)) return null;
  const title = last < DATA.overall.played ? "rated matches" : "matches played";
  const labels = (width) => [...ticks(0, last, width / 90, 1).map((x) => [x, 0, plain(x)]), [last / 2, 1, title]];
  return { points, span: [0, last], labels, dotted: false };
}

function drawLines(plot, { points, span, labels, dotted, leastWidth = 0 }) {
  const [width, height] = [Math.max(plot.clientWidth, leastWidth), 334];
  points = points.filter(({ bot, mu }) => mu !== null && (bot < MAX_LINES || followed.includes(bot)));
  // Early intervals are very wide. They are cut off, rather than let them flatten the lines.
  const settled = points.filter((p) => followed.includes(p.bot) && (dotted || p.x >= span[1] / 3));
  const values = [...points.map((p) => p.mu), ...settled.flatMap((p) => [p.low, p.high])];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const letters = (width * 0.35 - 24) / 7.5;
  const room = 24 + 7.5 * Math.max(...followed.map((bot) => labelOf(bot, letters).length));
  const [left, right, bottom] = [36, width - room, height - 52];
  const place = scale([low, high], [bottom, 6]);
  const [x, y] = [scale(span, [left, right]), (value) => place(Math.max(low, Math.min(high, value)))];
  const lines = [...groupBy(points, (point) => point.bot)].map(([bot, own]) => ({ bot, own, nameY: y(own.at(-1).mu) }));
  const [named, faint] = [true, false].map((wanted) => lines.filter(({ bot }) => followed.includes(bot) === wanted));
  spread(named, bottom);
  const apart = dotted ? Math.min(8, (x(1) - x(0)) / (2 * followed.length)) : 0;
  const frame = { x, y, right, dotted, apart, letters };
  plot.replaceChildren(chartSvg(width, height, $("h3", plot.parentNode).textContent,
    ticks(low, high, 7).map((value) => [
      svg("line", { class: "rule", x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, value),
    ]),
    labels(right - left).map(([at, row, text]) => svg("text", { x: x(at), y: bottom + 18 + 15 * row, "text-anchor": "middle" }, text)),
    faint.map(({ bot, own }) =>
      svg("g", { class: "series faint" }, svg("title", {}, DATA.bots[bot]), paths(own, x, y),
        dotted ? own.map((p) => svg("circle", { cx: x(p.x), cy: y(p.mu), r: 3 })) : null)),
    named.map((line) => namedLine(line, frame))));
}

function paths(own, x, y) {
  return [...groupBy(own, (point) => point.run).values()].map((run) =>
    svg("polyline", { class: "line", points: run.map((p) => `${x(p.x)},${y(p.mu)}`).join(" ") }));
}

function namedLine({ bot, own, nameY }, { x, y, right, dotted, apart, letters }) {
  const slot = followed.indexOf(bot);
  const shifted = (at) => x(at) + apart * (slot - (followed.length - 1) / 2);
  const end = own.at(-1);
  const edge = (key) => own.map((p) => `${x(p.x)},${y(p[key])}`);
  const intervals = dotted
    ? own.map((p) => [
        svg("line", { class: "whisker", x1: shifted(p.x), x2: shifted(p.x), y1: y(p.low), y2: y(p.high) }),
        svg("circle", { cx: shifted(p.x), cy: y(p.mu), r: 3.5 }),
      ])
    : svg("polygon", { class: "band", points: [...edge("low"), ...edge("high").reverse()].join(" ") });
  const dashes = ["none", "7 3", "2 3"][slot % 3];
  return svg("g", { class: String(bot) === $("#follow").value ? "series picked" : "series", style: `--ink-of:var(--s${slot})` },
    svg("title", {}, DATA.bots[bot]),
    intervals,
    svg("g", { "stroke-dasharray": dashes }, paths(own, shifted, y)),
    svg("line", { class: "leader", x1: shifted(end.x), y1: y(end.mu), x2: right + 11, y2: nameY }),
    svg("text", { x: right + 14, y: nameY + 4 }, labelOf(bot, letters)));
}

/** Move the names apart until none overlap. */
function spread(lines, bottom) {
  const order = [...lines].sort((a, b) => a.nameY - b.nameY);
  order.forEach((line, at) => (line.nameY = Math.max(line.nameY, (order[at - 1]?.nameY ?? -14) + 14)));
  order.reverse().forEach((line, at) => (line.nameY = Math.min(line.nameY, (order[at - 1]?.nameY ?? bottom + 14) - 14)));
}
