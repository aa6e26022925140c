// Puts the report together, and switches it between boards.

const shownSection = () => DATA.boards[shownBoard] ?? DATA.overall;

function showBoard(board) {
  shownBoard = board;
  chooser.value = board ?? "";
  remember({ board });
  const section = shownSection();
  for (const label of $$(".on-board")) label.textContent = board === null ? "" : section.label;
  if (DATA.ratesBots) drawStandings(section);
  filterPanels(board === null ? null : section.label);
  if (section.played) drawPlayed(section, board);
  $("nav .links").replaceChildren(...$$("[data-title]:not([hidden])").map(({ id, dataset }) => html("a", { href: `#${id}` }, dataset.title)));
}

function drawPlayed(section, board) {
  if (DATA.ratesBots) drawCross(section);
  drawRounds(section);
  drawMatches();
  drawBalance(board);
  drawTime(section);
  drawForfeits(section);
}

const chooser = $("#board");
chooser.hidden = DATA.boards.length < 2;
chooser.append(new Option("All boards", ""), ...DATA.boards.map((board, at) => new Option(board.label, at)));
chooser.addEventListener("change", () => showBoard(chooser.value === "" ? null : Number(chooser.value)));

NARROW.addEventListener("change", () => showBoard(shownBoard));

if (DATA.ratesBots) drawRatings();
drawPanels();
showBoard(DATA.boards[history.state?.board] ? history.state.board : null);
// By the window's width: the page's own changes when a dialog hides the scroll bar, and the cell in focus must last.
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (DATA.ratesBots && DATA.overall.played && innerWidth !== drawnWidth) drawCross(shownSection());
  drawnWidth = innerWidth;
});
$$(".settings").forEach((card, at) => $("details", card)?.append(...textTable(DATA.entered[at])));
followAddress();
