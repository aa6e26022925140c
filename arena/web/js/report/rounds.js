// The pairings and byes of each round, if the report lists them.

const OPEN_PAIRINGS = 80; // with more than this in all, a round is drawn when it is opened

function drawRounds({ rounds: table, byes, pairingsLeftOut }) {
  const pairings = records(table);
  if (!pairings.length) return;
  const played = groupBy(pairings, (pairing) => pairing.round);
  for (const [round] of pairingsLeftOut ? [] : byes) if (!played.has(round)) played.set(round, []);
  const rounds = [...played].sort(([a], [b]) => a - b);
  const opened = $$("#rounds [open]").map((card) => Number(card.dataset.round));
  const open = (round) => pairings.length <= OPEN_PAIRINGS || opened.includes(round);
  fill("rounds", null, rounds.map(([round, own]) => roundCard(round, own, byes.filter(([when]) => when === round), open(round))));
  $("#rounds .left-out").textContent = pairingsLeftOut ? `The first ${plain(pairingsLeftOut)} pairings are left out.` : "";
}

const ROUND_COLUMNS = [
  { title: "Bot", key: (row) => DATA.bots[row.first], kind: "left pinned", ascending: true, show: (row) => botName(row.first, row.first_points > row.second_points, 20) },
  { title: "Score", key: "first_points", show: (row) => (row.kind ? `+${plain(row.first_points)}` : html("button", { class: "bare" }, `${plain(row.first_points)} : ${plain(row.second_points)}`)) },
  { title: "Against", key: (row) => row.kind ?? DATA.bots[row.second], kind: "left", ascending: true, show: (row) => (row.kind ? html("span", { class: "muted" }, row.kind) : botName(row.second, row.second_points > row.first_points, 20)) },
];

function roundCard(round, pairings, byes, open) {
  const rows = [...pairings, ...byes.map(([, first, first_points, kind]) => ({ first, first_points, kind }))];
  const options = { name: `round ${round}`, open: (row) => openMatches(row.first, row.second, round), opens: (row) => !row.kind };
  const card = html("details", { class: "card round", "data-round": round, open: open && "", ontoggle: () => $("table", card) || card.append(...sortableTable(ROUND_COLUMNS, rows, options)) },
    html("summary", {}, `Round ${round}`));
  return card;
}
