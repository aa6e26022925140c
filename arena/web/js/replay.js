// The page of one match. Its address follows the move that is shown.

const linkTo = (number) => `#move=${number}`;
const viewer = new Viewer($(".viewer"), { linkTo, onShow: (number) => setAddress(linkTo(number)) });
viewer.load(DATA.replay, DATA.sheet, linked("move") ?? DATA.start);
addEventListener("hashchange", () => viewer.open(linked("move") ?? DATA.start));
