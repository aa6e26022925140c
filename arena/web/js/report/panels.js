// The charts of a format's own panels: one series each, as a line or as separate, named points.

const LETTER = 6.6; // pixels, of an axis's labels
const significant = (digits) => new Intl.NumberFormat("en", { maximumSignificantDigits: digits }).format;
const [tickText, valueText] = [significant(9), significant(4)];

function drawPanels() {
  $$(".panel .plot").forEach((plot, at) => {
    const chart = { ...DATA.charts[at], points: records(DATA.charts[at].points) };
    if (chart.points.length) onWidth(plot, (width) => drawChart(plot, chart, width));
    else plot.append(html("p", { class: "muted" }, "Nothing yet."));
  });
  const open = ({ slots, round }) => openMatches(...slots.map(({ bot }) => DATA.bots.indexOf(bot)), round);
  $$(".bracket-card").forEach((card, at) => card.append(bracketOf(DATA.brackets[at], open)));
  $$(".panel .map").forEach(finishMap);
  $$(".panel .figures").forEach((card, at) => card.append(...textTable(DATA.tables[at])));
}

/** If panels are about one board each, show only the chosen board's, and no verdict on another. */
function filterPanels(chosen) {
  const boards = $$(".panel[data-board]").map((panel) => panel.dataset.board);
  if (!boards.length) return;
  for (const panel of $$(".panel")) panel.hidden = chosen !== null && panel.dataset.board !== chosen;
  for (const line of $$(".verdict p"))
    line.hidden = chosen !== null && boards.some((board) => board !== chosen && line.textContent.startsWith(`${board}: `));
}

/** The page comes with a map's cells. This shades them, and reads out the one that is chosen. */
function finishMap(figure) {
  const spots = [...figure.querySelectorAll("g")];
  for (const spot of spots) {
    const circle = $("circle", spot);
    if (circle.dataset.shade) circle.style.fill = heat(Number(circle.dataset.shade));
    const read = () => ($("figcaption", figure).textContent = $("title", spot).textContent);
    for (const event of ["pointerenter", "pointerdown", "focus"]) spot.addEventListener(event, read);
  }
  oneTabStop(spots, spots[spots.length >> 1]);
}

function drawChart(plot, { points, xTitle, yTitle, separate, range, log }, width) {
  const [low, high] = range && range[0] < range[1] ? range : roomy(extent(points.flatMap((p) => [p.low, p.high])), log);
  const levels = log ? logTicks(low, high) : ticks(low, high, 6);
  const left = 10 + LETTER * Math.max(2, ...levels.map((level) => tickText(level).length));
  const [right, top, bottom] = [width - 8, 24, 250];
  const warp = log ? Math.log : (value) => value;
  const place = scale([warp(low), warp(high)], [bottom, top]);
  const y = (value) => place(warp(Math.max(low, Math.min(high, value))));
  const dotted = separate || points.length === 1;
  const [first, last] = extent(points.map((p) => p.x));
  const x = scale(dotted ? [first - 0.5, last + 0.5] : [first, last], [left, right]);
  const marks = separate ? namedTicks(points, right - left) : numberTicks(points, first, last, right - left);
  const inside = (at, text) => Math.max((LETTER * text.length) / 2, Math.min(width - (LETTER * text.length) / 2, x(at)));

  const cursor = svg("line", { class: "cursor", y1: top, y2: bottom });
  function readOut(point) {
    plot.read = point;
    const interval = point.low < point.high ? ` (${valueText(point.low)} to ${valueText(point.high)})` : "";
    $("figcaption", plot.parentNode).textContent = `${point.label || `${xTitle} ${plain(point.x)}`}: ${valueText(point.y)}${interval}`;
    populate(cursor, { x1: x(point.x), x2: x(point.x) }, []);
  }
  const nearest = (at) => points.reduce((best, p) => (Math.abs(x(p.x) - at) < Math.abs(x(best.x) - at) ? p : best));
  function pointAt({ clientX, currentTarget }) {
    readOut(nearest(new DOMPoint(clientX).matrixTransform(currentTarget.getScreenCTM().inverse()).x));
  }
  function press(event) {
    const at = points.indexOf(plot.read);
    const point = points[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: points.length - 1 }[event.key]];
    if (!point || event.altKey) return;
    event.preventDefault();
    readOut(point);
  }

  const inUse = plot.contains(document.activeElement); // a reader keeps their place when it is drawn again
  plot.replaceChildren(chartSvg(width, bottom + 40, $("h3", plot.parentNode).textContent,
    svg("text", { y: 9 }, yTitle),
    levels.map((level) => [
      svg("line", { class: "rule", x1: left, x2: right, y1: y(level), y2: y(level) }),
      svg("text", { x: left - 6, y: y(level) + 4, "text-anchor": "end" }, tickText(level)),
    ]),
    marks.map(([at, text]) => [
      svg("line", { class: "rule", x1: x(at), x2: x(at), y1: bottom, y2: bottom + 5 }),
      svg("text", { x: inside(at, text), y: bottom + 18, "text-anchor": "middle" }, text),
    ]),
    svg("text", { x: (left + right) / 2, y: bottom + 36, "text-anchor": "middle" }, xTitle),
    cursor,
    svg("g", { class: "series", style: "--ink-of:var(--s0)" }, dotted ? dots(points, x, y, right - left) : curve(points, x, y))));
  populate(plot.firstChild, { tabindex: 0, onkeydown: press, onpointermove: pointAt, onpointerdown: pointAt }, []);
  if (inUse) plot.firstChild.focus({ preventScroll: true });
  readOut(inUse ? nearest(x(plot.read.x)) : points.at(-1));
}

function dots(points, x, y, room) {
  const r = Math.max(1.2, Math.min(4, room / points.length / 2.5));
  return points.map((p) => [
    svg("line", { class: "whisker", style: `stroke-width:${r / 1.8}`, x1: x(p.x), x2: x(p.x), y1: y(p.low), y2: y(p.high) }),
    svg("circle", { cx: x(p.x), cy: y(p.y), r }),
  ]);
}

function curve(points, x, y) {
  const edge = (key) => points.map((p) => `${x(p.x).toFixed(1)},${y(p[key]).toFixed(1)}`);
  return [
    svg("polygon", { class: "band", points: [...edge("low"), ...edge("high").reverse()].join(" ") }),
    svg("polyline", { class: "line", points: edge("y").join(" ") }),
  ];
}

const extent = (values) => [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];

/** With a margin, which also gives a flat series some height. */
function roomy([low, high], log) {
  if (log) return roomy([Math.log(low), Math.log(high)], false).map(Math.exp);
  const margin = (high - low) / 20 || 1;
  return [low - margin, high + margin];
}

function logTicks(low, high) {
  if (high < 10 * low) return ticks(low, high, 6);
  const decades = Math.log10(high / low);
  const found = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power += Math.ceil(decades / 8))
    found.push(...(decades < 2.7 ? [1, 2, 5] : [1]).map((digit) => Number(`${digit}e${power}`)));
  return found.filter((value) => low <= value && value <= high);
}

function numberTicks(points, first, last, room) {
  const least = points.every((p) => Number.isInteger(p.x)) ? 1 : 0;
  return ticks(first, last, room / 70, least).map((at) => [at, tickText(at)]);
}

/** As many of the points' names as fit, always with the last. */
function namedTicks(points, room) {
  const marks = points.map((p) => [p.x, p.tick]);
  const [need, each] = [LETTER * extent(marks.map(([, text]) => text.length))[1] + 8, room / points.length];
  const every = Math.ceil((each >= need ? need : 1.5 * need) / each); // those at the ends move inwards
  return marks.filter((_, at) => (marks.length - 1 - at) % every === 0);
}
