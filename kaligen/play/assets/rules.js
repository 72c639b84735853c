// The rules in a player's words, with this level's numbers.

const { counted, element, number } = Kali;

const NEEDS = {
  group: "clear a group",
  knot: "clear a {knot}",
  embellishment: "clear a piece that fits any kind",
  unlock: "move a gold piece",
  chain: "make a chain of two clearing moves",
  special: "earn and use the special move",
};

// What a first game needs: the goal, how it is lost, and what is in the way.
function brief({ board: { theme }, rules, needs }) {
  const knot = Kali.knotName(theme);
  const item = (sprites, title, text) => {
    const picture = Kali.svg("svg", { viewBox: "-50 -50 100 100", "aria-hidden": true }, ...Kali.icon(theme, ...sprites));
    return element("li", {}, picture, element("span", {}, element("b", {}, title), ` ${text}`));
  };
  const deeds = needs.map((mechanic) => NEEDS[mechanic].replace("{knot}", knot));
  const lesson = deeds.length ? ` Here you must ${deeds.join(", and ")}.` : "";
  const spawns = rules["spawn.rate"] ? " Each move that clears nothing brings new pieces." : "";
  return [
    item(["ask-C"], "Win", `by filling each outlined target with the pieces that it shows.${lesson}`),
    item(["on-H"], "You lose", `when the board is too full to move, or after ${counted(rules.max_moves, "move")}.${spawns}`),
    item(
      ["on-c"],
      `${knot[0].toUpperCase()}${knot.slice(1)}s`,
      `never move. Four of a kind in a 2\u00d72 block clear as a group, so clear a ${knot} with pieces that match it.`,
    ),
  ];
}

function moreRules({ rules }) {
  const special = `A chain of two or more that scores ${number(rules["special.threshold"])} earns a special move, which removes up to ${counted(rules["special.clears"], "loose piece")} at random.`;
  const sentences = [
    "A piece moves to any empty square that it can reach up, down, left and right.",
    "A piece in the right place on a target turns gold. It can still move, but is in no group.",
    "Moves in a row that each clear something are the links of a chain.",
    rules["special.clears"] && special,
    "Keys: arrows and Enter on the board, Esc to put a piece down, S special move, H hint, U undo.",
  ];
  return sentences.filter(Boolean).map((text) => element("li", {}, text));
}

// The price of each source of points that the level pays or charges for.
function prices({ rules }) {
  const price = (key, words = "") => rules[`score.${key}`] && `${number(rules[`score.${key}`])}${words}`;
  const joined = (...parts) => parts.filter(Boolean).join(", ");
  const multiplied = rules["score.chain"] === "multiply" && "\u00d72, \u00d73\u2026";
  const notes = {
    target: joined(price("target4", " for four"), price("target6", " for six")),
    group: joined(price("group4", " for four"), price("group6", " for six")),
    chain: joined(multiplied, price("link", " a link after the first")),
    move: price("move", " each"),
    win: price("win"),
    spare_moves: price("spare_move", " each, at a win"),
  };
  return Object.fromEntries(Object.entries(notes).filter(([, note]) => note));
}
