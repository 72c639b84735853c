// The page of `kaligen play`. The server holds the game, and says where each piece can go.

const byId = (id) => document.getElementById(id);
const figures = Kali.figures();
const picker = byId("levels");
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

let game, board, squares;
let held = null;
let queue = Promise.resolve();
let waiting = 0;
// Rises when the page finds that it was behind. Input given before that was meant for another game.
let catchUps = 0;

async function send(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(`/api/${path}`, body && { ...post, body: JSON.stringify(body) }).catch(() => {
    throw new Error("kaligen play has stopped. Start it again in the terminal to go on with this game.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Input is taken in order, so that a quick click acts on the board that the one before it left.
function enqueue(task) {
  const given = catchUps;
  document.body.setAttribute("aria-busy", ++waiting > 0);
  queue = queue
    .then(() => given === catchUps && task())
    .catch(async (error) => {
      await catchUp().catch(() => {});
      if (game) picker.value = game.level;
      byId("problem").textContent = error.message;
    })
    .finally(() => document.body.setAttribute("aria-busy", --waiting > 0));
}

// Another tab may have played on.
async function catchUp() {
  const state = await send("game");
  if (state.revision === game?.revision) return;
  show(state);
  catchUps++;
  await listLevels();
}

async function act(path, body = {}) {
  show(await send(path, { ...body, revision: game.revision }), { animate: path === "move" });
  if (path === "level" || game.status === "won") await listLevels();
}

async function openLevel(level) {
  await act("level", { level });
  if (game.last && game.saved) byId("caption").textContent = `You left this game after ${counted(game.moves, "move")}. Play on, or restart.`;
}

async function listLevels() {
  if (game.levels === 1) return;
  const { levels } = await send("levels");
  const options = levels.map(({ name, best, rank, in_hand }, index) => {
    const facts = [
      `${index + 1}. ${name}`,
      best !== null && `won, ${number(best)} ${Kali.stars(rank)}`,
      in_hand !== null && index + 1 !== game.level && `resume at move ${in_hand}`,
    ];
    return new Option(facts.filter(Boolean).join(" \u00b7 "), index + 1);
  });
  const list = document.createDocumentFragment();
  for (const option of options) list.append(option);
  picker.replaceChildren(list);
  picker.value = game.level;
  picker.hidden = false;
}

function newBoard(state) {
  board = Kali.drawBoard(byId("board"), state.board);
  board.node.setAttribute("role", "group");
  // The buttons are indexed by square, and a gap has none.
  squares = [];
  for (let square = 0; square < state.board.codes.length; square++) {
    if (!board.isGap(square)) squares[square] = squareButton(square);
  }
  squares.find(Boolean).tabIndex = 0;
  board.node.append(...squares.filter(Boolean));
  Kali.legend(byId("key"), state.board);
  byId("brief").replaceChildren(...brief(state));
  byId("more").replaceChildren(...moreRules(state));
}

function squareButton(square) {
  const { x, y } = board.centre(square);
  const box = (kind) => Kali.svg("rect", { class: kind, x: x - 50, y: y - 50, width: 100, height: 100, rx: 12 });
  const attributes = { class: "square", role: "button", tabindex: -1, "data-square": board.name(square) };
  const node = Kali.svg("g", attributes, box("face"), box("cursor"));
  node.addEventListener("click", () => enqueue(() => choose(square)));
  node.addEventListener("keydown", (event) => onSquareKey(event, square));
  return node;
}

function show(state, options) {
  if (state.level !== game?.level) newBoard(state);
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
  const rank = game.rank ? ` ${Kali.stars(game.rank)}` : "";
  status.textContent = game.status === "playing" ? "" : Kali.ending(game.status) + rank;
  status.className = `kali-${game.status}`;
  figures.set({ ...game, targets: game.board.targets.length });
  byId("points").replaceChildren(
    Kali.rankLadder(game.ranks, game.rank),
    Kali.ledger(prices(game), game.last?.scored ?? {}, game.scored),
  );
  picker.value = game.level;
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
  ];
  return facts.filter(Boolean).join(" \u00b7 ");
}

function caption() {
  if (game.hint === "special") return "Hint: use the special move.";
  if (game.hint) return `Hint: ${game.hint}.`;
  if (game.last) return Kali.describe(Kali.readStep(game.last.step), game.last.scored, board.width, game.last.specials);
  return game.status === "playing" ? "Click a piece to see where it can go, then click a square." : "";
}

function whereSaved() {
  const marks = game.marks.length ? `, marked: ${game.marks.join(", ")}` : "";
  return game.saved ? `Saved as ${game.saved}${marks}.` : `The game is saved from its first move${marks}.`;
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

// The next square in that direction, skipping gaps. If the line has none, it is the nearest square on that side,
// so that the arrows reach every square.
function neighbour(square, [down, across]) {
  let best, least = Infinity;
  squares.forEach((node, other) => {
    const rows = Math.floor(other / board.width) - Math.floor(square / board.width);
    const columns = (other % board.width) - (square % board.width);
    const ahead = rows * down + columns * across;
    const distance = ahead + 100 * Math.abs(rows * across + columns * down);
    if (ahead > 0 && distance < least) [best, least] = [node, distance];
  });
  return best;
}

function onSquareKey(event, square) {
  // Alt and an arrow is the browser's Back.
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter" || event.key === " ") {
    enqueue(() => choose(square));
  } else if (event.key in ARROWS) {
    const next = neighbour(square, ARROWS[event.key]);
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
  next: () => openLevel(game.level + 1),
};
for (const [id, action] of Object.entries(BUTTONS)) {
  byId(id).addEventListener("click", (event) => {
    // A double click counts as one click, except on Undo.
    if (event.detail <= 1 || id === "undo") enqueue(() => byId(id).disabled || action());
  });
}
picker.addEventListener("change", () => {
  const level = Number(picker.value);
  enqueue(() => openLevel(level));
});
document.addEventListener("keydown", (event) => {
  // In the list of levels, a letter jumps to a level and is no shortcut.
  if (event.altKey || event.ctrlKey || event.metaKey || event.target === picker) return;
  if (event.key === "Escape") enqueue(() => held === null || choose(held));
  [...document.querySelectorAll("[aria-keyshortcuts]")]
    .find((button) => button.getAttribute("aria-keyshortcuts") === event.key.toLowerCase())
    ?.click();
});
document.addEventListener("visibilitychange", () => document.hidden || enqueue(catchUp));
byId("figures").append(figures.node);
enqueue(async () => {
  await catchUp();
  if (game.resume) await openLevel(game.resume);
});
