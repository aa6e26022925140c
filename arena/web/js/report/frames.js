// Works out a replay's frames from its moves (see report/page_replays.py), as replay/viewer.py would.

/**
 * By name, from each game's own script: a function of a `Board` that gives
 *   play(move, mover)  changes the stones, and returns the cells { played, flipped, merged }
 *   score(color)       as text
 *   loops(color)       the rings that score, each cell beside the one before
 */
const GAMES = {};
const COLORS = ["black", "white"];

class Board {
  constructor(neighbors) {
    this.neighbors = neighbors;
    this.cells = Object.keys(neighbors); // in board order
    this.stones = new Map(); // by cell: { color, height }
  }

  cellsOf(color) {
    return this.cells.filter((cell) => this.stones.get(cell)?.color === color);
  }

  /** Give every stone to one side, and return their cells. */
  recolor(color) {
    for (const stone of this.stones.values()) stone.color = color;
    return [...this.stones.keys()];
  }

  /** The connected parts of some cells. */
  groups(cells) {
    const left = new Set(cells);
    const groups = [];
    for (const first of left) {
      left.delete(first);
      const group = [first];
      for (const cell of group) group.push(...this.neighbors[cell].filter((next) => left.delete(next)));
      groups.push(group);
    }
    return groups;
  }
}

/** The number of a mark's sprite, which is made when first needed by moving its pattern into place. */
function spriteOf(sheet, kind, color, cells, number = 0) {
  const key = [kind, color, cells, number].join(" ");
  sheet.numbers ??= new Map();
  if (!sheet.numbers.has(key)) {
    const points = cells.map((cell) => sheet.centres[cell]);
    const [[x, y], target] = points;
    const variant = kind === "merge" ? [Math.sign(target[0] - x), Math.sign(target[1] - y)] : number;
    const [layer, pattern] = sheet.sprites[sheet.patterns[`${kind} ${color} ${variant}`]];
    const markup = pattern.replace(/data-at="\w+"/, `data-at="${cells[0]}"`);
    const placed = kind === "loop"
      ? markup.replace(/points="[^"]*"/, `points="${points.join(" ")}"`)
      : markup.replace("<g", `<g transform="translate(${x} ${y})"`);
    sheet.numbers.set(key, sheet.sprites.push([layer, placed]) - 1);
  }
  return sheet.numbers.get(key);
}

/** The replay as the viewer takes it. */
function withFrames(replay, sheet) {
  if (!replay.moves) return replay;
  const board = new Board(sheet.neighbors);
  const game = GAMES[sheet.game](board);
  const sprite = (...mark) => spriteOf(sheet, ...mark);
  const times = replay.times.split(";");
  let shown = new Set();
  const frames = replay.moves.split(" ").map((move, at) => {
    const mover = COLORS[at % 2];
    const { played, flipped = [], merged = [] } = game.play(move, mover);
    const sprites = new Set([
      ...played.map((cell) => sprite("played", mover, [cell])),
      ...[...board.stones].map(([cell, { color, height }]) => sprite("stone", color, [cell], height)),
      ...COLORS.flatMap((color) => game.loops(color).map((ring) => sprite("loop", color, ring))),
      ...flipped.map((cell, order) => sprite("flip", mover, [cell], order + 1)),
      ...merged.sort().map((cell) => sprite("merge", mover, [cell, move])),
    ]);
    const toggled = [...toggle(shown, sprites)];
    shown = sprites;
    const note = flipped.length ? `flips ${flipped.join(", ")}` : merged.length ? `captures with ${merged.join(", ")}` : "";
    return [move, mover, times[at], note, ...COLORS.map(game.score), toggled, ""];
  });
  return { ...replay, frames: [...replay.frames, ...frames] };
}
