// Where a game's points came from, as the engine told it, and the rank that they earn.

// By the keys of `Step.scored`, in the order shown.
const SOURCES = {
  target: "Targets",
  spawn: "Targets that a spawn finished",
  group: "Groups",
  chain: "Chains",
  move: "Cost of moves",
  win: "The win",
  spare_moves: "Spare moves",
};

const signed = (points) => (points > 0 ? "+" : "") + number(points);

function added(totals, scored) {
  const sums = { ...totals };
  for (const [source, points] of Object.entries(scored)) sums[source] = (sums[source] ?? 0) + points;
  return sums;
}

// `notes` has a remark, which may be empty, for each source that is to be listed even at zero.
function ledger(notes, last, totals) {
  const sum = (points) => Object.values(points).reduce((a, b) => a + b, 0);
  const row = (source, name, note, step, total) =>
    element(
      "tr",
      { "data-points": source },
      element("th", { scope: "row" }, name, " ", element("small", {}, note ?? "")),
      element("td", {}, step ? signed(step) : ""),
      element("td", {}, number(total ?? 0)),
    );
  const rows = Object.entries(SOURCES)
    .filter(([source]) => source in notes || totals[source])
    .map(([source, name]) => row(source, name, notes[source], last[source], totals[source]));
  const headings = ["Points", "Last action", "So far"].map((text) => element("th", { scope: "col" }, text));
  return element(
    "table",
    { class: "kali-ledger" },
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows),
    element("tfoot", {}, row("score", "Score", "", sum(last), sum(totals))),
  );
}

const stars = (count) => (count > 5 ? `${count}\u2605` : "\u2605".repeat(count));

// The score from which a win earns each rank. `earned` is null until the game is won.
function rankLadder(thresholds, earned) {
  if (!thresholds.length) return "";
  const told =
    earned === null ? "A win earns a rank from these scores:"
    : earned ? `Rank ${earned} of ${thresholds.length} earned.`
    : "Too few points for a rank.";
  const steps = thresholds.map((score, index) =>
    element("span", { class: index < earned ? "kali-earned" : "" }, `${stars(index + 1)} ${number(score)}`),
  );
  return element("p", { class: "kali-ranks" }, element("b", { "data-kali": "rank" }, told), ...steps);
}
