// The rounds of a Swiss, with their byes.

const OPEN_PAIRINGS = 80; // with more than this in all, a round is drawn when it is opened

function drawRounds() {
  const pairings = records(DATA.rounds);
  if (!pairings.length) return;
  const rounds = [...groupBy(pairings, (pairing) => pairing.round)];
  fill("rounds", null, rounds.map(([round, own]) => roundCard(round, own, pairings.length <= OPEN_PAIRINGS)));
  if (DATA.pairingsLeftOut) $("#rounds .lead").append(` The first ${plain(DATA.pairingsLeftOut)} pairings are left out.`);
}

function roundCard(round, pairings, open) {
  const byes = DATA.byes.filter(([when]) => when === round);
  const draw = () => card.append(html("table", {}, html("tbody", {}, pairings.map(pairingRow), byes.map(byeRow))));
  const card = html("details", { class: "card round", open: open && "", ontoggle: () => $("table", card) || draw() },
    html("summary", {}, `Round ${round}`));
  return card;
}

function pairingRow({ round, first, second, first_points: points, second_points: against }) {
  return html("tr", { class: "opens", onclick: () => openMatches(first, second, round) },
    html("td", {}, botName(first, points > against)),
    html("td", {}, html("button", { class: "bare" }, `${plain(points)} : ${plain(against)}`)),
    html("td", { class: "left" }, botName(second, against > points)));
}

function byeRow([, bot, points]) {
  return html("tr", {}, html("td", {}, botName(bot)), html("td", {}, `+${plain(points)}`), html("td", { class: "left muted" }, "bye"));
}
