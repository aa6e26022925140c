// Lists of matches, and the replays that they open.

const MATCHES = records(DATA.matches);
const COMPLETE = MATCHES.length === DATA.overall.played;
const SEVERAL_FOLDERS = DATA.folders.length > 1;
let shownBoard = null; // a place in DATA.boards, or null for all
let openMatch = null;

const linkTo = (match, move = null) =>
  `#match=${match.id}${SEVERAL_FOLDERS ? `&folder=${match.folder}` : ""}${move === null ? "" : `&move=${move}`}`;
const viewer = new Viewer($(".viewer"), {
  linkTo: (move) => linkTo(openMatch, move),
  onShow: (move) => setAddress(linkTo(openMatch, move)),
});

const ID_COLUMN = {
  title: "Match",
  key: "id",
  kind: "left",
  ascending: true,
  show: (match) => html("a", { href: linkTo(match), class: match.film === null ? "muted" : null, onclick: (event) => event.preventDefault() },
    match.film === null ? "" : "▸ ", match.id),
};
const BOARD_COLUMN = { title: "Board", key: "board", kind: "left minor", ascending: true, show: (m) => DATA.boards[m.board].label };

function shownMatches() {
  return MATCHES.filter((match) => shownBoard === null || match.board === shownBoard);
}

function matchTable(matches, page) {
  if (!matches.length) return [html("p", { class: "empty" }, COMPLETE ? "None." : "None is listed in this file.")];
  const side = (color, title) => ({
    title,
    key: (match) => DATA.bots[match[color]],
    kind: "left",
    ascending: true,
    show: (match) => [piece(color), " ", botName(match[color], match.winner === color)],
  });
  const result = ({ winner, end, upset }) => [
    html("span", { class: "minor" }, winner ? `${winner} wins` : "draw"),
    end === "rules" ? null : html("span", { class: "tag forfeit" }, end),
    upset ? html("span", { class: "tag" }, "upset") : null,
  ];
  const columns = [
    ID_COLUMN,
    side("black", "Black"),
    side("white", "White"),
    { title: "Result", key: (match) => `${match.end} ${match.winner}`, kind: "left outcome", ascending: true, show: result },
    BOARD_COLUMN,
    { title: "Round", key: "round", kind: "minor", ascending: true },
    { title: "Moves", key: "length", kind: "minor" },
  ];
  return sortableTable(columns, matches, { page, open: openReplay });
}

function drawMatches() {
  const all = shownMatches();
  const lists = {
    All: all,
    Upsets: all.filter((match) => match.upset).sort((a, b) => b.upset - a.upset),
    "With a replay": DATA.films.length < MATCHES.length && all.filter((match) => match.film !== null),
  };
  const holder = html("div");
  const tabs = Object.entries(lists).filter(([, list]) => list).map(([title, list], at) =>
    html("button", { onclick: () => choose(at, list) }, `${title} (${plain(list.length)})`));
  function choose(chosen, list) {
    tabs.forEach((tab, at) => tab.setAttribute("aria-pressed", at === chosen));
    holder.replaceChildren(...matchTable(list, 8));
  }
  choose(0, all);
  fill("matches", selectionInWords(), html("div", { class: "tabs" }, tabs), holder);
}

function selectionInWords() {
  const key = "The winner is in bold; in an upset it is clearly the lower rated.";
  const { played } = DATA.overall;
  if (DATA.films.length === played) return `Choose any match to replay it. ${key}`;
  return [
    `This file holds replays (▸) of ${plain(DATA.films.length)} of the ${counted(played, "match", "matches")}: forfeits and the greatest `,
    `upsets first, then each pairing in turn from the top of the standings. ${COMPLETE ? "" : "The others are not listed. "}For any other, run `,
    html("code", {}, `arena replay ${SEVERAL_FOLDERS ? "RESULTS" : DATA.folders[0]} ID`),
    `. ${key}`,
  ];
}

/** The matches of a bot, against one opponent if given, in one round if given. */
function openMatches(bot, opponent = null, round = null) {
  const plays = (match, who) => who === null || match.black === who || match.white === who;
  const pool = round === null ? shownMatches() : MATCHES.filter((match) => match.round === round);
  const matches = pool.filter((match) => plays(match, bot) && plays(match, opponent));
  matches.sort((a, b) => (a.film === null) - (b.film === null));
  const commands = DATA.folders.map((folder) => [" ", html("code", {}, `arena matches ${folder} --bot=${DATA.quotedBots[bot]}`)]);
  const where = round !== null ? `round ${round}` : (DATA.boards[shownBoard]?.label ?? "all boards");
  const lead = [`${counted(matches.length, "match", "matches")}, ${where}.`, COMPLETE ? [] : [" Only some are listed here; for all, run", commands]];
  fill("list-dialog", lead.flat(3), matchTable(matches, 50));
  $("#list-title").textContent = opponent === null ? DATA.bots[bot] : `${DATA.bots[bot]} vs ${DATA.bots[opponent]}`;
  $("#list-dialog").showModal();
}

function openReplay(match, move = null) {
  openMatch = match;
  const [dialog, film] = [$("#replay-dialog"), DATA.films[match.film]];
  const command = html("code", { class: "command" }, `arena replay ${DATA.folders[match.folder]} ${match.id}`);
  const lead = film ? `${film.subtitle} · ` : "This file does not hold the moves of this match. To see them, run ";
  $("#replay-title").textContent = `${DATA.bots[match.black]} vs ${DATA.bots[match.white]}`;
  $(".lead", dialog).replaceChildren(lead, command);
  $(".viewer", dialog).hidden = !film;
  if (!dialog.open) dialog.showModal();
  if (!film) return;
  viewer.load(film, DATA.stages[film.board], move);
  $("[data-action=play]", dialog).focus({ preventScroll: true });
}

function followAddress() {
  const match = MATCHES.find(({ id, folder }) => id === linked("match") && folder === (linked("folder") ?? 0));
  if (match) openReplay(match, linked("move"));
}

addEventListener("hashchange", followAddress);
for (const dialog of $$("dialog")) dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
$("#replay-dialog").addEventListener("close", () => {
  viewer.pause();
  setAddress("#");
});
