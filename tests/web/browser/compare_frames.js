// For test_report_frames.py: the first difference. Sprites are alike if they draw the same in the same place.

function firstDifference(text) {
  const { ours, sheet, theirs, drawn } = JSON.parse(text);
  const canvas = document.body.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
  function look([layer, markup]) {
    canvas.innerHTML = markup;
    const places = [...canvas.querySelectorAll("circle, polygon, text")].flatMap((shape) => {
      const [x, y] = ["x", "y"].map((axis) => shape.getAttribute(axis) ?? shape.getAttribute(`c${axis}`));
      const points = shape.points ? [...shape.points] : [{ x: Number(x), y: Number(y) }];
      return points.map((point) => DOMPoint.fromPoint(point).matrixTransform(shape.getCTM()));
    });
    return { rest: layer + markup.replace(/ (transform|points|c?[xy])="[^"]*"/g, ""), places };
  }
  const near = (one, other) => Math.hypot(one.x - other.x, one.y - other.y) < 0.2;
  const alike = (a, b) => a.rest === b.rest && a.places.length === b.places.length &&
    a.places.every((place, at) => near(place, b.places[at]));
  const [expected, twins] = [drawn.map(look), []];
  const twin = (sprite) => twins[sprite] ??= expected.findIndex(alike.bind(null, look(sheet.sprites[sprite])));
  const plain = (row, number) => JSON.stringify(row.with(6, row[6].map(number).sort()));
  for (const [at, { frames, ...heading }] of theirs.entries()) {
    const made = withFrames(ours[at], sheet);
    for (const key in heading) if (JSON.stringify(made[key]) !== JSON.stringify(heading[key])) return [at, key];
    if (made.frames.length !== frames.length) return [at, "length"];
    for (const [number, row] of frames.entries()) {
      const rows = [plain(made.frames[number], twin), plain(row, Number)];
      if (rows[0] !== rows[1]) return [at, number, ...rows];
    }
  }
  return null;
}
