// The rules in a player's words, with this level's numbers.

const { counted, element, number } = Kali;

const GROUP = "Four of a kind in a 2\u00d72 block clear as a group.";
const spawnRule = (rules) => (rules["spawn.rate"] ? "Each move that clears nothing brings new pieces." : "No new pieces come.");

function goal({ board, max_moves }) {
  const which = board.targets.length > 1 ? "each" : "the";
  return `Fill ${which} outlined target with the pieces that it shows, within ${counted(max_moves, "move")}.`;
}

const idea = (game) => game.idea ?? `${GROUP} ${spawnRule(game.rules)}`;

function ruleItems({ board: { theme }, rules }) {
  const knot = Kali.knotName(theme);
  const item = (sprite, title, text) => {
    const picture = Kali.svg("svg", { viewBox: "-50 -50 100 100", "aria-hidden": true }, ...Kali.icon(theme, sprite));
    return element("li", {}, picture, element("span", {}, element("b", {}, title), ` ${text}`));
  };
  const special = `is earned by a chain of two or more that scores ${number(rules["special.threshold"])}. It removes up to ${counted(rules["special.clears"], "piece")} at random, but no gold ones.`;
  const spare = rules["score.spare_move"] ? ` Each move left then scores ${number(rules["score.spare_move"])}.` : "";
  return [
    item("ask-C", "Win", `by filling every target.${spare} You lose when nothing can move, or after ${counted(rules.max_moves, "move")}.`),
    item("on-H", "A piece moves", `to any empty square that it can reach up, down, left and right. ${spawnRule(rules)}`),
    item("on-S", "Groups.", `${GROUP} Moves in a row that each clear something are a chain.`),
    item("on-1", "A gold piece", "is locked in its place on a target. It can still move, but is in no group."),
    item("on-c", `A ${knot}`, "never moves. Clear it in a group with pieces that match it."),
    rules["special.clears"] && item("on-P", "The special move", special),
  ].filter(Boolean);
}

function keysText({ help }) {
  return `Keys: arrows and Enter on the board, Esc to put a piece down, S special move, ${help ? "H hint, U undo, " : ""}R restart, N next level.`;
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
