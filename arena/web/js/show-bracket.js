// The show's bracket: two halves that meet in the middle. Rounds that are over make room for the rest.
// A slot is a bot's place at a level: level 0 holds the seeds, and level n the winners of round n.

const PAIRINGS = DATA.pairings;
const FINAL = PAIRINGS.at(-1);
const THIRD = PAIRINGS.find((pairing) => pairing.round === FINAL.round && pairing !== FINAL);
const ROUNDS = Array.from({ length: FINAL.round }, (_, n) => PAIRINGS.filter((p) => p.round === n + 1 && p !== THIRD));
const SIDES = ["first", "second"];
// Of the columns in a half, in rem. Those of no width are still empty. More than 32 bots are shown in parts.
const WIDTHS = [[50], [29, 29], [31, 25, 0], [31, 24, 0, 0], [32, 22, 0, 0, 0]];
const [LEFT, TOP, WIDTH, HEIGHT, GAP] = [2, 7.5, 128, 60.5, 2];

const nameBox = (text, kind = "") => html("div", { class: `name ${kind}` }, html("span", {}, words(text)));
const pointsText = (points) => String(points).replace(/^0\.5$|\.5$/, "½");
const hasScore = (pairing) => !["bye", "walkover"].includes(pairing.decided_by);

function slot({ x, y, width, height }, kind, children = [], from = null) {
  const box = `left:${x}rem;top:${y - height / 2}rem;width:${width}rem;height:${height}rem`;
  const moved = from ? `;--from:${from.x - x}rem ${from.y - y}rem` : "";
  const style = `${box};font-size:${Math.min(3.4, 1.3 + height * 0.28)}rem${moved}`;
  return html("div", { class: `slot ${kind}${from ? " risen" : ""}`, style }, children);
}

/** `told` holds the pairings whose results are out, `latest` those just told, and `next` is to come. */
function bracketScreen({ round, told, latest, next }) {
  const base = Math.max(0, Math.min(round - 1, FINAL.round - 2));
  const depth = Math.min(FINAL.round - base, WIDTHS.length);
  const widths = WIDTHS[depth - 1];
  const inView = latest.length === 1 ? latest[0] : next;
  const part = Math.max(0, ROUNDS[base].indexOf(inView)) >> (depth - 1);
  const tall = Math.min(9, (HEIGHT / 2 ** (depth - 1)) * 0.9);
  const [nodes, lines] = [[], []];

  function boxOf(column, row) {
    if (column === depth) return { x: 42, y: 16.5, width: 44, height: 9 };
    const rows = 2 ** (depth - column - 1);
    const inset = LEFT + widths.slice(0, column).reduce((sum, width) => sum + width + (width ? GAP : 1.2), 0);
    const width = widths[column];
    // The two bots of a pairing stand together.
    const spacing = depth === 2 ? 26 / rows : HEIGHT / rows;
    const closer = column || rows === 1 ? 0 : ((spacing - tall) / 2 - 0.05) * (row % 2 ? -1 : 1) * (depth > 2);
    const y = TOP + HEIGHT / 2 + ((row % rows) + 0.5 - rows / 2) * spacing + closer;
    const height = column ? Math.min(9, tall * 1.6) : tall;
    return { x: row < rows ? inset : WIDTH - inset - width, y, width, height };
  }

  function entrant(pairing, side, box, isKnown, from) {
    const bot = pairing[side];
    if (!isKnown) return slot(box, "empty");
    if (bot === null) return slot(box, "bye", "bye");
    const isTold = told.has(pairing);
    const points = isTold && hasScore(pairing) ? html("span", { class: "points" }, pointsText(pairing[`${side}_points`])) : null;
    const kind = isTold && pairing.winner !== bot ? "out" : pairing === next && told.size ? "next" : "";
    return slot(box, kind, [html("span", { class: "seed" }, pairing[`${side}_seed`]), nameBox(bot), points], from);
  }

  const origin = (source, column, row) =>
    column && latest.includes(source) ? boxOf(column - 1, 2 * row + (source.winner === source.second)) : null;

  for (let column = 0; column < depth; column++) {
    const count = 2 ** (depth - column);
    for (let row = 0; row < count; row++) {
      const [level, index, box] = [base + column, part * count + row, boxOf(column, row)];
      const [pairing, side, source] = [ROUNDS[level][index >> 1], SIDES[row % 2], ROUNDS[level - 1]?.[index]];
      if (box.width) nodes.push(entrant(pairing, side, box, !source || told.has(source), origin(source, column, row)));
      const [to, isLeft] = [boxOf(column + 1, row >> 1), row < count / 2];
      const [start, end] = isLeft ? [box.x + box.width, to.x] : [box.x, to.x + to.width];
      const d = column + 1 < depth ? `H${(start + end) / 2}V${to.y}H${end}` : `H64${depth <= 2 ? `V${to.y}` : ""}`;
      const isTaken = told.has(pairing) && pairing.winner === pairing[side];
      lines[isTaken ? "push" : "unshift"](svg("path", { d: `M${start} ${box.y}${d}`, class: isTaken && "taken" }));
    }
  }
  const label = (text, top) => html("p", { class: "label", style: `top:${top}rem` }, text);
  if (depth <= 2) {
    const box = boxOf(depth, 0);
    nodes.push(label("Champion", 8.5));
    nodes.push(told.has(FINAL) ? slot(box, "champion", nameBox(FINAL.winner), origin(FINAL, depth, 0)) : slot(box, "empty"));
  }
  if (depth <= 2 && THIRD) {
    const place = (side, n) => entrant(THIRD, side, { x: 33 + 32 * n, y: 62, width: 30, height: 8 }, told.has(ROUNDS.at(-2)[n]));
    nodes.push(label(THIRD.title, 54.3), SIDES.map(place));
  }
  const parts = ROUNDS[base].length >> (depth - 1);
  if (parts > 1) nodes.push(label(`Part ${part + 1} of ${parts}`, 6));
  return [svg("svg", { class: "lines", viewBox: "0 0 128 72" }, lines), nodes];
}
