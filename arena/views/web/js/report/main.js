// Puts the report together, and switches it between boards.

const shownSection = () => DATA.boards[shownBoard] ?? DATA.overall;

function showBoard(board) {
  shownBoard = board;
  const section = shownSection();
  for (const label of $$(".on-board")) label.textContent = board === null ? "" : section.label;
  drawStandings(section);
  if (!section.played) return;
  drawCross(section);
  drawMatches();
  drawBalance(board);
  drawTime(section);
  drawForfeits(section);
}

const chooser = $("#board");
chooser.hidden = DATA.boards.length < 2;
chooser.append(new Option("All boards", ""), ...DATA.boards.map((board, at) => new Option(board.label, at)));
chooser.addEventListener("change", () => showBoard(chooser.value === "" ? null : Number(chooser.value)));

showBoard(null);
drawRatings();
drawRounds();
if (DATA.overall.played) onWidth($("#cross"), () => drawCross(shownSection()), $("#cross").clientWidth);
$("nav .links").append(...$$("[data-title]:not([hidden])").map(({ id, dataset }) => html("a", { href: `#${id}` }, dataset.title)));
followAddress();
