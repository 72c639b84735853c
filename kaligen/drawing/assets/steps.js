// Shows what one action did, from the engine's account of it.

const STAGE_MS = 220;

// Names the items of a list from `play_frames` in frames.py.
function readStep([
  score = 0, path = [], changed = [], codes = "", spawned = [], specials = 0,
  cleared = [], link = 0, points = 0, completed = [], spawnCleared = [], removed = [],
]) {
  return {
    score, path, changed, codes, spawned, specials,
    cleared, link, points, completed, spawnCleared, removed,
  };
}

function afterStep(data, step) {
  const codes = [...data.codes];
  step.changed.forEach((square, index) => (codes[square] = step.codes[index]));
  const targets = data.targets.filter(([, first]) => !step.completed.includes(first));
  return { ...data, codes: codes.join(""), targets };
}

const MARKS = {
  cleared: () => [
    svg("rect", { x: -44, y: -44, width: 88, height: 88, rx: 16 }),
    svg("path", { d: "M-28 -50Q-25 -31 -6 -28Q-25 -25 -28 -6Q-31 -25 -50 -28Q-31 -31 -28 -50Z" }),
  ],
  spawned: () => [
    svg("circle", { cx: 30, cy: -31, r: 17 }),
    svg("path", { d: "M21 -31H39M30 -40V-22" }),
  ],
  removed: () => [svg("path", { d: "M-22 -22L22 22M22 -22L-22 22" })],
};

// A line through the points that stops short of the last, so as not to hide the piece there.
function arrow(points, kind = "kali-path") {
  const [from, to] = points.slice(-2);
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const short = (by) => ({ x: to.x - by * Math.cos(angle), y: to.y - by * Math.sin(angle) });
  const line = [...points.slice(0, -1), short(52)].map(({ x, y }) => `${x},${y}`).join(" ");
  const tip = short(28);
  const transform = `translate(${tip.x} ${tip.y}) rotate(${(angle * 180) / Math.PI})`;
  const strokes = (layer) =>
    svg(
      "g",
      { class: layer },
      svg("polyline", { points: line }),
      svg("circle", { cx: points[0].x, cy: points[0].y, r: 8 }),
      svg("path", { d: "M0 0L-20 -12V12Z", transform }),
    );
  return svg("g", { class: kind }, strokes("kali-halo"), strokes("kali-ink"));
}

// Marks a step on a board that shows the position after it. `before` is the position before.
Board.prototype.markStep = function (step, before, { animate = false } = {}) {
  const [source, destination] = [step.path[0], step.path.at(-1)];
  const gone = (square, kind) => {
    const code = square === source ? "." : before.codes[square === destination ? source : square];
    const isEmpty = this.data.codes[square] === ".";
    if (code !== "." && isEmpty) this.mark(square, "kali-ghost", this.sprite(`on-${code}`));
    if (isEmpty || kind === "cleared") this.mark(square, `kali-${kind}`, ...MARKS[kind]());
  };
  for (const square of [...step.cleared, ...step.spawnCleared]) gone(square, "cleared");
  for (const square of step.removed) gone(square, "removed");
  if (step.path.length) this.marks.append(arrow(step.path.map((square) => this.centre(square))));
  for (const square of step.spawned) this.mark(square, "kali-spawned", ...MARKS.spawned());
  if (animate && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.glide(step, before);
};

// One thing happens at a time: the piece travels, then what it cleared goes, then new pieces land.
Board.prototype.glide = function (step, before) {
  let delay = step.path.length ? this.travel(step.path, before) : 0;
  const stage = (nodes, from) => {
    for (const node of nodes) node.animate([{ ...from, offset: 0 }], { duration: STAGE_MS, delay, fill: "backwards" });
  };
  const all = (selector) => this.marks.querySelectorAll(selector);
  stage(all(".kali-ghost"), { opacity: 1, transform: "scale(1.15)" });
  stage(all(".kali-cleared, .kali-removed"), { opacity: 0 });
  if (step.cleared.length || step.removed.length) delay += STAGE_MS;
  stage(all(".kali-spawned"), { opacity: 0 });
  for (const square of step.spawned) {
    const { x, y } = this.centre(square);
    stage(this.onSquare(square), { opacity: 0, transform: `translate(${x}px, ${y}px) scale(0.2) translate(${-x}px, ${-y}px)` });
  }
};

// The position before the move covers the board until the piece arrives. Gives the time that takes.
Board.prototype.travel = function (path, before) {
  const points = path.map((square) => this.centre(square));
  let length = 0;
  const along = points.map(({ x, y }, index) => {
    const last = points[index - 1] ?? points[0];
    return (length += Math.hypot(x - last.x, y - last.y));
  });
  const codes = [...before.codes];
  const piece = this.sprite(`on-${codes[path[0]]}`);
  codes[path[0]] = ".";
  const scene = new Board({ ...before, codes: codes.join("") }).sprites;
  const cover = this.marks.appendChild(svg("g", { class: "kali-travel" }, ...scene.childNodes, piece));
  const frames = points.map(({ x, y }, index) => ({ transform: `translate(${x}px, ${y}px)`, offset: along[index] / length }));
  const duration = Math.min(450, 140 + (45 * length) / LOOK.square);
  piece.animate(frames, { duration, easing: "ease-in-out", fill: "forwards" }).onfinish = () => cover.remove();
  return duration;
};

const number = (value) => value.toLocaleString("en-US");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// A step in plain sentences. `specialsBefore` is how many special moves were in hand before it.
function describe(step, scored, width, specialsBefore) {
  const { path, cleared, completed, spawnCleared, link } = step;
  const ends = [path[0], path.at(-1)].map((square) => squareName(square, width));
  const worth = (points) => (points ? ` for ${counted(points, "point")}` : "");
  const sentences = [
    path.length ? `${ends.join("-")}.` : `Special move: ${counted(step.removed.length, "piece")} removed.`,
    cleared.length && `Cleared ${counted(cleared.length, "square")}${worth(step.points)}.`,
    link > 1 && `Link ${link} of a chain${scored.chain ? ` adds ${number(scored.chain)}` : ""}.`,
    step.spawned.length && `${counted(step.spawned.length, "piece")} spawned.`,
    spawnCleared.length && `The spawn cleared ${counted(spawnCleared.length, "square")}${worth(scored.spawn)}.`,
    completed.length && `Finished ${counted(completed.length, "target")}.`,
    step.specials > specialsBefore && "A special move is earned.",
    scored.win && `The win adds ${number(scored.win)}.`,
    scored.spare_moves && `Spare moves add ${number(scored.spare_moves)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

const ending = (status) =>
  ({
    won: "Won",
    stuck: "Stuck: nothing can move",
    timeout: "Out of moves",
    playing: "Unfinished",
  })[status];

const FIGURES = {
  score: "Score",
  moves: "Moves",
  targets: "Targets left",
  chain: "Chain",
  specials: "Specials",
};

// A row of the game's figures, and the function that sets them.
function figures(labels = FIGURES) {
  const cells = Object.keys(labels).map((key) => [key, element("dd", { "data-kali": key })]);
  const items = cells.map(([key, cell]) => element("div", {}, element("dt", {}, labels[key]), cell));
  return {
    node: element("dl", { class: "kali-figures" }, ...items),
    set: (values) => cells.forEach(([key, cell]) => (cell.textContent = number(values[key]))),
  };
}

function marksKey() {
  const item = (text, kind) => keyItem(text, svg("g", { class: `kali-${kind}` }, ...MARKS[kind]()));
  const spawned = svg("g", { class: "kali-spawned", transform: "scale(2) translate(-30 31)" });
  spawned.append(...MARKS.spawned());
  return element(
    "ul",
    { class: "kali-key" },
    keyItem("Path", arrow([{ x: -34, y: 0 }, { x: 68, y: 0 }])),
    item("Cleared", "cleared"),
    keyItem("Spawned", spawned),
    item("Removed by a special", "removed"),
  );
}
