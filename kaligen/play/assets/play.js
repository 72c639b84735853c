// The page of `kaligen play`. The server holds the game, and says where each piece can go.

const byId = (id) => document.getElementById(id);
const figures = Kali.figures();
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

let game, board, squares;
let held = null;
let queue = Promise.resolve();
let waiting = 0;

async function send(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(`/api/${path}`, body && { ...post, body: JSON.stringify(body) }).catch(() => {
    throw new Error("kaligen play has stopped. Start it again in the terminal.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Input is taken in order, so that a quick click acts on the board that the one before it left.
function enqueue(task) {
  document.body.setAttribute("aria-busy", ++waiting > 0);
  queue = queue
    .then(task)
    .catch(async (error) => {
      // Another tab may have played on.
      await send("game").then(show, () => {});
      byId("problem").textContent = error.message;
    })
    .finally(() => document.body.setAttribute("aria-busy", --waiting > 0));
}

const act = async (path, body = {}) => show(await send(path, body), { animate: path === "move" });

function newBoard(data) {
  board = Kali.drawBoard(byId("board"), data);
  board.node.setAttribute("role", "group");
  squares = [...data.codes].map((_, square) => {
    const { x, y } = board.centre(square);
    const node = Kali.svg("rect", {
      class: "square", x: x - 50, y: y - 50, width: 100, height: 100, rx: 12,
      role: "button", tabindex: square ? -1 : 0, "data-square": board.name(square),
    });
    node.addEventListener("click", () => enqueue(() => choose(square)));
    node.addEventListener("keydown", (event) => onSquareKey(event, square));
    return node;
  });
  board.node.append(...squares);
  Kali.legend(byId("key"), data);
}

function show(state, options) {
  if (state.level !== game?.level) newBoard(state.board);
  game = state;
  held = null;
  draw(options);
  document.title = `${game.name} \u00b7 Kali`;
  byId("name").textContent = game.name;
  byId("about").textContent = about();
  byId("caption").textContent = caption();
  byId("saved").textContent = whereSaved();
  byId("problem").textContent = game.problem ?? "";
  const status = document.querySelector("[data-kali=status]");
  status.textContent = game.status === "playing" ? "" : Kali.ending(game.status);
  status.className = `kali-${game.status}`;
  figures.set({ ...game, targets: game.board.targets.length });
  byId("special").disabled = !game.can_special;
  byId("hint").disabled = game.status !== "playing";
  byId("undo").disabled = !game.last;
  byId("next").disabled = game.level === game.levels;
  byId("next").classList.toggle("suggested", game.status === "won");
  byId("restart").classList.toggle("suggested", ["stuck", "timeout"].includes(game.status));
}

function about() {
  const facts = [
    game.levels > 1 && `Level ${game.level} of ${game.levels}`,
    `Played by ${game.player}`,
    `${game.fresh ? "Fresh" : "Fixed"} spawns, game seed ${game.seed}`,
    `At most ${game.max_moves.toLocaleString("en-US")} moves`,
  ];
  return facts.filter(Boolean).join(" \u00b7 ");
}

function caption() {
  if (game.hint === "special") return "Hint: use the special move.";
  if (game.hint) return `Hint: ${game.hint}.`;
  if (game.last) return Kali.describe(Kali.readStep(game.last.step), {}, board.width, game.last.specials);
  return game.status === "playing" ? "Click a piece to see where it can go, then click a square." : "";
}

function whereSaved() {
  if (!game.saved) return "The game is saved from its first move.";
  const marks = game.marks.length ? `, marked: ${game.marks.join(", ")}` : "";
  return `Saved as ${game.saved}${marks}.`;
}

function draw(options) {
  const outline = () => Kali.svg("rect", { x: -45, y: -45, width: 90, height: 90, rx: 18 });
  const reach = game.destinations[held] ?? [];
  const hinted = game.hint?.split("-") ?? [];
  board.show(game.board);
  if (held !== null) {
    board.mark(held, "held", outline(), outline());
    const targetSquares = game.board.targets.flat();
    for (const square of reach) {
      // A dot would hide what a target square asks for.
      const shape = targetSquares.includes(square) ? { r: 40, class: "ring" } : { r: 10 };
      board.mark(square, "destination", Kali.svg("circle", shape));
    }
  } else if (game.last && !game.hint) {
    board.markStep(Kali.readStep(game.last.step), game.last.board, options);
  }
  squares.forEach((node, square) => {
    node.classList.toggle("open", square in game.destinations || reach.includes(square));
    node.setAttribute("aria-label", board.tell(square));
    node.setAttribute("aria-pressed", square === held);
    if (square !== held && hinted.includes(board.name(square))) board.mark(square, "hinted", outline());
  });
}

async function choose(square) {
  if (game.status !== "playing") return;
  if (game.destinations[held]?.includes(square)) {
    return act("move", { action: `${board.name(held)}-${board.name(square)}` });
  }
  const isEmpty = game.board.codes[square] === ".";
  const canMove = square in game.destinations;
  if (isEmpty && held !== null) {
    byId("caption").textContent = `No clear path leads from ${board.name(held)} to ${board.name(square)}.`;
    return;
  }
  held = canMove && square !== held ? square : null;
  byId("caption").textContent = isEmpty || canMove ? caption() : `${board.tell(square)}. It cannot move.`;
  draw();
}

function onSquareKey(event, square) {
  if (event.key === "Enter" || event.key === " ") {
    enqueue(() => choose(square));
  } else if (event.key in ARROWS) {
    const [down, across] = ARROWS[event.key];
    const column = (square % board.width) + across;
    const next = column >= 0 && column < board.width && squares[square + down * board.width + across];
    if (next) {
      squares.forEach((node) => (node.tabIndex = node === next ? 0 : -1));
      next.focus();
    }
  } else {
    return;
  }
  event.preventDefault();
}

const BUTTONS = {
  special: () => act("move", { action: "special" }),
  hint: () => {
    const say = (text) => (byId("caption").textContent = text);
    say("Thinking\u2026");
    const slow = setTimeout(say, 2000, "Thinking\u2026 The first hint on a computer takes a while to prepare.");
    return act("hint").finally(() => clearTimeout(slow));
  },
  undo: () => act("undo"),
  restart: () => act("restart"),
  next: () => act("next"),
};
for (const [id, action] of Object.entries(BUTTONS)) {
  byId(id).addEventListener("click", () => enqueue(() => byId(id).disabled || action()));
}
document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") enqueue(() => held === null || choose(held));
  [...document.querySelectorAll("[aria-keyshortcuts]")]
    .find((button) => button.getAttribute("aria-keyshortcuts") === event.key.toLowerCase())
    ?.click();
});
byId("figures").append(figures.node);
enqueue(async () => show(await send("game")));
