// Playing by pointer, touch or keys. The server lists the legal moves, each with the board that it leads to.

let view = DATA;
let waiting = null; // the action whose answer is awaited
let path = []; // the cells chosen so far, such as a piece that awaits its target
let refusal = null; // why the last cell could not be chosen
let armed = null; // the outcome that a finger has asked to see, which one more tap plays
let touching = false; // a finger cannot point without pressing

const CELLS = Object.keys(view.cells);
const targets = new Map(CELLS.map((cell) => [cell, target(cell)]));
const layer = svg("g", { class: "targets" }, [...targets.values()]);
oneTabStop([...targets.values()], layer.children[CELLS.length >> 1]);
const viewer = new Viewer($(".viewer"), { onShow: offerMoves });

const mayMove = () => !waiting && viewer.at === viewer.last && view.replay.turn === view.color;
const botsTurn = () => view.replay.turn !== null && view.replay.turn !== view.color;
/** The legal moves that begin with these cells. */
const movesFrom = (cells) => view.moves.filter((move) => cells.every((cell, at) => move.cells[at] === cell));
const awaitsTarget = () => path.length > 0 && movesFrom(path).some(({ cells }) => cells.length > path.length);
const movesPieces = () => view.moves.some(({ cells }) => cells.length > 1);
/** Choosing a cell goes on from those chosen if it can, and otherwise begins anew. */
const pathTo = (cell) => (movesFrom([...path, cell]).length ? [...path, cell] : [cell]);

async function send(action, move = "") {
  if (waiting) return;
  [waiting, path, armed, refusal] = [action, [], null, null];
  offerMoves();
  const body = JSON.stringify({ move, revision: view.revision });
  try {
    view = await (await fetch(action, { method: "POST", headers: { "Content-Type": "application/json" }, body })).json();
  } catch {
    view = { ...view, stale: false, error: "The server does not answer. Is arena play still running?" };
  }
  if (view.stale && action === "reply") view.error = null; // another tab asked first
  waiting = null;
  refresh();
}

function refresh() {
  const focused = layer.contains(document.activeElement);
  layer.remove(); // first, as losing the focus ends a preview, which needs the old board
  viewer.load(view.replay, view.sheet);
  if (CELLS.length) populate($(".board > svg"), { role: "group" }, [layer]);
  if (focused) returnFocus();
  if (botsTurn() && !view.error) send("reply");
}

/** Without a preview, which would hide the bot's answer. */
function returnFocus() {
  ($("[tabindex='0']", layer) ?? $("#choices button") ?? $("#choices")).focus({ preventScroll: true });
  viewer.preview();
}

function status() {
  if (waiting === "hint") return "Looking for a hint…";
  if (viewer.at < viewer.last) return "Looking back";
  if (!view.replay.turn) return "The game is over";
  if (botsTurn()) return view.error && !waiting ? "The bot has not moved" : "The bot is thinking…";
  if (armed) return "Tap it again to play it";
  if (awaitsTarget()) return `From ${path.at(-1)}, choose a target`;
  return path.length ? `Choose an outcome of ${path.join("-")}` : "Your move";
}

function offerMoves() {
  const latest = viewer.at === viewer.last;
  if (!latest) [path, armed, refusal] = [[], null, null];
  const error = refusal ?? view.error;
  $("main").classList.toggle("over", !view.replay.turn);
  $("#status").textContent = status();
  $("#message").textContent = waiting ? "" : (error ?? (view.hint ? `Hint: ${view.hint}` : ""));
  $("#message").classList.toggle("error", Boolean(error));
  $("#kept").textContent = view.kept;
  showNews(latest ? view : { news: [], outlook: [] });
  const open = { hint: mayMove(), undo: !waiting && view.canUndo, black: !waiting, white: !waiting };
  for (const [id, allowed] of Object.entries(open)) $(`#${id}`).setAttribute("aria-disabled", !allowed);
  showChoices(!waiting && latest ? choiceButtons() : []);
  markTargets();
}

/** Only when it changes, or a screen reader would repeat it. */
function showNews({ news, outlook }) {
  if ($("#news").textContent === [...news, ...outlook].join("")) return;
  $("#news").replaceChildren(...news.map((line) => html("p", {}, line)), ...outlook.map((line) => html("p", { class: "outlook" }, line)));
}

function showChoices(buttons) {
  const holder = $("#choices");
  const focused = holder.contains(document.activeElement);
  holder.replaceChildren(...buttons);
  const idle = view.replay.turn ? "" : view.replay.result;
  holder.dataset.prompt = mayMove() ? `You are ${view.color}. Choose a cell on the board.` : idle;
  if (focused) returnFocus();
}

/** A button for each move that begins with the chosen cells, or else for each move that is on no cell. */
function choiceButtons() {
  if (botsTurn()) return view.error ? [html("button", { onclick: () => send("reply") }, "Ask again")] : [];
  const choices = movesFrom(path).filter(({ cells }) => path.length || !cells.length || !CELLS.length);
  return choices.map((choice) =>
    html("button", {
      ...previewing(() => [choice]),
      "aria-pressed": choice === armed && "true",
      onclick: (event) => choose(choice, event),
    }, choice.move));
}

function choose(choice, event) {
  if (touching && choice !== armed && choice.toggled.length) return offer(path, choice);
  if (!isRepeat(event)) send("move", choice.move);
}

/** The second half of a double click was not aimed at what has appeared since the first. */
function isRepeat(event) {
  return event.detail > 1 && !touching;
}

function offer(cells, choice = null, why = null) {
  [path, armed, refusal] = [cells, choice, why];
  if (!botsTurn()) view.error = null;
  const scrolled = $("#choices").scrollLeft;
  offerMoves();
  $("#choices").scrollLeft = scrolled;
  preview(choice && [choice]);
}

function target(cell) {
  return svg("polygon", {
    points: view.cells[cell],
    role: "button",
    "data-cell": cell,
    onmousedown: (event) => event.preventDefault(), // with no focus here, the arrows go on stepping through the game
    onclick: (event) => isRepeat(event) || pick(cell),
    onkeydown: (event) => pressOn(cell, event),
    ...previewing(() => mayMove() && endingAt(pathTo(cell))),
  });
}

function endingAt(cells) {
  return movesFrom(cells).filter((move) => move.cells.length === cells.length);
}

function markTargets() {
  const [live, moving] = [mayMove(), movesPieces()];
  const firsts = new Set(view.moves.map(({ cells }) => cells[0]));
  const nexts = new Set(path.length ? movesFrom(path).map(({ cells }) => cells[path.length]) : []);
  const hinted = view.moves.find(({ move }) => move === view.hint)?.cells ?? [];
  for (const [cell, polygon] of targets) {
    const piece = view.pieces[cell];
    const kinds = {
      legal: firsts.has(cell) || nexts.has(cell),
      capture: firsts.has(cell) && piece && !path.length,
      next: nexts.has(cell),
      barred: !firsts.has(cell) && !piece && !moving,
      hinted: hinted.includes(cell),
      chosen: path.includes(cell),
    };
    const holds = piece ? `${piece[0]}${piece[1] > 1 ? ` stack of ${piece[1]}` : ""}` : "empty";
    const offered = kinds.next ? ", target" : kinds.chosen ? ", chosen" : kinds.legal ? ", playable" : "";
    populate(polygon, {
      class: Object.keys(kinds).filter((kind) => live && kinds[kind]).join(" "),
      "aria-label": `${cell}, ${holds}${live ? offered : ""}`,
    }, []);
  }
}

function pick(cell) {
  if (viewer.at < viewer.last) return viewer.seek(viewer.last);
  if (!mayMove()) return;
  const cells = pathTo(cell);
  const [begun, ended] = [movesFrom(cells), endingAt(cells)];
  if (cell === path.at(-1) && cells.length === 1) return touching && armed ? send("move", armed.move) : offer(path.slice(0, -1));
  if (!begun.length) return refuse(cell);
  if (begun.length === 1 && ended.length && !(touching && ended[0].note)) send("move", ended[0].move);
  else offer(cells, touching && ended.length === begun.length ? ended[0] : null);
}

/** Where a cell could be a whole move, it is sent: the answer names the rule that forbids it. */
function refuse(cell) {
  if (awaitsTarget()) offer(path, null, `No legal move goes from ${path.at(-1)} to ${cell}.`);
  else if (view.moves.some(({ cells }) => cells.length === 1) || !movesPieces()) send("move", cell);
  else offer([], null, `No legal move begins at ${cell}.`);
}

function pressOn(cell, event) {
  if (event.key !== " " && event.key !== "Enter") return;
  event.preventDefault();
  if (!event.repeat) pick(cell);
  if (path.length && !awaitsTarget()) $("#choices button").focus();
}

function preview(choices) {
  if (!choices?.length) return viewer.preview();
  const [{ move, note, toggled }] = choices;
  const others = choices.length > 1 ? ` (one of ${choices.length} outcomes)` : "";
  viewer.preview(toggled, { move, mover: view.color, note: note + others });
}

function previewing(choicesNow) {
  const start = (event) => event.pointerType === "touch" || armed || preview(choicesNow());
  const stop = () => armed || preview(null);
  return { onpointerenter: start, onfocus: start, onpointerleave: stop, onblur: stop };
}

function command(action, event) {
  if (event.currentTarget.getAttribute("aria-disabled") === "true") return;
  const leaves = ["black", "white"].includes(action) && view.canUndo;
  if (!leaves || confirm(`Leave this game and start a new one?\n${view.kept}`)) send(action);
}

addEventListener("pointerdown", (event) => (touching = event.pointerType !== "mouse"), true);
addEventListener("keydown", () => (touching = false), true);
addEventListener("keydown", (event) => event.key === "Escape" && path.length && offer([]));
for (const action of ["undo", "hint", "black", "white"]) $(`#${action}`).addEventListener("click", (event) => command(action, event));
$("main").classList.toggle("boardless", !CELLS.length);
refresh();
