// The tables with a row for each bot: standings, time and forfeits.

const TIE_BREAKS = {
  buchholz: { title: "Buchholz", hint: "The opponents' points" },
  sonneborn_berger: { title: "S-B", hint: "Sonneborn-Berger: the opponents' points, weighted by the score against each" },
};
const RANKERS = { points: "points", buchholz: "Buchholz", sonneborn_berger: "Sonneborn-Berger", mu: "rating" };

const BOT_COLUMN = {
  title: "Bot",
  key: (row) => DATA.bots[row.bot],
  kind: "left",
  ascending: true,
  show: ({ bot }) => html("button", { class: "bare bot", title: DATA.bots[bot], onclick: () => openMatches(bot) }, DATA.bots[bot]),
};

function drawStandings(section) {
  const rows = records(section.bots);
  const x = scale([Math.min(...rows.map((r) => r.low)), Math.max(...rows.map((r) => r.high))], [0, 1]);
  const interval = (row) => `${rating(row.low)} to ${rating(row.high)}`;
  const shareOf = (key) => ({ key, kind: "minor", show: (row) => percent(row[key]) });
  const swiss = DATA.rounds.rows.length > 0;
  const columns = [
    { title: "#", key: "rank", kind: "rank", ascending: true },
    BOT_COLUMN,
    { title: "Points", key: "points", kind: "strong" },
    { title: DATA.unit, key: "mu", kind: "strong", show: (row) => rating(row.mu) },
    { key: "mu", kind: "with-bar", show: (row) => bar(x(row.low), x(row.mu), x(row.high), interval(row)) },
    { title: "95% interval", key: "low", kind: "minor muted", show: interval },
    { title: "Vs next", hint: "The chance that it is stronger than the bot ranked below", key: "chance_over_next", kind: "minor", show: versusNext },
    ...DATA.rankedBy.filter((key) => key in TIE_BREAKS && rows.length > 2).map((key) => ({ key, kind: swiss ? null : "minor", ...TIE_BREAKS[key] })),
    { title: "Won", key: "wins", kind: "minor" },
    rows.some((row) => row.draws) && { title: "Drawn", key: "draws", kind: "minor" },
    { title: "Lost", key: "losses", kind: "minor" },
    DATA.byes.length > 0 && { title: "Byes", hint: "Each is worth a whole pairing's points", key: byesOf, kind: "minor", show: byesOf },
    { title: "Black", hint: "Its share of the points as Black", ...shareOf("black_score") },
    { title: "White", hint: "Its share of the points as White", ...shareOf("white_score") },
    rows.some((row) => row.forfeits) && { title: "Forfeits", key: "forfeits", kind: "minor" },
    section.groups > 1 && { title: "Group", key: "group", ascending: true },
  ];
  const order = DATA.rankedBy.map((key) => RANKERS[key] ?? key).join(", then ");
  const lead = `Ranked by ${order}. A bar is the 95% interval of the rating. ${closeCalls(rows)}`;
  fill("standings", lead, sortableTable(columns.filter(Boolean), rows, { page: 50 }));
}

const byesOf = (row) => DATA.byes.filter(([, bot]) => bot === row.bot).length;

function versusNext({ chance_over_next: chance, close_to_next: close }) {
  if (chance === null) return "";
  return (close ? "~ " : "") + (chance > 0.99 ? ">99%" : chance < 0.01 ? "<1%" : percent(chance));
}

function closeCalls(rows) {
  const close = rows.flatMap((row, at) => (row.close_to_next ? [[row, rows[at + 1]]] : []));
  if (close.length > 2) return `${close.length} bots are too close to the next to tell apart (~).`;
  return close.map(([a, b]) => `${DATA.bots[a.bot]} and ${DATA.bots[b.bot]} are too close to tell apart.`).join(" ");
}

function duration(seconds) {
  if (seconds >= 3600) return `${fixed(seconds / 3600, 1)} h`;
  if (seconds >= 1) return `${fixed(seconds, seconds < 100 ? 2 : 0)} s`;
  return `${fixed(1000 * seconds, seconds < 0.01 ? 1 : 0)} ms`;
}

function drawTime(section) {
  const rows = records(section.bots).filter((row) => row.moves);
  $("#time").hidden = true;
  if (!rows.length) return;
  const x = scale([0, Math.max(...rows.map((row) => row.slowest))], [0, 1]);
  const timed = (key) => ({ key, show: (row) => duration(row[key]) });
  const columns = [
    BOT_COLUMN,
    { title: "Mean move", ...timed("mean") },
    { key: "mean", kind: "with-bar", show: (row) => bar(0, x(row.mean), x(row.slowest), "The mean and the slowest") },
    { title: "Slowest", ...timed("slowest") },
    { title: "Moves", key: "moves", kind: "minor" },
    { title: "In all", kind: "minor", ...timed("seconds") },
  ];
  fill("time", null, sortableTable(columns, rows, { page: 10 }));
}

function drawForfeits(section) {
  const rows = records(section.bots).filter((row) => row.forfeits).sort((a, b) => b.forfeits - a.forfeits);
  if (!rows.length) return fill("forfeits", "None: every match was played to its end.");
  const causes = Object.keys(DATA.causes).map((key) => ({ key, title: key[0].toUpperCase() + key.slice(1) }));
  const explained = shownMatches().filter((match) => match.reason !== null);
  const total = sum(rows.map((row) => row.forfeits));
  const which = explained.length < total ? ` The reasons for ${plain(explained.length)} of them are listed.` : "";
  const reasons = [
    ID_COLUMN,
    { title: "Bot", key: (match) => DATA.bots[match.loser], kind: "left", ascending: true, show: (m) => botName(m.loser) },
    { title: "Reason", key: "reason", kind: "wrap", ascending: true, show: (m) => m.reason || DATA.causes[m.end] },
    BOARD_COLUMN,
  ];
  fill("forfeits", `${counted(total, "match was", "matches were")} lost by forfeit, and rated like any other loss.${which}`,
    html("div", { class: "card flush" }, sortableTable([BOT_COLUMN, ...causes], rows, { page: 10 })),
    html("div", { class: "card flush" }, sortableTable(reasons, explained, { page: 10, open: openReplay })));
}
