// Both sides' scores over a match. Pressing or dragging on it seeks.

class ScoreChart {
  constructor(figure, seek) {
    this.figure = figure;
    this.plot = $(".plot", figure);
    this.series = { black: [0], white: [0] };
    this.at = 0;
    onWidth(this.plot, () => this.draw());
    for (const type of ["pointerdown", "pointermove"]) {
      this.plot.addEventListener(type, (event) => {
        const x = event.clientX - this.plot.getBoundingClientRect().left;
        if (event.buttons === 1) seek(Math.round(this.moveAt(x)));
      });
    }
  }

  /** A score that is a list, such as 5-3-1, is charted by its first number. */
  load(frames, meaning) {
    for (const color of ["black", "white"]) {
      this.series[color] = frames.map((frame) => parseFloat(frame.score[color]));
    }
    this.figure.hidden = !Object.values(this.series).flat().every(Number.isFinite);
    $("figcaption span", this.figure).textContent = meaning;
    this.draw();
  }

  draw() {
    if (this.figure.hidden) return;
    const [width, height] = [this.plot.clientWidth, 96];
    const values = Object.values(this.series).flat();
    const [low, high] = [Math.min(0, ...values), Math.max(1, ...values)];
    const [moves, span] = [[0, this.series.black.length - 1], [24, width - 6]];
    const y = scale([low, high], [height - 18, 4]);
    const x = (this.x = scale(moves, span));
    this.moveAt = scale(span, moves);
    const steps = (scores) => scores.map((s, n) => (n ? `H${x(n)}V${y(s)}` : `M${x(0)} ${y(s)}`));
    this.cursor = svg("line", { class: "cursor", y1: 0, y2: height - 15 });
    this.plot.replaceChildren(
      svg("svg", { width, height, role: "img", "aria-label": "The score after each move" },
        ticks(low, high, 3, 1).map((value) => [
          svg("line", { class: "rule", x1: span[0], x2: span[1], y1: y(value), y2: y(value) }),
          svg("text", { x: 18, y: y(value) + 4, "text-anchor": "end" }, value),
        ]),
        ticks(...moves, 6, 1).map((n) => svg("text", { x: x(n), y: height - 2, "text-anchor": "middle" }, n)),
        Object.entries(this.series).map(([color, scores]) => svg("path", { class: color, d: steps(scores).join("") })),
        this.cursor),
    );
    this.show(this.at);
  }

  show(number) {
    this.at = number;
    this.cursor?.setAttribute("transform", `translate(${this.x(number)})`);
  }
}
