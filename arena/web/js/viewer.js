// Steps through a replay (see replay/viewer.py) by showing and hiding the sprites that Python drew.

const LAYERS = 5;
const PLAY_MS = 650;
const KEYS = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "next", End: "last" };

function toggle(shown, toggled) {
  const sprites = new Set(shown);
  for (const sprite of toggled) if (!sprites.delete(sprite)) sprites.add(sprite);
  return sprites;
}

function unpackFrames(replay) {
  let sprites = new Set();
  return replay.frames.map(([move, mover, time, note, black, white, toggled, text]) => {
    sprites = toggle(sprites, toggled);
    return { move, mover, time, note, score: { black, white }, sprites, text };
  });
}

/** Black's chance in each frame, by the values that one side gave for its own moves. */
function chancesOfBlack(frames, values, color) {
  return frames.map(({ mover }, number) => {
    const value = mover === color ? (values?.[number - 1] ?? null) : null;
    return value === null || color === "black" ? value : 1 - value;
  });
}

function valueInWords(value, color) {
  const side = color === "black" ? "Black" : "White";
  if (value === 0 || value === 1) return `${side} claims a ${value ? "win" : "loss"}`;
  return `${side} gives itself ${value > 0.99 ? ">99" : value < 0.01 ? "<1" : Math.round(100 * value)}% to win`;
}

class Viewer {
  /** `linkTo(n)` gives the address of move n, if the page has one. `onShow` follows each step. */
  constructor(root, { linkTo = null, onShow = () => {} } = {}) {
    Object.assign(this, { root, linkTo, onShow, at: 0, timer: null });
    this.board = $(".board", root);
    this.scrub = $(".scrub", root);
    this.chart = new ScoreChart($(".score-chart", root), (number) => this.seek(number));
    this.chances = new ChanceChart($(".chance-chart:not(.analysis)", root), (number) => this.seek(number));
    this.analysis = $(".analysis", root) && new AnalysisPanel($(".analysis", root), this);
    this.scrub.addEventListener("input", () => this.seek(Number(this.scrub.value)));
    for (const button of $$("[data-action]", root)) {
      button.addEventListener("click", () => this.act(button.dataset.action));
    }
    $(".copy", root).hidden = !linkTo;
    $(".copy", root).addEventListener("click", () => this.copyLink());
    document.addEventListener("keydown", (event) => this.press(event));
    // The list gets its height last, from what stands above it.
    new ResizeObserver(() => this.scrollList()).observe($(".moves", root));
  }

  load(replay, sheet, number) {
    this.pause();
    Object.assign(this, { replay, sheet, frames: unpackFrames(replay), shown: new Map() });
    this.last = this.scrub.max = this.frames.length - 1;
    this.setBoard();
    for (const [color, name] of Object.entries(replay.names)) {
      $(`.player.${color} .name`, this.root).textContent = name;
      const params = replay.params?.[color];
      Object.assign($(`.params.${color}`, this.root), { textContent: params ?? "", hidden: !params });
    }
    $(".result", this.root).replaceChildren(replay.result, html("span", {}, replay.detail));
    const list = $(".moves", this.root);
    const focused = list.contains(document.activeElement);
    list.replaceChildren(...this.frames.slice(1).map((f, n) => this.moveItem(f, n + 1)));
    if (focused) $("button", list)?.focus({ preventScroll: true });
    this.chart.load(this.frames, sheet.scoreMeans);
    const chances = (color) => chancesOfBlack(this.frames, replay.values, color);
    this.chances.load({ black: chances("black"), white: chances("white") });
    $(".said", this.root).hidden = !replay.values;
    $(".said", this.root).classList.toggle("prints", replay.notes?.some((note) => note?.[2]) ?? false);
    this.analysis?.load(replay.analysis);
    this.open(number ?? this.last);
  }

  /** Go to a move that was asked for by its number, which the match may not have. */
  open(number) {
    this.seek(number);
    if (number > this.last) this.say(`There is no move ${number}: the match has ${this.last}.`);
  }

  /** A message in place of the caption, until the next step. */
  say(...words) {
    $(".caption", this.root).replaceChildren(html("b", {}, words));
  }

  async copyLink() {
    const link = new URL(this.linkTo(this.at), location.href).href;
    this.pause();
    try {
      await navigator.clipboard.writeText(link);
      this.say(`Copied a link to move ${this.at}.`);
    } catch {
      this.say("The browser would not copy the link. It is in the address bar.");
    }
  }

  setBoard() {
    this.board.innerHTML = this.sheet.svg ?? "<pre></pre>";
    this.layers = Array.from({ length: LAYERS }, () => svg("g"));
    if (this.sheet.svg) populate(this.board.firstChild, { "aria-label": this.replay.board }, this.layers);
  }

  moveItem({ move, mover, time, note }, number) {
    const attributes = { title: `${mover} ${move} ${note}`, tabindex: -1, onclick: () => this.seek(number) };
    return html("li", {},
      html("button", attributes, html("small", {}, number), html("b", {}, move), html("small", {}, time)));
  }

  press(event) {
    const action = KEYS[event.key];
    if (!action || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    if (!this.root.offsetParent || event.target.closest("select")) return;
    // Space presses the button in focus. In the list that is the move already shown, so it plays on.
    if (action === "play" && event.target.matches("button, summary") && !event.target.closest(".moves")) return;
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
    if (this.sheet.svg) this.showSprites(frame.sprites);
    else this.board.firstChild.textContent = frame.text;
    this.showWords(frame);
    this.showInList();
    if (this.replay.values) this.showNote(frame);
    this.chart.show(number);
    this.chances.show(number);
    this.analysis?.show();
    this.onShow(number);
  }

  /** Show what a move would do, or with no arguments the frame as it is. */
  preview(toggled = [], move = this.frames[this.at]) {
    if (this.sheet.svg) this.showSprites(toggle(this.frames[this.at].sprites, toggled));
    this.showCaption(move);
  }

  showSprites(sprites) {
    for (const [sprite, node] of this.shown) {
      if (sprites.has(sprite)) continue;
      node.remove();
      this.shown.delete(sprite);
    }
    for (const sprite of sprites) {
      if (this.shown.has(sprite)) continue;
      const [layer, markup] = this.sheet.sprites[sprite];
      this.layers[layer].insertAdjacentHTML("beforeend", markup);
      this.shown.set(sprite, this.layers[layer].lastChild);
    }
  }

  showWords(frame) {
    const turn = this.frames[this.at + 1]?.mover ?? this.replay.turn;
    for (const color of ["black", "white"]) {
      const player = $(`.player.${color}`, this.root);
      player.classList.toggle("to-move", color === turn);
      $(".score", player).textContent = frame.score[color];
    }
    this.showCaption(frame);
    $(".counter", this.root).textContent = `${this.at} / ${this.last}`;
  }

  /** What the bot said of the move. A report that is short of room holds only the values. */
  showNote({ move, mover, time }) {
    const { values, notes } = this.replay;
    const value = values[this.at - 1] ?? null;
    const [line, text, printed] = notes?.[this.at - 1] ?? [];
    const parts = [
      move && html("p", { class: "head" }, piece(mover), html("b", {}, value === null ? `Move ${this.at}` : valueInWords(value, mover)),
        html("span", { class: "muted" }, time)),
      line && html("p", { class: "line" }, html("span", { class: "muted" }, "Expects "), line),
      text && html("p", { class: "text" }, text),
      printed && html("pre", {}, printed),
    ].filter(Boolean);
    if (!move) parts.push(html("p", { class: "muted" }, "Step forward for what the bots said of their moves."));
    else if (!notes) parts.push(html("p", { class: "muted" }, "This file has no room for the rest of the notes; arena replay shows them."));
    else if (parts.length === 1 && value === null) parts.push(html("p", { class: "muted" }, "No note."));
    $(".said", this.root).replaceChildren(...parts);
    $(".said", this.root).scrollTop = 0;
  }

  showCaption({ move, mover, note }) {
    const words = move ? [piece(mover), " ", html("b", {}, move), ` ${note}`] : ["The start"];
    $(".caption", this.root).replaceChildren(...words);
  }

  /** The list is one stop for the Tab key, at the move that is shown. */
  showInList() {
    const list = $(".moves", this.root);
    const button = list.children[Math.max(0, this.at - 1)]?.firstChild;
    if (!button) return;
    for (const other of $$("[tabindex='0']", list)) populate(other, { tabindex: -1 }, []).removeAttribute("aria-current");
    populate(button, { tabindex: 0, "aria-current": this.at > 0 && "step" }, []);
    if (list.contains(document.activeElement)) button.focus({ preventScroll: true });
    this.scrollList();
  }

  /** With a row to spare on either side. scrollIntoView would move the whole page too. */
  scrollList() {
    const list = $(".moves", this.root);
    const item = list.children[this.at - 1];
    const [top, row] = [item?.offsetTop ?? 0, item?.offsetHeight ?? 0];
    list.scrollTop = Math.min(top - row, Math.max(list.scrollTop, top + 2 * row - list.clientHeight));
  }
}
