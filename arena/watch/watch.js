// A run as it goes (see watch/server.py). On a wide screen all of it fits, and long lists turn their pages.

const POLL_MS = 1000;
const PAGE_MS = 7000;
const MATCH_MS = 14000; // a match is played out in about this long
const RESULT_MS = 3500;
const ZOOMS = [1.7, 1.5, 1.3, 1.15, 1, 0.9];
const SQUEEZES = [0.8, 0.7]; // only so that no column is out of sight
const CHART_HEIGHT = 290; // as drawChart draws it
const ONE_SCREEN = matchMedia("(min-width: 900px) and (min-height: 500px)");
const STILL = matchMedia("(prefers-reduced-motion: reduce)");

let state = DATA;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const overflows = (node) => node.scrollHeight > node.clientHeight + 1;
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** Null if the server does not answer. */
async function get(path) {
  try {
    return await (await fetch(path)).json();
  } catch {
    return null;
  }
}

function show(before = {}) {
  document.title = `${state.title} · arena`;
  $("h1").textContent = state.title;
  showState(state.state, state.phase, state.problem);
  $("#progress").textContent = state.progress.join(" · ");
  Object.assign($("progress"), { hidden: state.done === null, value: state.done ?? 0 });
  const changed = (...keys) => keys.some((key) => !same(state[key], before[key]));
  if (changed("findings", "warnings", "forfeits", "tables", "latest", "charts", "bracket", "problem")) {
    showLines($("#findings"), state.findings);
    showLines($("#warnings"), state.warnings.map((warning) => `Note: ${warning}`));
    showLines($("#forfeits .pages"), state.forfeits, $("#forfeits"));
    showBracket($("#bracket"));
    showTables($("#tables"), state.tables);
    showTables($("#latest"), state.latest ? [state.latest] : []);
    fit();
  }
  showBoards();
}

function showState(words, kind, problem) {
  if ($("#state").textContent !== words) Object.assign($("#state"), { textContent: words, className: kind });
  if ($("#problem").textContent !== problem) Object.assign($("#problem"), { textContent: problem, hidden: !problem });
}

function showLines(holder, lines, whole = holder) {
  whole.hidden = !lines.length;
  holder.replaceChildren(...lines.map((line) => html("p", {}, line)));
}

function showBracket(holder) {
  const { scrollTop, scrollLeft } = holder;
  holder.hidden = !state.bracket.length;
  holder.replaceChildren(bracketOf(state.bracket));
  holder.scrollTo(scrollLeft, scrollTop);
}

/** The order that a table is sorted in stays, and so do its page and the focus. */
function showTables(holder, tables) {
  holder.hidden = !tables.length;
  resize(holder, tables.length, () => html("section", { class: "card" }));
  tables.forEach(({ title, columns }, at) => {
    const card = holder.children[at];
    const { scrollTop = 0, scrollLeft = 0 } = $(".pages", card) ?? {};
    const focus = $$(".pages, button", card).indexOf(document.activeElement);
    card.replaceChildren(html("h2", {}, title, html("small")), ...textTable(columns, `${holder.id} ${at}`));
    populate($(".scroll", card), { class: "scroll pages", tabindex: 0 }, []).scrollTo(scrollLeft, scrollTop);
    $$(".pages, button", card)[focus]?.focus({ preventScroll: true });
  });
}

function resize(holder, count, make) {
  while (holder.children.length > count) holder.lastChild.remove();
  while (holder.children.length < count) holder.append(make());
}

/** The largest letters at which the figures fit. If none do, pages turn. */
function fit() {
  const lists = $$("#tables .pages, #findings, #bracket");
  const turned = lists.map((list) => list.scrollTop);
  const tooWide = (list) => list.scrollWidth > list.clientWidth + 1;
  $("#charts").hidden = !state.charts.length;
  for (const zoom of ONE_SCREEN.matches ? [...ZOOMS, ...SQUEEZES] : [1]) {
    $("#figures").style.setProperty("--zoom", zoom);
    if (!lists.some((list) => tooWide(list) || (zoom > ZOOMS.at(-1) && overflows(list)))) break;
  }
  placeRecent();
  lists.forEach((list, at) => (list.scrollTop = turned[at]));
  for (const list of $$("#tables .pages"))
    $("small", list.parentNode).textContent = overflows(list) ? `${$$("tbody tr", list).length} rows, in turns` : "";
  showCharts();
}

/** Under the figures if they leave room, and the boards are then larger. */
function placeRecent() {
  const [recent, figures] = [$("#recent"), $("#figures")];
  const used = sum([...figures.children].filter((child) => child !== recent).map((child) => child.offsetHeight));
  const holder = ONE_SCREEN.matches && used < 0.65 * figures.clientHeight ? figures : $("#matches");
  if (recent.parentNode !== holder) holder.append(recent);
}

/** Drawn at the report's size, and scaled up to the room that there is. */
function showCharts() {
  const holder = $("#charts");
  holder.style.setProperty("--across", Math.ceil(state.charts.length / Math.ceil(state.charts.length / 3 || 1)));
  resize(holder, state.charts.length, () => html("figure", { class: "card" }, html("h3"), html("div", { class: "plot" }), html("figcaption", {}, "…")));
  state.charts.forEach((chart, at) => {
    const plot = $(".plot", holder.children[at]);
    const points = records(chart.points);
    $("h3", plot.parentNode).textContent = chart.title;
    if (!points.length) return plot.replaceChildren(html("p", { class: "muted" }, "Nothing yet."));
    const width = ONE_SCREEN.matches ? (plot.clientWidth * CHART_HEIGHT) / Math.max(plot.clientHeight, 1) : plot.clientWidth;
    drawChart(plot, { ...chart, points }, width);
  });
}

/** By whole rows, and never under the pointer or the keyboard. */
function turnPages() {
  for (const list of $$("#tables .pages, #findings, #bracket, #warnings").filter((list) => overflows(list) && !list.matches(":hover, :focus"))) {
    const { top, bottom } = list.getBoundingClientRect();
    const cut = $$("tbody tr, p, .pairing", list).find((row) => row.getBoundingClientRect().bottom > bottom + 1);
    const step = cut && cut.getBoundingClientRect().top - top - ($("th", list)?.offsetHeight ?? 0);
    list.scrollTop = cut ? list.scrollTop + (step > 1 ? step : list.clientHeight) : 0;
  }
}

const boards = [];
const lastShown = new Map(); // by a match's key

function showBoards() {
  const count = Math.min(state.matches.length, ONE_SCREEN.matches ? 4 : 2);
  while (boards.length > count) boards.pop().card.remove();
  while (boards.length < count) boards.push(new LiveBoard());
  for (const key of lastShown.keys()) if (!state.matches.includes(key)) lastShown.delete(key);
}

/** Plays out the newest match that no board has shown, or else the one that was shown longest ago. */
class LiveBoard {
  setBoard = Viewer.prototype.setBoard;
  showSprites = Viewer.prototype.showSprites;

  constructor() {
    this.board = html("div", { class: "board" });
    this.card = html("figure", { class: "card match" }, html("div", { class: "sides" }), this.board, html("p", { class: "outcome" }));
    $("#boards").append(this.card);
    queueMicrotask(() => this.run());
  }

  async run() {
    while (this.card.isConnected) {
      const free = state.matches.filter((key) => !boards.some((other) => other !== this && other.key === key));
      [this.key] = free.sort((a, b) => (lastShown.get(a) ?? 0) - (lastShown.get(b) ?? 0));
      lastShown.set(this.key, Date.now());
      const match = this.key && (await get(`match/${this.key}.json`));
      if (match?.id) await this.play(match);
      else await sleep(POLL_MS / 3);
    }
  }

  async play({ id, names, result, replay, sheet, text }) {
    const say = (words, over) => {
      $(".outcome", this.card).textContent = `Match ${id} · ${words}`;
      this.card.classList.toggle("over", over);
    };
    $(".sides", this.card).replaceChildren(
      html("span", {}, piece("black"), " ", words(names.black)), html("span", {}, words(names.white), " ", piece("white")));
    if (replay) {
      Object.assign(this, { replay, sheet, shown: new Map() });
      this.setBoard();
      const frames = unpackFrames(replay).slice(STILL.matches ? -1 : 0);
      for (const frame of frames) {
        if (!this.card.isConnected) return;
        if (sheet.svg) this.showSprites(frame.sprites);
        else this.showText(frame.text);
        say(`${replay.board} · ${frame.score.black} : ${frame.score.white}`, false);
        if (frame !== frames.at(-1)) await sleep(Math.max(60, Math.min(PLAY_MS, MATCH_MS / frames.length)));
      }
    } else {
      this.board.replaceChildren(html("p", { class: "muted" }, text));
    }
    say(result, true);
    await sleep(STILL.matches ? MATCH_MS : RESULT_MS);
  }

  /** A letter of a fixed-width font is about 0.6 of its size wide. */
  showText(text) {
    const lines = text.split("\n");
    const across = this.board.clientWidth / (0.62 * Math.max(...lines.map((line) => line.length)) + 1);
    const down = ONE_SCREEN.matches ? this.board.clientHeight / (1.2 * lines.length + 1) : 24;
    this.board.style.setProperty("--letter", `${Math.max(8, Math.min(across, down, 64))}px`);
    this.board.firstChild.textContent = text;
  }
}

async function follow() {
  for (;;) {
    await sleep(POLL_MS);
    const [before, now] = [state, await get("state.json")];
    state = now ?? state;
    if (now) show(before);
    else showState("No connection", "lost", "arena watch has ended or does not answer. This is what it last saw.");
  }
}

show();
addEventListener("resize", () => show());
setInterval(turnPages, PAGE_MS);
follow();
