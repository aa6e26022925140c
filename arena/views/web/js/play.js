// Playing by clicks. The server lists the legal moves, each with the board that it leads to.

let view = DATA;
let waiting = null; // the action whose answer is awaited
let chosen = null; // a cell with several outcomes, of which one must now be picked
const viewer = new Viewer($(".viewer"), { onShow: offerMoves });

async function send(action, move = "") {
  if (waiting) return;
  [waiting, chosen] = [action, null];
  offerMoves();
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ move }) };
  try {
    view = await (await fetch(action, request)).json();
  } catch {
    view = { ...view, error: "The server does not answer. Is arena play still running?" };
  }
  waiting = null;
  refresh();
}

function refresh() {
  viewer.load(view.film, view.stage);
  if (botsTurn() && !view.error) send("reply");
}

function botsTurn() {
  return view.film.turn !== null && view.film.turn !== view.color;
}

function status() {
  const { film } = view;
  if (waiting === "hint") return "Looking for a hint…";
  if (viewer.at < viewer.last) return "Looking back";
  if (!film.turn) return "The game is over";
  if (botsTurn()) return `${film.names[film.turn]} ${view.error && !waiting ? "has not moved" : "is thinking…"}`;
  return chosen ? `Choose an outcome of ${chosen}` : "Your move";
}

function offerMoves() {
  const live = !waiting && viewer.at === viewer.last;
  $("main").classList.toggle("over", !view.film.turn);
  $("#status").textContent = status();
  $("#message").textContent = waiting ? "" : (view.error ?? (view.hint ? `Hint: ${view.hint}` : ""));
  $("#message").classList.toggle("error", Boolean(view.error));
  const mayMove = live && view.film.turn === view.color;
  $("#hint").disabled = !mayMove;
  $("#undo").disabled = Boolean(waiting) || !view.canUndo;
  $("#black").disabled = $("#white").disabled = Boolean(waiting);
  $("#choices").replaceChildren(...(live ? choiceButtons() : []));
  $(".targets")?.remove();
  if (mayMove && view.stage.svg) {
    $(".board > svg").append(svg("g", { class: "targets" }, Object.keys(view.cells).map(target)));
    $(".board > svg").setAttribute("role", "group");
  }
}

/** A button for each outcome of the chosen cell, or else for each move that is on no cell. */
function choiceButtons() {
  if (botsTurn()) return view.error ? [html("button", { onclick: () => send("reply") }, "Ask again")] : [];
  const groups = view.stage.svg ? [view.choices[chosen ?? ""] ?? []] : Object.values(view.choices);
  return groups.flat().map((choice) =>
    html("button", { ...previewing([choice]), onclick: () => send("move", choice.move) }, choice.move));
}

function target(cell) {
  const choices = view.choices[cell];
  const occupied = view.occupied.includes(cell);
  const kinds = {
    legal: choices,
    capture: choices && occupied,
    barred: !choices && !occupied,
    hinted: choices?.some(({ move }) => move === view.hint),
    chosen: cell === chosen,
  };
  return svg("polygon", {
    points: view.cells[cell],
    class: Object.keys(kinds).filter((kind) => kinds[kind]).join(" "),
    "data-cell": cell,
    onclick: () => pick(cell),
    onkeydown: (event) => event.key === "Enter" && pick(cell),
    ...(choices && { tabindex: 0, role: "button", "aria-label": cell, ...previewing(choices) }),
  });
}

/** An illegal cell is sent too: the answer names the rule that forbids it. */
function pick(cell) {
  const choices = view.choices[cell] ?? [{ move: cell }];
  if (choices.length === 1) return send("move", choices[0].move);
  chosen = chosen === cell ? null : cell;
  viewer.show(viewer.last);
}

function previewing(choices) {
  const [{ move, note, toggled }] = choices;
  const others = choices.length > 1 ? ` (one of ${choices.length} outcomes; click to choose)` : "";
  const start = () => viewer.preview(toggled, { move, mover: view.color, note: note + others });
  const stop = () => viewer.preview();
  return { onpointerenter: start, onfocus: start, onpointerleave: stop, onblur: stop };
}

for (const action of ["undo", "hint", "black", "white"]) {
  $(`#${action}`).addEventListener("click", () => {
    const abandons = ["black", "white"].includes(action) && view.canUndo && view.film.turn;
    if (!abandons || confirm("Leave this game and start a new one?")) send(action);
  });
}
refresh();
