// The board as a person handles it, by touch, mouse or keyboard.

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

class Squares {
  constructor(container, data, onChoice) {
    this.board = Kali.drawBoard(container, data);
    this.board.node.setAttribute("role", "group");
    // The buttons are indexed by square, and a gap has none.
    this.buttons = [];
    for (let square = 0; square < data.codes.length; square++) {
      if (!this.board.isGap(square)) this.buttons[square] = this.button(square, onChoice);
    }
    this.putCursor(this.buttons.find(Boolean));
    this.board.node.append(...this.buttons.filter(Boolean));
  }

  button(square, onChoice) {
    const { x, y } = this.board.centre(square);
    const box = (kind) => Kali.svg("rect", { class: kind, x: x - 50, y: y - 50, width: 100, height: 100, rx: 12 });
    const attributes = { class: "square", role: "button", "data-square": this.board.name(square) };
    const node = Kali.svg("g", attributes, box("face"), box("cursor"));
    node.addEventListener("click", () => onChoice(square));
    node.addEventListener("keydown", (event) => {
      // Alt and an arrow is the browser's Back.
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (event.key === "Enter" || event.key === " ") {
        onChoice(square);
      } else if (event.key in ARROWS) {
        this.putCursor(this.neighbour(square, ARROWS[event.key]) ?? node);
        this.focus();
      } else {
        return;
      }
      event.preventDefault();
    });
    return node;
  }

  putCursor(cursor) {
    this.cursor = cursor;
    this.buttons.forEach((node) => node.setAttribute("tabindex", node === cursor ? 0 : -1));
  }

  focus() {
    this.cursor.focus({ preventScroll: true });
  }

  // The next square in that direction, skipping gaps. If the line has none, it is the nearest square on that side,
  // so that the arrows reach every square.
  neighbour(square, [down, across]) {
    const { width } = this.board;
    let best, least = Infinity;
    this.buttons.forEach((node, other) => {
      const rows = Math.floor(other / width) - Math.floor(square / width);
      const columns = (other % width) - (square % width);
      const ahead = rows * down + columns * across;
      const distance = ahead + 100 * Math.abs(rows * across + columns * down);
      if (ahead > 0 && distance < least) [best, least] = [node, distance];
    });
    return best;
  }

  // `held` is the square of the piece in hand, or null.
  draw(game, held, options) {
    const { board } = this;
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
    this.buttons.forEach((node, square) => {
      node.classList.toggle("open", square in game.destinations || reach.includes(square));
      node.setAttribute("aria-label", board.tell(square));
      node.setAttribute("aria-pressed", square === held);
      if (square !== held && hinted.includes(board.name(square))) board.mark(square, "hinted", outline());
    });
  }
}
