// Draws a board from `board_data`, with the sprites in LOOK. It knows no rule of the game.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Children that are strings become text, never markup.
const element = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// What a reader has chosen in a page. It is kept with the page's place in the browser's history,
// so that Back brings it back.
const choices = { ...history.state };

function keepChoices() {
  try {
    history.replaceState(choices, "");
  } catch {
    // A sandboxed frame has no history, and Safari limits how often it is written.
  }
}
addEventListener("hashchange", keepChoices);

const kept = (name) => ({
  get: () => choices[name],
  set(value) {
    choices[name] = value;
    keepChoices();
  },
});

const knotName = (theme) => LOOK.themes[theme].knot;
const spriteId = (theme, name) => `kali-${theme}-${name}`;

function defineSprites(theme) {
  if (document.getElementById(spriteId(theme, "sprites"))) return;
  const groups = Object.entries(LOOK.themes[theme].sprites).map(([name, shapes]) =>
    svg("g", { id: spriteId(theme, name) }, ...shapes.map((shape) => svg("path", shape))),
  );
  const attributes = { id: spriteId(theme, "sprites"), class: "kali-sprites", "aria-hidden": true };
  document.body.append(svg("svg", attributes, svg("defs", {}, ...groups)));
}

const placeOf = (square, width) => [Math.floor(square / width), square % width];

function squareName(square, width) {
  const [row, column] = placeOf(square, width);
  return String.fromCharCode(97 + column) + (row + 1);
}

function asksOf({ targets }) {
  return new Map(targets.flatMap(([kinds, ...squares]) => squares.map((at, i) => [at, kinds[i]])));
}

// From the bottom up, as `layers` in layout.py gives them: the attributes of a path, or else a
// sprite's name and square.
function* layers(data) {
  const { width, codes, targets, top, papers } = data;
  const asks = asksOf(data);
  const squares = [...codes].flatMap((code, square) => (code === LOOK.gap ? [] : [square]));
  for (const coat of LOOK.under) yield { path: { ...coat, d: top } };
  for (const square of squares) {
    const [row, column] = placeOf(square, width);
    yield { name: `table-${(row + column) % 2}`, square };
  }
  for (const coat of LOOK.over) yield { path: { ...coat, d: top } };
  for (const [, first] of targets) {
    const [coat, d] = papers[first];
    yield { path: { ...LOOK.papers[coat], d } };
  }
  for (const square of squares) {
    const [code, asked] = [codes[square], asks.get(square)];
    if (asked) yield { name: `ask-${asked}`, square };
    if (code === ".") continue;
    yield { name: `on-${code}`, square };
    if (asked && !LOOK.locked.includes(code)) yield { name: `badge-${asked}`, square };
  }
}

class Board {
  constructor(data) {
    defineSprites(data.theme);
    this.width = data.width;
    this.height = data.codes.length / data.width;
    this.theme = data.theme;
    this.sprites = svg("g", { class: "kali-layers" });
    this.marks = svg("g", { class: "kali-marks" });
    const [width, height] = [this.width, this.height].map(
      (squares) => squares * LOOK.square + 2 * LOOK.rim,
    );
    this.node = svg(
      "svg",
      { class: "kali-board", viewBox: `0 0 ${width} ${height}`, role: "img" },
      this.labels(),
      this.sprites,
      this.marks,
    );
    this.show(data);
  }

  centre(square) {
    const [y, x] = placeOf(square, this.width).map((i) => LOOK.rim + (i + 0.5) * LOOK.square);
    return { x, y };
  }

  name(square) {
    return squareName(square, this.width);
  }

  isGap(square) {
    return this.data.codes[square] === LOOK.gap;
  }

  labels() {
    const label = (text, place) => svg("text", { ...place, dy: ".35em" }, text);
    const middle = LOOK.label.place;
    const group = svg("g", { class: "kali-labels", fill: LOOK.label.colour, "font-size": LOOK.label.size });
    for (let column = 0; column < this.width; column++) {
      group.append(label(this.name(column)[0], { ...this.centre(column), y: middle }));
    }
    for (let row = 0; row < this.height; row++) {
      group.append(label(String(row + 1), { ...this.centre(row * this.width), x: middle }));
    }
    return group;
  }

  sprite(name, attributes = {}) {
    return svg("use", { href: `#${spriteId(this.theme, name)}`, ...attributes });
  }

  show(data) {
    this.data = data;
    this.tops = new Map();
    const uses = [...layers(data)].map(({ path, name, square }) => {
      if (path) return svg("path", path);
      const use = this.sprite(name, this.centre(square));
      if (/^(on|badge)-/.test(name)) this.tops.set(square, [...this.onSquare(square), use]);
      return use;
    });
    this.sprites.replaceChildren(...uses);
    this.marks.replaceChildren();
    const size = `${this.width} by ${this.height}`;
    this.node.setAttribute("aria-label", `Board, ${size}. Targets left: ${data.targets.length}`);
  }

  // The sprites of the piece or knot on a square.
  onSquare(square) {
    return this.tops.get(square) ?? [];
  }

  // A square in words, as "c3: Cutting, on a target square for Sanding".
  tell(square) {
    const { names } = LOOK.themes[this.theme];
    if (this.isGap(square)) return `${this.name(square)}: a gap, where there is no square`;
    const asked = asksOf(this.data).get(square);
    const content = names[this.data.codes[square]] ?? "empty";
    const target = asked ? `, on a target square for ${names[asked]}` : "";
    return `${this.name(square)}: ${content}${target}`;
  }

  // Draws over a square, until the next `show`. The shapes are centred on the origin.
  mark(square, kind, ...shapes) {
    const { x, y } = this.centre(square);
    const inner = svg("g", { class: kind }, ...shapes);
    return this.marks.appendChild(svg("g", { transform: `translate(${x} ${y})` }, inner));
  }

  shade(heat) {
    for (const [square, share] of Object.entries(heat)) {
      if (!(share > 0)) continue;
      const percent = share < 0.005 ? "<1%" : share > 0.995 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
      this.mark(
        Number(square),
        "kali-heat",
        svg("rect", { x: -47, y: -47, width: 94, height: 94, "fill-opacity": 0.65 * share }),
        svg("rect", { class: "kali-tag", x: -47, y: -47, width: 74, height: 34, rx: 6 }),
        svg("text", { x: -10, y: -30, dy: ".35em" }, percent),
      );
    }
  }
}

function drawBoard(container, data, { heat } = {}) {
  const board = new Board(data);
  if (heat) board.shade(heat);
  container.replaceChildren(board.node);
  return board;
}

function keyItem(text, ...shapes) {
  const icon = svg("svg", { viewBox: "-50 -50 100 100", "aria-hidden": true }, ...shapes);
  return element("li", {}, icon, text);
}

// A small picture of sprites, one over another. A target square has its paper.
function icon(theme, ...sprites) {
  defineSprites(theme);
  const paper = svg("rect", { ...LOOK.papers[0], x: -46, y: -46, width: 92, height: 92, rx: 12 });
  const uses = sprites.map((name) => svg("use", { href: `#${spriteId(theme, name)}` }));
  return sprites[0].startsWith("ask-") ? [paper, ...uses] : uses;
}

function legend(container, { theme }) {
  const { names, knot } = LOOK.themes[theme];
  const item = (text, ...sprites) => keyItem(text, ...icon(theme, ...sprites));
  container.replaceChildren(
    element(
      "ul",
      { class: "kali-key" },
      ...[..."CHSP"].map((kind) => item(names[kind], `on-${kind}`)),
      item(`${names.E}: any kind`, "on-E"),
      item("Target square", "ask-C"),
      item("Locked piece", `on-${LOOK.locked[0]}`),
      item("Wrong piece on a target", "ask-C", "on-H", "badge-C"),
      item(`Patterned ${knot}`, "on-c"),
      item(`${names.x}: any kind`, "on-x"),
    ),
  );
}
