// The judge's view of a replay (see replay/analysis.py): its graph, its marks and the better move.

const MISTAKE_KEYS = { n: 1, p: -1 };
const MARK_RADIUS = { inaccuracy: 2.5, mistake: 3.5, blunder: 5 };

/** The chances, over a shade where they are proven, with a dot for each mark. */
class JudgedChart extends ChanceChart {
  marks(x, y) {
    const shade = this.steps.map(({ proven }, n) => (proven ? `M${x(n - 1)} ${y(0)}H${x(n)}V${y(1)}H${x(n - 1)}z` : ""));
    return [
      svg("path", { class: "proven", d: shade.join("") }, svg("title", {}, "Proven")),
      super.marks(x, y),
      this.steps.map(({ mark, black }, n) => mark && svg("circle", { class: mark, cx: x(n), cy: y(black), r: MARK_RADIUS[mark] })),
    ];
  }
}

class AnalysisPanel {
  constructor(figure, viewer) {
    Object.assign(this, { figure, viewer, side: $("select", figure), better: svg("g", { class: "better" }) });
    this.chart = new JudgedChart(figure, (number) => viewer.seek(number));
    for (const button of $$("[data-step]", figure)) {
      button.addEventListener("click", () => this.jump(Number(button.dataset.step)));
    }
    $(".decisive", figure).addEventListener("click", () => viewer.seek(viewer.replay.analysis.decisive));
    this.side.addEventListener("change", () => this.show());
    document.addEventListener("keydown", (event) => {
      const modified = event.altKey || event.ctrlKey || event.metaKey;
      if (MISTAKE_KEYS[event.key] && !modified && figure.offsetParent) this.jump(MISTAKE_KEYS[event.key]);
    });
  }

  /** Of the replay that the viewer has just loaded. `steps` has an entry for the start and one for each move. */
  load({ steps, judge, decisive } = {}) {
    const { figure, viewer } = this;
    this.steps = this.chart.steps = steps;
    figure.hidden = !steps;
    if (!steps) return;
    if (viewer.sheet.svg) viewer.board.firstChild.append(this.better);
    $$(".moves li b", viewer.root).forEach((move, n) => {
      const { mark, symbol } = steps[n + 1];
      if (mark) move.append(html("em", { class: mark, title: mark }, symbol));
    });
    this.chart.load({ ...viewer.chances.series, judge: steps.map((step) => step.black) });
    viewer.chances.figure.hidden = true; // this chart has its lines too
    $(".by", figure).textContent = `Shaded: proven. Judge: ${judge}`;
    $(".decisive", figure).hidden = !decisive;
    if (!decisive) return;
    const { move, mover } = viewer.frames[decisive];
    $(".decisive", figure).replaceChildren(`Decisive move: ${decisive}. `, piece(mover), ` ${move}`);
  }

  /** The nearest marked move in a direction, going round at the ends; undefined if there is none. */
  mistake(direction) {
    const chosen = (n) => this.steps[n].mark && ["", this.steps[n].color].includes(this.side.value);
    const marked = [...this.steps.keys()].filter(chosen);
    if (direction < 0) marked.reverse();
    return marked.find((n) => (n - this.viewer.at) * direction > 0) ?? marked[0];
  }

  jump(direction) {
    const found = this.mistake(direction);
    if (found) this.viewer.seek(found);
  }

  show() {
    if (!this.steps) return;
    const { mark, text, better } = this.steps[this.viewer.at];
    populate($(".judgement", this.figure), { class: `judgement ${mark ?? ""}` }, []).textContent = text;
    this.better.innerHTML = better; // shapes that Python drew
    this.chart.show(this.viewer.at);
    for (const button of $$("[data-step]", this.figure)) button.disabled = !this.mistake(1);
  }
}
