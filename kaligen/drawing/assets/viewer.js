// Steps and scrubs through the frames of `replay_frames`.

const FRAME_MS = 900;

const ICONS = {
  First: "M6 5h2.5v14H6zM19 5v14L9 12z",
  Back: "M15.5 4l2 2-6 6 6 6-2 2-8-8z",
  Play: "M8 5v14l11-7z",
  Pause: "M6.5 5h4v14h-4zM13.5 5h4v14h-4z",
  Forward: "M8.5 4l-2 2 6 6-6 6 2 2 8-8z",
  Last: "M15.5 5H18v14h-2.5zM5 5v14l10-7z",
};

function setIcon(button, name) {
  const icon = svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: ICONS[name] }));
  button.replaceChildren(icon);
  return fill(button, { "aria-label": name, title: name }, []);
}

// The start, and the position and figures after each action.
function unfold({ board, steps, scored }) {
  const frames = [{ data: board, score: 0, moves: 0, chain: 0, specials: 0, scored: {}, totals: {} }];
  for (const [index, step] of steps.map(readStep).entries()) {
    const last = frames.at(-1);
    const isMove = step.path.length > 0;
    frames.push({
      step,
      data: afterStep(last.data, step),
      score: step.score,
      moves: last.moves + Number(isMove),
      chain: isMove ? step.link : last.chain,
      specials: step.specials,
      scored: scored[index],
      totals: added(last.totals, scored[index]),
    });
  }
  return frames;
}

class Viewer {
  constructor(replay) {
    this.frames = unfold(replay);
    this.last = this.frames.length - 1;
    this.replay = replay;
    this.sources = Object.fromEntries(replay.scored.flatMap(Object.keys).map((source) => [source, ""]));
    this.points = element("div", { class: "kali-points" });
    this.board = new Board(replay.board);
    this.figures = figures();
    this.counter = element("strong");
    this.result = element("span", { "data-kali": "status", class: `kali-${replay.status}` });
    this.caption = element("p", { class: "kali-caption", "aria-live": "polite" });
    const panel = element(
      "div",
      { class: "kali-panel" },
      ...this.controls(),
      ...(replay.turning ? [this.turningPoint()] : []),
      this.figures.node,
      element("p", { class: "kali-counter" }, this.counter, this.result),
      this.caption,
      this.points,
      marksKey(),
      element("p", { class: "kali-help" }, "Keys: \u2190 \u2192 step, Home and End jump, Space plays."),
    );
    const attributes = { class: "kali-viewer", tabindex: 0, role: "group", "aria-label": "Replay" };
    this.node = element("div", attributes, element("div", {}, this.board.node), panel);
    this.node.addEventListener("keydown", (event) => this.onKey(event));
    this.show(0);
  }

  controls() {
    const button = (name, action) => {
      const node = setIcon(element("button", { type: "button" }), name);
      node.addEventListener("click", action);
      return node;
    };
    this.player = button("Play", () => this.toggle());
    this.slider = element("input", { type: "range", min: 0, max: this.last, "aria-label": "Action" });
    this.slider.addEventListener("input", () => this.go(Number(this.slider.value)));
    const buttons = element(
      "div",
      { class: "kali-buttons" },
      button("First", () => this.go(0)),
      button("Back", () => this.back()),
      this.player,
      button("Forward", () => this.go(this.index + 1, { animate: true })),
      button("Last", () => this.go(this.last)),
    );
    this.track = element("div", { class: "kali-track" }, this.slider);
    return [buttons, this.track];
  }

  // Its button shows the position before its action, where both moves can be drawn.
  turningPoint() {
    const { action, better, text } = this.replay.turning;
    const pin = element("i", { title: "Turning point" });
    pin.style.setProperty("--at", action / this.last);
    this.track.append(pin);
    const jump = element("button", { type: "button" }, "Go to the turning point");
    jump.addEventListener("click", () => this.go(action - 1, { beforeTurning: true }));
    const sample = (label, kind) => keyItem(label, arrow([{ x: -34, y: 0 }, { x: 68, y: 0 }], kind));
    const key = element("ul", { class: "kali-key" });
    if (this.frames[action].step.path.length) key.append(sample("Played", "kali-played"));
    if (better.length) key.append(sample("Stronger", "kali-better"));
    const row = element("div", { class: "kali-buttons" }, jump, key);
    return element("div", { class: "kali-turning" }, element("p", {}, text), row);
  }

  markTurningPoint() {
    const paths = { played: this.frames[this.index + 1].step.path, better: this.replay.turning.better };
    for (const [kind, path] of Object.entries(paths)) {
      if (path.length) this.board.marks.append(arrow(path.map((at) => this.board.centre(at)), `kali-${kind}`));
    }
    const ends = [paths.played[0], paths.played.at(-1)];
    const played = paths.played.length ? ends.map((at) => squareName(at, this.board.width)).join("-") : "the special move";
    this.counter.textContent = `Before action ${this.index + 1} of ${this.last}`;
    this.caption.textContent = `The turning point, ${played}, is about to be played.`;
  }

  onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    // Space on a button presses that button.
    if (event.key === " " && event.target.matches("button")) return;
    const action = {
      ArrowLeft: () => this.back(),
      ArrowRight: () => this.go(this.index + 1, { animate: true }),
      Home: () => this.go(0),
      End: () => this.go(this.last),
      " ": () => this.toggle(),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  go(index, options) {
    this.pause();
    const within = Math.max(0, Math.min(this.last, index));
    if (within !== this.index || this.beforeTurning || options?.beforeTurning) this.show(within, options);
  }

  back() {
    this.go(this.beforeTurning ? this.index : this.index - 1);
  }

  toggle() {
    if (this.timer) return this.pause();
    if (!this.last) return;
    const advance = () => {
      this.show(this.index === this.last ? 0 : this.index + 1, { animate: true });
      if (this.index === this.last || !this.node.isConnected) this.pause();
    };
    setIcon(this.player, "Pause");
    this.timer = setInterval(advance, FRAME_MS);
    advance();
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    setIcon(this.player, "Play");
  }

  show(index, options) {
    const [before, frame] = [this.frames[index - 1], this.frames[index]];
    this.index = this.slider.value = index;
    this.board.show(frame.data);
    this.beforeTurning = Boolean(options?.beforeTurning);
    this.node.classList.toggle("kali-at-turning", this.beforeTurning || index === this.replay.turning?.action);
    const rank = index === this.last ? this.replay.rank : null;
    this.points.replaceChildren(ledger(this.sources, this.beforeTurning ? {} : frame.scored, frame.totals), rankLadder(this.replay.ranks, rank));
    this.figures.set({ ...frame, targets: frame.data.targets.length });
    this.counter.textContent = before ? `Action ${index} of ${this.last}` : "The start";
    this.result.textContent = index === this.last ? ending(this.replay.status) : "";
    this.caption.textContent = before
      ? describe(frame.step, frame.scored, this.board.width, before.specials)
      : `This game has ${counted(this.last, "action")}.`;
    if (this.beforeTurning) this.markTurningPoint();
    else if (before) this.board.markStep(frame.step, before.data, options);
  }
}

function replayViewer(container, replay) {
  const viewer = new Viewer(replay);
  container.replaceChildren(element("div", { class: "kali-stage" }, viewer.node));
  return viewer;
}
