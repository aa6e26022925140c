// Charts over the moves of a match. Pressing or dragging on one seeks.

/** A subclass gives `label`, `range()`, `rules()` as [value, text], and `marks(x, y)`. */
class MoveChart {
  constructor(figure, seek) {
    Object.assign(this, { figure, plot: $(".plot", figure), series: {}, last: 0, at: 0 });
    onWidth(this.plot, () => this.draw());
    for (const type of ["pointerdown", "pointermove"]) {
      this.plot.addEventListener(type, (event) => {
        const x = event.clientX - this.plot.getBoundingClientRect().left;
        if (event.buttons === 1) seek(Math.round(this.moveAt(x)));
      });
    }
  }

  draw() {
    if (this.figure.hidden) return;
    const [width, height] = [this.plot.clientWidth, 96];
    const [moves, span] = [[0, this.last], [34, width - 6]];
    const y = scale(this.range(), [height - 18, 4]);
    const x = (this.x = scale(moves, span));
    this.moveAt = scale(span, moves);
    this.cursor = svg("line", { class: "cursor", y1: 0, y2: height - 15 });
    this.plot.replaceChildren(
      chartSvg(width, height, this.label,
        this.rules().map(([value, text]) => [
          svg("line", { class: "rule", x1: span[0], x2: span[1], y1: y(value), y2: y(value) }),
          svg("text", { x: span[0] - 6, y: y(value) + 4, "text-anchor": "end" }, text),
        ]),
        ticks(...moves, 6, 1).map((n) => svg("text", { x: x(n), y: height - 2, "text-anchor": "middle" }, n)),
        this.marks(x, y),
        this.cursor),
    );
    this.show(this.at);
  }

  show(number) {
    this.at = number;
    this.cursor?.setAttribute("transform", `translate(${this.x(number)})`);
  }
}

class ScoreChart extends MoveChart {
  label = "The score after each move";

  /** A score that is a list, such as 5-3-1, is charted by its first number. */
  load(frames, meaning) {
    for (const color of ["black", "white"]) {
      this.series[color] = frames.map((frame) => parseFloat(frame.score[color]));
    }
    this.last = frames.length - 1;
    this.figure.hidden = !Object.values(this.series).flat().every(Number.isFinite);
    $("figcaption span", this.figure).textContent = meaning;
    this.draw();
  }

  range() {
    const values = Object.values(this.series).flat();
    return [Math.min(0, ...values), Math.max(1, ...values)];
  }

  rules() {
    return ticks(...this.range(), 3, 1).map((value) => [value, value]);
  }

  marks(x, y) {
    const steps = (scores) => scores.map((s, n) => (n ? `H${x(n)}V${y(s)}` : `M${x(0)} ${y(s)}`));
    return Object.entries(this.series).map(([color, scores]) => svg("path", { class: color, d: steps(scores).join("") }));
  }
}

class ChanceChart extends MoveChart {
  label = "Black's chance after each move";

  /** Each series is named by its class, and has Black's chance, or null, for each frame. */
  load(series) {
    const given = Object.entries(series).filter(([, chances]) => chances.some((chance) => chance !== null));
    this.series = Object.fromEntries(given);
    this.last = Math.max(0, ...given.map(([, chances]) => chances.length - 1));
    this.figure.hidden = !given.length;
    for (const key of $$(".key", this.figure)) key.hidden = !given.some(([name]) => key.classList.contains(name));
    this.draw();
  }

  range() {
    return [0, 1];
  }

  rules() {
    return [0, 0.5, 1].map((value) => [value, `${100 * value}%`]);
  }

  marks(x, y) {
    return Object.entries(this.series).map(([name, chances]) => {
      const points = chances.flatMap((chance, n) => (chance === null ? [] : [[x(n), y(chance)]]));
      const [cx, cy] = points[0];
      return points.length > 1 ? svg("path", { class: name, d: `M${points.join("L")}` }) : svg("circle", { class: name, cx, cy, r: 3 });
    });
  }
}
