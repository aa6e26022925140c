// A bracket, from the boxes that report/bracket.py has laid out (styled by bracket.css).

/** If `open(box)` is given, a pairing that has matches is a button. */
function bracketOf(boxes, open = null) {
  const line = ({ bot, label, seed, score, won }) =>
    html("span", { class: won ? "slot won" : "slot" },
      html("small", {}, seed), " ", html("bdi", { title: bot || null }, label || "…"), " ", html(won ? "strong" : "span", {}, score || (won ? "won" : "")));
  function drawn(box) {
    const rise = box.to ? box.to[0] - box.y : 0;
    const style = `grid-column:${box.column + 1};--y:${box.y};--rise:${Math.abs(rise)}`;
    const joint = box.to ? (rise < 0 ? "up" : "down") : "";
    const opens = open && box.played;
    return [
      box.heads ? html("h3", { class: box.aside ? "aside" : null, style }, box.title) : null,
      html(opens ? "button" : "div", { class: `pairing ${joint}`, style, ...(opens && { onclick: () => open(box) }) }, box.slots.map(line)),
    ];
  }
  return html("div", { class: "bracket" }, boxes.map(drawn));
}
