// Lists of matches, and the replays that they open.

const MATCHES = records(DATA.matches);
const COMPLETE = MATCHES.length === DATA.overall.played;
const SEVERAL_FOLDERS = DATA.folders.length > 1;
let shownBoard = null; // a place in DATA.boards, or null for all
let openMatch = null;
let shownList = "All";

const linkTo = (match, move = null) =>
  `#match=${match.id}${SEVERAL_FOLDERS ? `&folder=${match.folder}` : ""}${move === null ? "" : `&move=${move}`}`;
const viewer = new Viewer($(".viewer"), {
  linkTo: (move) => linkTo(openMatch, move),
  onShow: (move) => setAddress(linkTo(openMatch, move)),
});

const ID_COLUMN = {
  title: "Match",
  key: "id",
  kind: "left pinned",
  ascending: true,
  show: (match) => html("a", { href: linkTo(match), class: match.replay === null ? "muted" : null },
    match.replay === null ? "" : "▸ ", match.id),
};
const BOARD_COLUMN = { title: "Board", key: "board", kind: "left", ascending: true, show: (m) => DATA.boards[m.board].label };

function shownMatches() {
  return MATCHES.filter((match) => shownBoard === null || match.board === shownBoard);
}

function matchTable(matches, page, name = undefined) {
  if (!matches.length) return [html("p", { class: "empty" }, COMPLETE ? "None." : "None is listed in this file.")];
  const side = (color, title) => ({
    title,
    key: (match) => DATA.bots[match[color]],
    kind: "left",
    ascending: true,
    show: (match) => [piece(color), " ", botName(match[color], match.winner === color)],
  });
  const result = ({ winner, end, upset }) => [
    winner ? `${winner} wins` : "draw",
    end === "rules" ? null : html("span", { class: end in DATA.causes ? "tag forfeit" : "tag" }, end),
    upset ? html("span", { class: "tag" }, "upset") : null,
  ];
  const columns = [
    ID_COLUMN,
    side("black", "Black"),
    side("white", "White"),
    { title: "Result", key: (match) => `${match.end} ${match.winner}`, kind: "left", ascending: true, show: result },
    BOARD_COLUMN,
    { title: "Round", key: "round", ascending: true },
    { title: "Moves", key: "length" },
  ];
  return sortableTable(columns, matches, { name, page, open: openReplay });
}

function drawMatches() {
  const all = shownMatches();
  const lists = {
    All: all,
    Upsets: DATA.ratesBots && all.filter((match) => match.upset).sort((a, b) => b.upset - a.upset),
    "With a replay": DATA.replays.length < MATCHES.length && all.filter((match) => match.replay !== null),
  };
  const holder = html("div");
  const titles = Object.keys(lists).filter((title) => lists[title]);
  const tabs = titles.map((title) => html("button", { onclick: () => choose(title) }, `${title} (${plain(lists[title].length)})`));
  function choose(title) {
    shownList = title;
    tabs.forEach((tab, at) => tab.setAttribute("aria-pressed", titles[at] === title));
    holder.replaceChildren(...matchTable(lists[title], 8, `matches: ${title}`));
  }
  choose(shownList);
  fill("matches", selectionInWords(), html("div", { class: "tabs" }, tabs), holder);
}

function selectionInWords() {
  const key = `The winner is in bold${DATA.ratesBots ? "; in an upset it is rated below the loser's whole interval" : ""}.`;
  const { played } = DATA.overall;
  if (DATA.replays.length === played) return `Choose any match to replay it. ${key}`;
  return [
    `This file holds replays (▸) of ${plain(DATA.replays.length)} of the ${counted(played, "match", "matches")}: forfeits and the greatest `,
    `upsets first, then each pairing in turn from the top of the standings. ${COMPLETE ? "" : "The others are not listed. "}For any other, run `,
    html("code", {}, `arena replay ${SEVERAL_FOLDERS ? "RESULTS" : DATA.folders[0]} ID`),
    `. ${key}`,
  ];
}

/** The matches of a bot, against one opponent if given, in one round if given. */
function showMatches(bot, opponent, round) {
  const plays = (match, who) => who === null || match.black === who || match.white === who;
  const pool = shownMatches().filter((match) => round === null || match.round === round);
  const matches = pool.filter((match) => plays(match, bot) && plays(match, opponent));
  matches.sort((a, b) => (a.replay === null) - (b.replay === null));
  const commands = DATA.folders.map((folder) => [" ", html("code", {}, `arena matches ${folder} --bot=${DATA.quotedBots[bot]}`)]);
  const where = (round === null ? "" : `round ${round}, `) + (DATA.boards[shownBoard]?.label ?? "all boards");
  const lead = [`${counted(matches.length, "match", "matches")}, ${where}.`, COMPLETE ? [] : [" Only some are listed here; for all, run", commands]];
  fill("list-dialog", lead.flat(3), matchTable(matches, 50));
  $("#list-title").textContent = opponent === null ? DATA.bots[bot] : `${DATA.bots[bot]} vs ${DATA.bots[opponent]}`;
}

function showReplay(match, move) {
  openMatch = match;
  const [dialog, replay] = [$("#replay-dialog"), DATA.replays[match.replay]];
  const command = html("code", { class: "command" }, `arena replay ${DATA.folders[match.folder]} ${match.id}`);
  const lead = replay ? `${replay.subtitle} · ` : "This file does not hold the moves of this match. To see them, run ";
  $("#replay-title").textContent = `${DATA.bots[match.black]} vs ${DATA.bots[match.white]}`;
  $(".lead", dialog).replaceChildren(lead, command);
  $(".viewer", dialog).hidden = !replay;
  if (!replay) return;
  const sheet = DATA.sheets[replay.board];
  viewer.load(withFrames(replay, sheet), sheet, move);
  $("[data-action=play]", dialog).focus({ preventScroll: true });
}

function showMissing(id) {
  const folder = linked("folder") ?? 0;
  const known = folder < DATA.folders.length;
  const lead = COMPLETE || !known
    ? [`This report has ${counted(DATA.overall.played, "match", "matches")}, and that is not one of them.`]
    : ["This file lists only some of the matches. For any other, run ", html("code", {}, `arena replay ${DATA.folders[folder]} ${linked("match") ?? "ID"}`)];
  $("#replay-title").textContent = `No match ${id}${SEVERAL_FOLDERS || !known ? ` in folder ${folder}` : ""} here`;
  $("#replay-dialog .lead").replaceChildren(...lead);
  $("#replay-dialog .viewer").hidden = true;
}
