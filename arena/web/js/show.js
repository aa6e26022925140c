// The show is a list of steps. Each is drawn anew from what has been told by then, so nothing that
// is still to come is ever on the page, and going back hides a result again.

const MOVE_MS = 900; // the same in every match, or the pace would tell its length
const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const LAYERS = 5;
const stage = $("#screen");

function listSteps() {
  const [steps, told] = [[], new Set()];
  for (let round = 1; round <= FINAL.round; round++) {
    const all = PAIRINGS.filter((pairing) => pairing.round === round);
    const byes = all.filter((pairing) => pairing.decided_by === "bye");
    const played = all.filter((pairing) => !byes.includes(pairing));
    const bracket = (latest, next, title) => {
      for (const pairing of latest) told.add(pairing);
      steps.push({ draw: bracketScreen, round, title, told: new Set(told), latest, next });
    };
    bracket([], played[0], played[0].title);
    if (byes.length) bracket(byes, played[0], byes[0].title);
    played.forEach((pairing, n) => {
      const screens = pairing.match ? [introScreen, matchScreen, scoreScreen] : [introScreen, scoreScreen];
      steps.push(...screens.map((draw) => ({ draw, round, title: pairing.title, pairing })));
      bracket([pairing], played[n + 1], pairing.title);
    });
  }
  return [...steps, { draw: podiumScreen, round: FINAL.round + 1, title: "The podium" }];
}

function versus(pairing, isTold) {
  const [first, second] = SIDES.map((side) =>
    html("div", { class: `side ${!isTold ? "" : pairing[side] === pairing.winner ? "won" : "out"}` },
      html("p", { class: "seed" }, `Seed ${pairing[`${side}_seed`]}`),
      nameBox(pairing[side]),
      isTold && hasScore(pairing) ? html("p", { class: "points" }, pointsText(pairing[`${side}_points`])) : null));
  return html("div", { class: "versus" }, first, html("i", {}, isTold ? "–" : "vs"), second);
}

function introScreen({ pairing }) {
  return [versus(pairing, false)];
}

function scoreScreen({ pairing }) {
  const what = pairing === FINAL ? "wins the final" : pairing === THIRD ? "takes third place" : "goes through";
  const how = { "tie-break": " after a tie-break", seed: " as the higher seed", walkover: " by a walkover" };
  return [versus(pairing, true), nameBox(`${pairing.winner} ${what}${how[pairing.decided_by] ?? ""}`, "verdict")];
}

function podiumScreen() {
  const loser = (pairing) => (pairing.winner === pairing.first ? pairing.second : pairing.first);
  // Of three bots, the third is the one that lost before the final.
  const third = THIRD ? THIRD.winner : PAIRINGS.length > 1 && loser(PAIRINGS.at(-2));
  const place = (bot, n) => html("div", { class: `place place-${n + 1}` }, nameBox(bot), html("b", {}, n + 1));
  return [html("div", { class: "podium" }, [FINAL.winner, loser(FINAL), third].filter(Boolean).map(place))];
}

function matchScreen({ pairing }) {
  const sheet = DATA.sheets[pairing.match.board];
  const board = html("div", { class: "board", "aria-live": "off" });
  board.innerHTML = sheet.svg ?? '<pre class="name"></pre>';
  if (sheet.svg) board.firstChild.append(...Array.from({ length: LAYERS }, () => svg("g", { class: "layer" })));
  const players = SIDES.map((side) => {
    const color = pairing.match.black === pairing[side] ? "black" : "white";
    return html("div", { class: `player ${side} ${color}`, "aria-live": "off" },
      piece(color), nameBox(pairing[side]),
      html("p", { class: "name points" }), html("small", {}, sheet.scoreMeans));
  });
  return [board, players, nameBox("", "caption")];
}

/** A frame lists the sprites that it shows or hides (see replay/viewer.py). */
function drawMove(match, isStep) {
  const sheet = DATA.sheets[match.board];
  const [move, mover, , , black, white, , text] = match.frames[place.move];
  const shown = new Set();
  for (const frame of match.frames.slice(0, place.move + 1)) {
    for (const sprite of frame[6]) if (!shown.delete(sprite)) shown.add(sprite);
  }
  $(".board").classList.toggle("stepping", isStep);
  if (!sheet.svg) $(".board pre").textContent = text;
  $$(".layer").forEach((layer, n) => {
    layer.innerHTML = [...shown].map((sprite) => sheet.sprites[sprite]).filter(([at]) => at === n).map(([, markup]) => markup).join("");
  });
  // A game's own label names only the first number of a score such as 7-3-1.
  const labelled = (score) => (sheet.scoreMeans === "Score" ? score : parseFloat(score));
  $(".player.black .points").textContent = labelled(black);
  $(".player.white .points").textContent = labelled(white);
  const said = place.move ? `${mover === "black" ? "Black" : "White"} plays ${move}` : match.board;
  $(".caption span").textContent = isPlaying() ? said : match.result;
  $(".caption").classList.toggle("over", !isPlaying());
  $$(".caption, .board pre, .points").forEach(fit);
}

function fit(box) {
  box.style.fontSize = "";
  const { fontSize } = getComputedStyle(box);
  const least = Number(getComputedStyle(box).getPropertyValue("--least"));
  const overflows = () => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
  const shrink = (downTo) => {
    for (let share = 1; share >= downTo; share -= 0.04) {
      box.style.fontSize = `${parseFloat(fontSize) * share}px`;
      if (!overflows()) return true;
    }
  };
  // Smaller letters read better than a word that is broken in two.
  box.style.overflowWrap = "normal";
  if (shrink(Math.max(least, 0.65))) return;
  box.style.overflowWrap = "";
  shrink(least);
}

const STEPS = listSteps();
const place = { step: Math.min(linked("step") ?? 0, STEPS.length - 1), move: 0, speed: 1, paused: false };
let timer = null;

const matchShown = () => (STEPS[place.step].draw === matchScreen ? STEPS[place.step].pairing.match : null);
const isPlaying = () => matchShown() !== null && place.move < matchShown().frames.length - 1;

function go(number, move = 0, paused = false) {
  Object.assign(place, { step: Math.max(0, Math.min(STEPS.length - 1, number)), paused });
  const step = STEPS[place.step];
  stage.replaceChildren(...step.draw(step).flat(Infinity));
  $("#round").textContent = step.title;
  $("#keys").hidden = place.step > 0;
  $$(".name").forEach(fit);
  // The address has only the step, as the number of a move would show how long a match is.
  history.replaceState(null, "", `#step=${place.step}`);
  seek(move);
}

function seek(move, isStep = false) {
  const match = matchShown();
  place.move = match ? Math.min(move, match.frames.length - 1) : 0;
  if (match) drawMove(match, isStep);
  pace();
}

function pace(change = {}) {
  Object.assign(place, change);
  clearTimeout(timer);
  if (isPlaying() && !place.paused) timer = setTimeout(() => seek(place.move + 1, true), MOVE_MS / place.speed);
  $("#pace").textContent = [place.paused && "Paused", place.speed !== 1 && `Speed ${place.speed}×`].filter(Boolean).join(" · ");
  sessionStorage.setItem(location.pathname, JSON.stringify(place));
}

const changeSpeed = (by) => pace({ speed: SPEEDS[SPEEDS.indexOf(place.speed) + by] ?? place.speed });
const ACTIONS = [
  [[" ", "arrowright", "pagedown"], () => (isPlaying() ? go(place.step, Infinity) : STEPS[place.step + 1] && go(place.step + 1))],
  [["arrowleft", "pageup"], () => go(place.step - 1)],
  [["p", "b"], () => pace({ paused: isPlaying() && !place.paused })],
  [["+", "="], () => changeSpeed(1)],
  [["-"], () => changeSpeed(-1)],
  [["s"], () => go(Math.max(place.step, STEPS.findIndex((step) => step.round > STEPS[place.step].round)))],
  [["f"], () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen())],
  [["home"], () => go(0)],
];

addEventListener("keydown", (event) => {
  const action = ACTIONS.find(([keys]) => keys.includes(event.key.toLowerCase()))?.[1];
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!event.repeat) action(); // a key that is held down would run through the results
});
addEventListener("resize", () => $$(".name").forEach(fit));
addEventListener("hashchange", () => go(linked("step") ?? 0));

const kept = JSON.parse(sessionStorage.getItem(location.pathname));
if (kept?.step === place.step) Object.assign(place, kept);
go(place.step, place.move, place.paused);
