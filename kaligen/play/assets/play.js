// The game page. It knows no rule: `send`, from served.js or playtest.js, holds the game and says what can be done.

const byId = (id) => document.getElementById(id);
const say = (id, text) => (byId(id).textContent = text);
const figures = Kali.figures({ left: "Moves left", targets: "Targets left", chain: "Chain", score: "Score" });
const picker = byId("levels");
const ratings = [...document.querySelectorAll("[data-rating]")];
const FEW_MOVES = 3;

let game, squares, laidOut;
let levels = [];
let held = null;
let queue = Promise.resolve();
let waiting = 0;
// Rises when the page finds that it was behind. Input given before that was meant for another game.
let catchUps = 0;

const isOver = () => game.status !== "playing";
const isLost = () => game.hopeless || (isOver() && game.status !== "won");
const isPassed = () => game.status === "won" || Number.isFinite(levels[game.level - 1]?.best);

// Input is taken in order, so that a quick click acts on the board that the one before it left.
function enqueue(task) {
  const given = catchUps;
  document.body.setAttribute("aria-busy", ++waiting > 0);
  queue = queue
    .then(() => given === catchUps && task())
    .catch(async (error) => {
      await catchUp().catch(() => {});
      if (!game) return say("failure", error.message);
      picker.value = game.level;
      say("caption", advice() ?? "");
      say("saved", "");
      say("problem", error.message);
    })
    .finally(() => document.body.setAttribute("aria-busy", --waiting > 0));
}

// Another tab may have played on.
async function catchUp() {
  const state = await send("game");
  if (state.revision === game?.revision) return;
  await listLevels();
  show(state);
  catchUps++;
}

async function act(path, body = {}) {
  const state = await send(path, { ...body, revision: game.revision });
  if (path === "level" || path === "tester" || (path === "move" && state.status === "won")) await listLevels();
  show(state, path);
}

const play = (action) => act("move", { action, time: clock.read() });

async function openLevel(level) {
  await act("level", { level });
  scrollTo(0, 0);
  if (game.last && game.begun && !advice()) say("caption", `You left this game after ${counted(game.moves, "move")}. Play on, or restart.`);
}

async function listLevels() {
  ({ levels } = await send("levels"));
  picker.replaceChildren();
  picker.hidden = levels.length === 1;
  levels.forEach(({ locked }, index) => picker.append(Object.assign(new Option("", index + 1), { disabled: locked })));
}

function labelLevels() {
  levels.forEach(({ name, title, best, rank, in_hand }, index) => {
    const isOpen = index + 1 === game.level;
    const facts = [
      isOpen ? `Level ${index + 1} of ${levels.length}` : `${index + 1}. ${title ?? name}`,
      best !== null && (isOpen ? Kali.stars(rank) || "won" : `won, ${number(best)} ${Kali.stars(rank)}`),
      in_hand !== null && !isOpen && `resume at move ${in_hand}`,
    ];
    const [option, text] = [picker.options[index], facts.filter(Boolean).join(" \u00b7 ")];
    if (option.textContent !== text) option.textContent = text;
  });
  picker.value = game.level;
}

// All that stays the same throughout a level. A server that was started again may have other levels.
function layOut() {
  const { name, title, board } = game;
  const level = JSON.stringify([game.level, name, title, game.idea, game.rules, game.help, board.top, board.theme]);
  if (level === laidOut) return;
  laidOut = level;
  squares = new Squares(byId("board"), board, (square) => enqueue(() => choose(square)));
  document.title = `${title ?? name} \u00b7 Kali`;
  say("name", title ?? name);
  byId("name").classList.toggle("long", (title ?? name).length > 16);
  say("idea", idea(game));
  byId("idea").classList.toggle("lesson", Boolean(game.idea));
  byId("sentences").replaceChildren(...ruleItems(game));
  say("keys", keysText(game));
  Kali.legend(byId("key"), board);
}

// `order` is the call that led to this state, if any.
function show(state, order) {
  const isSameGame = state.id === game?.id;
  game = state;
  clock.follow(game);
  document.querySelector("main").hidden = false;
  byId("waiting").hidden = byId("failure").hidden = true;
  layOut();
  if (order !== "rate") {
    held = null;
    squares.draw(game, held, { animate: order === "move" });
  }
  // What is being typed is newer than what has been saved.
  if (!isSameGame || !order) byId("note").value = game.note ?? "";
  labelLevels();
  showFigures();
  showButtons();
  say("goal", goal(game));
  say("caption", caption());
  byId("caption").classList.toggle("urgent", game.hopeless);
  byId("card").classList.toggle("over", isOver());
  say("problem", game.problem ?? "");
  say("about", about());
  say("saved", whereSaved());
  document.dispatchEvent(new Event("shown"));
}

function showFigures() {
  const left = game.max_moves - game.moves;
  figures.set({ ...game, left, targets: game.board.targets.length });
  byId("figures").classList.toggle("short", left <= FEW_MOVES && game.status !== "won");
  const status = document.querySelector("[data-kali=status]");
  const rank = game.rank ? ` ${Kali.stars(game.rank)}` : "";
  status.textContent = isOver() ? Kali.ending(game.status) + rank : game.hopeless ? "Cannot be won" : "";
  status.className = `kali-${game.status}`;
  byId("points").replaceChildren(
    Kali.rankLadder(game.ranks, game.rank),
    Kali.ledger(prices(game), game.last?.scored ?? {}, game.scored),
  );
}

function showButtons() {
  const set = (id, { offered = true, enabled = true, suggested = false }) => {
    Object.assign(byId(id), { hidden: !offered, disabled: !offered || !enabled }).classList.toggle("suggested", suggested);
  };
  set("special", { offered: game.rules["special.clears"] > 0, enabled: game.can_special, suggested: !game.hopeless });
  set("hint", { offered: game.help, enabled: !isOver() && !game.hopeless });
  set("undo", { offered: game.help, enabled: Boolean(game.last), suggested: game.hopeless });
  set("restart", { suggested: isLost() });
  set("next", { offered: game.levels > 1, enabled: game.level < game.levels, suggested: game.status === "won" });
  say("special", game.specials > 1 ? `Special \u00d7${game.specials}` : "Special");
  say("next", isPassed() ? "Next level" : "Skip");
  for (const button of ratings) button.setAttribute("aria-pressed", button.dataset.rating === game.rating);
}

function about() {
  const facts = [game.name, `Played by ${game.player}`, `${game.fresh ? "Fresh" : "Fixed"} spawns, game seed ${game.seed}`];
  return facts.join(" \u00b7 ");
}

function advice() {
  if (!game.hopeless) return null;
  if (!game.last) return "This game cannot be won, whatever you play.";
  return `This game can no longer be won. ${game.help ? "Undo, or restart." : "Restart to try again."}`;
}

function caption() {
  if (game.hopeless) return advice();
  if (game.hint === "special") return "Hint: use the special move.";
  if (game.hint) return `Hint: ${game.hint}.`;
  if (game.last) return Kali.describe(Kali.readStep(game.last.step), game.last.scored, game.board.width, game.last.specials);
  return isOver() ? "" : "Choose a piece to see where it can go, then choose a square.";
}

function whereSaved() {
  if (game.problem) return "";
  const marks = game.marks.length ? `, marked: ${game.marks.join(", ")}` : "";
  if (!game.begun) return `The game is saved from its first move${marks}.`;
  return `Saved ${game.saved ? `as ${game.saved}` : "in this browser"}${marks}.`;
}

async function choose(square) {
  if (isOver()) return;
  const { board } = squares;
  if (game.destinations[held]?.includes(square)) return play(`${board.name(held)}-${board.name(square)}`);
  const isEmpty = game.board.codes[square] === ".";
  const canMove = square in game.destinations;
  if (isEmpty && held !== null) return say("caption", `No clear path leads from ${board.name(held)} to ${board.name(square)}.`);
  held = canMove && square !== held ? square : null;
  say("caption", isEmpty || canMove ? caption() : `${board.tell(square)}. It cannot move.`);
  squares.draw(game, held);
}

// Someone who leaves a game unfinished can say here how it felt.
function confirmFirst(title, text, yes, action) {
  say("confirm-title", title);
  say("confirm-text", text);
  say("confirm-yes", yes);
  if (game.begun && !isOver()) byId("confirm-feel").append(byId("feel"));
  const { id } = game;
  byId("confirm-yes").onclick = () => {
    byId("confirm").close();
    enqueue(() => id === game.id && action());
  };
  byId("confirm").showModal();
}

async function restart() {
  await act("restart");
  squares.focus();
}

async function nextLevel() {
  await openLevel(game.level + 1);
  squares.focus();
}

function rate(rating) {
  const note = cleanText(byId("note").value) || null;
  return (rating !== game.rating || note !== game.note) && act("rate", { rating, note });
}

// Without control characters and halves of characters, which a file of results may not hold.
const cleanText = (text) => text.replace(/[\p{Cc}\p{Cs}]/gu, " ").trim();

const BUTTONS = {
  special: () => play("special"),
  hint: () => {
    say("caption", "Thinking\u2026");
    const slow = setTimeout(say, 2000, "caption", "Thinking\u2026 The first hint on a computer takes a while to prepare.");
    return act("hint").finally(() => clearTimeout(slow));
  },
  undo: () => act("undo"),
  restart: () =>
    game.begun && !isOver() && !game.hopeless
      ? confirmFirst("Give up this game?", "It will count as lost, and you cannot come back to it.", "Give up and restart", restart)
      : restart(),
  next: () =>
    isPassed() ? nextLevel() : confirmFirst("Skip this level?", "You can come back to it from the list of levels.", "Skip it", nextLevel),
};
for (const [id, action] of Object.entries(BUTTONS)) {
  byId(id).addEventListener("click", (event) => {
    // A double click counts as one click, except on Undo.
    if (event.detail <= 1 || id === "undo") enqueue(() => byId(id).disabled || action());
  });
}
for (const button of ratings) {
  const { rating } = button.dataset;
  button.addEventListener("click", (event) => event.detail <= 1 && enqueue(() => rate(rating === game.rating ? null : rating)));
}
byId("note").addEventListener("input", () => enqueue(() => rate(game.rating)));
byId("note").addEventListener("keydown", (event) => event.key === "Enter" && event.target.blur());
byId("confirm-no").addEventListener("click", () => byId("confirm").close());
byId("confirm").addEventListener("close", () => byId("card").append(byId("feel")));
byId("to-rules").addEventListener("click", () => byId("rules").scrollIntoView());
byId("to-board").addEventListener("click", () => scrollTo(0, 0));
picker.addEventListener("change", () => {
  const level = Number(picker.value);
  enqueue(() => openLevel(level));
});
document.addEventListener("keydown", (event) => {
  // In a list, a field or a dialog, a letter is no shortcut.
  const isTyped = event.target.matches("select, input") || document.querySelector("dialog[open]");
  if (event.altKey || event.ctrlKey || event.metaKey || isTyped || !game) return;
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
