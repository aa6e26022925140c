// Steps through a film (see replay/film.py) by showing and hiding the parts that Python drew.

const LAYERS = 5;
const PLAY_MS = 650;
const KEYS = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "next", End: "last" };

function toggle(shown, toggled) {
  const parts = new Set(shown);
  for (const part of toggled) if (!parts.delete(part)) parts.add(part);
  return parts;
}

function unpackFrames(film) {
  let parts = new Set();
  return film.frames.map(([move, mover, time, note, black, white, toggled, text]) => {
    parts = toggle(parts, toggled);
    return { move, mover, time, note, score: { black, white }, parts, text };
  });
}

class Viewer {
  /** `linkTo(n)` gives the address of move n, if the page has one. `onShow` follows each step. */
  constructor(root, { linkTo = null, onShow = () => {} } = {}) {
    Object.assign(this, { root, linkTo, onShow, at: 0, timer: null });
    this.board = $(".board", root);
    this.scrub = $(".scrub", root);
    this.chart = new ScoreChart($(".score-chart", root), (number) => this.seek(number));
    this.scrub.addEventListener("input", () => this.seek(Number(this.scrub.value)));
    for (const button of $$("[data-action]", root)) {
      button.addEventListener("click", () => this.act(button.dataset.action));
    }
    document.addEventListener("keydown", (event) => this.press(event));
  }

  load(film, stage, number) {
    this.pause();
    Object.assign(this, { film, stage, frames: unpackFrames(film), shown: new Map() });
    this.last = this.scrub.max = this.frames.length - 1;
    this.setBoard();
    for (const [color, name] of Object.entries(film.names)) {
      dress($(`.player.${color} .name`, this.root), { title: name }, []).textContent = name;
    }
    $(".result", this.root).replaceChildren(film.result, html("span", {}, film.detail));
    $(".moves", this.root).replaceChildren(...this.frames.slice(1).map((f, n) => this.moveItem(f, n + 1)));
    this.chart.load(this.frames, stage.scoreMeans);
    this.show(number ?? this.last);
  }

  setBoard() {
    this.board.innerHTML = this.stage.svg ?? "<pre></pre>";
    this.layers = Array.from({ length: LAYERS }, () => svg("g"));
    if (this.stage.svg) dress(this.board.firstChild, { "aria-label": this.film.board }, this.layers);
  }

  moveItem({ move, mover, time, note }, number) {
    const attributes = { title: `${mover} ${move} ${note}`, onclick: () => this.seek(number) };
    return html("li", {},
      html("button", attributes, html("small", {}, number), html("b", {}, move), html("small", {}, time)));
  }

  press(event) {
    const action = KEYS[event.key];
    if (!action || !this.root.offsetParent || event.altKey || event.ctrlKey || event.metaKey) return;
    // The space bar keeps its usual meaning on the buttons that are not ours.
    if (action === "play" && event.target.matches("button") && !event.target.closest(".controls, .moves")) return;
    event.preventDefault();
    this.act(action);
  }

  act(action) {
    if (action !== "play") {
      this.seek({ first: 0, back: this.at - 1, next: this.at + 1, last: this.last }[action]);
    } else if (this.timer) {
      this.pause();
    } else {
      this.setTimer(setInterval(() => (this.at < this.last ? this.show(this.at + 1) : this.pause()), PLAY_MS));
      this.show(this.at < this.last ? this.at + 1 : 0);
    }
  }

  pause() {
    this.setTimer(null);
  }

  setTimer(timer) {
    clearInterval(this.timer);
    this.timer = timer;
    $("[data-action=play]", this.root).setAttribute("aria-pressed", timer !== null);
  }

  seek(number) {
    this.pause();
    this.show(number);
  }

  show(number) {
    number = Math.max(0, Math.min(this.last, number));
    this.board.classList.toggle("stepping", number === this.at + 1);
    this.at = this.scrub.value = number;
    const frame = this.frames[number];
    if (this.stage.svg) this.showParts(frame.parts);
    else this.board.firstChild.textContent = frame.text;
    this.showWords(frame);
    this.showInList();
    this.chart.show(number);
    this.onShow(number);
  }

  /** Show what a move would do, or with no arguments the frame as it is. */
  preview(toggled = [], move = this.frames[this.at]) {
    if (this.stage.svg) this.showParts(toggle(this.frames[this.at].parts, toggled));
    this.showCaption(move);
  }

  showParts(parts) {
    for (const [part, node] of this.shown) {
      if (parts.has(part)) continue;
      node.remove();
      this.shown.delete(part);
    }
    for (const part of parts) {
      if (this.shown.has(part)) continue;
      const [layer, markup] = this.stage.parts[part];
      this.layers[layer].insertAdjacentHTML("beforeend", markup);
      this.shown.set(part, this.layers[layer].lastChild);
    }
  }

  showWords(frame) {
    const turn = this.frames[this.at + 1]?.mover ?? this.film.turn;
    for (const color of ["black", "white"]) {
      const player = $(`.player.${color}`, this.root);
      player.classList.toggle("to-move", color === turn);
      $(".score", player).textContent = frame.score[color];
    }
    this.showCaption(frame);
    const counter = $(".counter", this.root);
    counter.textContent = `${this.at} / ${this.last}`;
    if (this.linkTo) counter.href = this.linkTo(this.at);
  }

  showCaption({ move, mover, note }) {
    const words = move ? [piece(mover), " ", html("b", {}, move), ` ${note}`] : ["The start"];
    $(".caption", this.root).replaceChildren(...words);
  }

  showInList() {
    const list = $(".moves", this.root);
    const item = list.children[this.at - 1];
    $("[aria-current]", list)?.removeAttribute("aria-current");
    item?.firstChild.setAttribute("aria-current", "step");
    // With a row to spare on either side. scrollIntoView would move the whole page too.
    const [top, row] = [item?.offsetTop ?? 0, item?.offsetHeight ?? 0];
    list.scrollTop = Math.min(top - row, Math.max(list.scrollTop, top + 2 * row - list.clientHeight));
  }
}
