// The tables with a row for each bot: standings, time and forfeits.

const TIE_BREAKS = {
  buchholz: { title: "Buchholz", hint: "The opponents' points" },
  sonneborn_berger: { title: "S-B", hint: "Sonneborn-Berger: the opponents' points, weighted by the score against each" },
};

const BOT_COLUMN = {
  title: "Bot",
  key: (row) => DATA.bots[row.bot],
  kind: "left pinned",
  ascending: true,
  show: ({ bot }) => html("button", { class: "bare bot", title: DATA.bots[bot], onclick: () => openMatches(bot) }, words(labelOf(bot))),
};

function drawStandings(section) {
  const rows = records(section.bots);
  const rated = rows.filter((row) => row.mu !== null);
  const x = scale([Math.min(...rated.map((r) => r.low)), Math.max(...rated.map((r) => r.high))], [0, 1]);
  const interval = (row) => `${rating(row.low)} to ${rating(row.high)}`;
  const shareOf = (key) => ({ key, show: (row) => percent(row[key]) });
  const byesOf = (row) => section.byes.filter(([, bot]) => bot === row.bot).length;
  const columns = [
    { title: "#", key: "rank", kind: "rank", ascending: true },
    { ...BOT_COLUMN, show: (row) => [BOT_COLUMN.show(row), row.remarks && html("small", { class: "remarks" }, row.remarks)] },
    { title: "Points", key: "points", kind: "strong" },
    { title: DATA.unit, key: "mu", kind: "strong", show: (row) => rating(row.mu) },
    { key: "mu", kind: "with-bar", show: (row) => bar(x(row.low), x(row.mu), x(row.high), interval(row)) },
    { title: "95% interval", key: "low", kind: "muted", show: interval },
    section.ranksStrength && { title: "Vs next", hint: "The chance that it is stronger than the bot ranked below", key: "chance_over_next", show: (row, below) => versusNext(row, rows[rows.indexOf(row) + 1], below) },
    ...section.rankedBy.filter((key) => key in TIE_BREAKS && rows.length > 2).map((key) => ({ key, ...TIE_BREAKS[key] })),
    { title: "Won", key: "wins" },
    rows.some((row) => row.draws) && { title: "Drawn", key: "draws" },
    { title: "Lost", key: "losses" },
    section.byes.length > 0 && { title: "Byes", hint: "Rounds with points for a bye or a walkover", key: byesOf, show: byesOf },
    { title: "Black", hint: "Its share of the points as Black", ...shareOf("black_score") },
    { title: "White", hint: "Its share of the points as White", ...shareOf("white_score") },
    rows.some((row) => row.forfeits) && { title: "Forfeits", key: "forfeits" },
    section.groups > 1 && { title: "Group", key: "group", ascending: true },
  ];
  const versus = section.ranksStrength ? `, and Vs next the chance of being stronger than the bot ranked just below. ${closeCalls(rows)}` : ".";
  const lead = `${section.rule} A bar is the 95% interval of the rating${versus}`;
  fill("standings", lead, sortableTable(columns.filter(Boolean), rows, { name: "standings", page: 50 }));
}

/** It names the next bot in the ranking, unless that is the one in the row below. */
function versusNext({ chance_over_next: chance, close_to_next: close }, next, below) {
  const figure = (close ? "~ " : "") + (chance > 0.99 ? ">99%" : chance < 0.01 ? "<1%" : percent(chance));
  return next === below ? figure : [figure, html("small", { class: "over" }, "over ", botName(next.bot, false, 12))];
}

function closeCalls(rows) {
  const close = rows.flatMap((row, at) => (row.close_to_next ? [[row, rows[at + 1]]] : []));
  if (close.length > 2) return `${close.length} bots are too close to the next to tell apart (~).`;
  return close.map(([a, b]) => `${DATA.bots[a.bot]} and ${DATA.bots[b.bot]} are too close to tell apart.`).join(" ");
}

function drawTime(section) {
  const rows = records(section.bots).filter((row) => row.moves);
  $("#time").hidden = true;
  if (!rows.length) return;
  const x = scale([0, Math.max(...rows.map((row) => row.slowest))], [0, 1]);
  const timed = (key) => ({ key, show: (row) => row[`${key}_text`] });
  const columns = [
    BOT_COLUMN,
    { title: "Mean move", ...timed("mean") },
    { key: "mean", kind: "with-bar", show: (row) => bar(0, x(row.mean), x(row.slowest), "The mean and the slowest") },
    { title: "Slowest", ...timed("slowest") },
    { title: "Moves", key: "moves" },
    { title: "In all", ...timed("seconds") },
  ];
  fill("time", null, sortableTable(columns, rows, { name: "time", page: 10 }));
}

function drawForfeits(section) {
  const rows = records(section.bots).filter((row) => row.forfeits).sort((a, b) => b.forfeits - a.forfeits);
  if (!rows.length) return fill("forfeits", "None: every match was played to its end.");
  const causes = Object.keys(DATA.causes).map((key) => ({ key, title: key[0].toUpperCase() + key.slice(1) }));
  const explained = shownMatches().filter((match) => match.reason !== null);
  const total = sum(rows.map((row) => row.forfeits));
  const which = explained.length < total ? ` The reasons for ${plain(explained.length)} of them are listed.` : "";
  const rated = DATA.unrated ? "left out of the ratings" : "rated like any other loss";
  const reasons = [
    ID_COLUMN,
    { title: "Bot", key: (match) => DATA.bots[match.loser], kind: "left", ascending: true, show: (m) => botName(m.loser) },
    { title: "Reason", key: "reason", kind: "wrap", ascending: true, show: (m) => m.reason || DATA.causes[m.end] },
    BOARD_COLUMN,
  ];
  fill("forfeits", `${counted(total, "match was", "matches were")} lost by forfeit, and ${rated}.${which}`,
    html("div", { class: "card flush" }, sortableTable([BOT_COLUMN, ...causes], rows, { name: "causes", page: 10 })),
    html("div", { class: "card flush" }, sortableTable(reasons, explained, { name: "reasons", page: 10, open: openReplay })));
}
