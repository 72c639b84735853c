// The back end of an exported file. It answers the page's calls as server.py does, and asks the engine for every rule.
// A game is stored as the keys of its replay, with the level's number in place of the level.

const playtest = JSON.parse(byId("playtest").textContent);
const shelf = new Shelf(`kali-playtest/${playtest.id}/`);
const NOT_STORED = "This browser will not store your games. Play on, but choose Save results before you close or reload the page.";

const randomWords = (count) => [...crypto.getRandomValues(new Uint32Array(count))];
const newId = () => randomWords(2).map((word) => word.toString(16).padStart(8, "0")).join("");
const entryOf = ({ level }) => playtest.levels[level - 1];
const hasEnded = (record) => record.result.status !== "playing";
// A game's revision rises from 0 with each action, hint and rating.
const isBegun = (record) => record.revision > 0;
const rankOf = ({ ranks }, score) => ranks.filter((least) => score >= least).length;

// Who is playing, on which level, and the hint on show.
const currentPlace = () => shelf.values("place")[0] ?? { player: "", level: 1, hint: null };
const allRecords = () => shelf.values("game/").sort((a, b) => a.level - b.level || a.game - b.game);
const recordsAt = ({ player, level }, records = allRecords()) => records.filter((it) => it.player === player && it.level === level);

function replayed(record) {
  const now = new Game(entryOf(record).data, record.seed);
  let before;
  const steps = record.moves.map((action) => {
    before = now.copy();
    return now.play(action);
  });
  return { now, before, steps };
}

function store(record) {
  shelf.put(`game/${record.id}`, { ...record, result: replayed(record).now.result() });
}

const change = (record, changes) => store({ ...record, ...changes, revision: record.revision + 1 });

function begin(place) {
  const { player, level } = place;
  const earlier = recordsAt(place);
  const seed = entryOf(place).seed ?? randomWords(1)[0];
  // A hint also helps in later games on the same spawns.
  const used_hint = earlier.some((it) => it.used_hint && it.seed === seed);
  store({ id: newId(), revision: 0, player, level, game: (earlier.at(-1)?.game ?? 0) + 1, seed, moves: [], times: [], used_hint });
}

function enter(place) {
  const last = recordsAt(place).at(-1);
  if (!last || hasEnded(last)) begin(place);
  return place;
}

// Each takes the call's body, the game in hand and the place, and may give changes to the place.
const ORDERS = {
  move({ action, time }, record) {
    change(record, { moves: [...record.moves, action], times: [...record.times, Math.max(time, record.times.at(-1) ?? 0)] });
  },
  rate({ rating, note }, record, place) {
    change(record, { rating, note });
    return place;
  },
  undo(_, record) {
    // A finished game counts, so it is kept and a copy plays on.
    const copy = hasEnded(record) && { id: newId(), game: record.game + 1, rating: null, note: null };
    change(record, { ...copy, moves: record.moves.slice(0, -1), times: record.times.slice(0, -1), used_undo: true });
  },
  hint(_, record) {
    const hint = replayed(record).now.hint();
    change(record, { used_hint: true });
    return { hint };
  },
  restart: (_, record) => begin(record),
  level: ({ level }, { player }) => enter({ player, level }),
  tester: ({ player }) => enter({ player, level: allRecords().findLast((it) => it.player === player)?.level ?? 1 }),
};

async function send(path, body) {
  if (path === "levels") return { levels: levelStates() };
  const place = currentPlace();
  const inHand = recordsAt(place).at(-1);
  if (!inHand) begin(place);
  if (body) {
    if (!inHand || body.revision !== revisionOf(inHand)) throw new Error("That was not done, because the game had gone on in another tab.");
    shelf.put("place", { ...place, hint: null, ...ORDERS[path](body, inHand, place) });
  }
  return stateOf(currentPlace());
}

const revisionOf = ({ id, revision }) => `${id}-${revision}`;

// As `level_states` in page_state.py. A level opens once it is reached, by a win or by skipping.
function levelStates() {
  const [{ player }, records] = [currentPlace(), allRecords()];
  let isReached = true;
  return playtest.levels.map(({ label, facts }, index) => {
    const own = recordsAt({ player, level: index + 1 }, records);
    const scores = own.filter(({ result }) => result.status === "won").map(({ result }) => result.score);
    const [last, best] = [own.at(-1), scores.length ? Math.max(...scores) : null];
    const locked = !isReached && !last;
    isReached = best !== null;
    const in_hand = last && isBegun(last) && !hasEnded(last) ? last.result.moves : null;
    return { name: label, title: facts.title, best, rank: best === null ? null : rankOf(facts, best), in_hand, locked };
  });
}

// As `page_state` in page_state.py.
function stateOf(place) {
  const record = recordsAt(place).at(-1);
  const { facts, board, seed } = entryOf(place);
  const { now, before, steps } = replayed(record);
  const at = (square) => (square.slice(1) - 1) * board.width + square.charCodeAt(0) - 97;
  const actions = now.legalActions();
  const destinations = {};
  for (const [source, destination] of actions.filter((it) => it !== "special").map((it) => it.split("-").map(at))) {
    (destinations[source] ??= []).push(destination);
  }
  const boardOf = (position, played) => {
    const codes = [...position.board.join("")];
    for (const square of position.locked().map(at)) codes[square] = playtest.locks[codes[square]];
    const finished = played.flatMap((step) => step.finished.map(at));
    return { ...board, codes: codes.join(""), targets: board.targets.filter(([, first]) => !finished.includes(first)) };
  };
  const last = before && { board: boardOf(before, steps.slice(0, -1)), specials: before.specials, scored: pointsOf(steps.slice(-1)) };
  return {
    ...facts,
    revision: revisionOf(record),
    level: place.level,
    levels: playtest.levels.length,
    player: place.player,
    seed: record.seed,
    fresh: seed === null,
    help: playtest.help,
    id: record.id,
    game: record.game,
    begun: isBegun(record),
    time: record.times.at(-1) ?? 0,
    rating: record.rating ?? null,
    note: record.note ?? null,
    board: boardOf(now, steps),
    status: now.status,
    hopeless: now.isHopeless(),
    score: now.score,
    moves: now.moves,
    chain: now.chain,
    specials: now.specials,
    destinations,
    can_special: actions.includes("special"),
    last: last ? { ...last, step: frameOf(steps.at(-1), now, last.board, at) } : null,
    hint: place.hint,
    marks: [record.used_undo && "undo used", record.used_hint && "hint used"].filter(Boolean),
    saved: null,
    problem: shelf.isFailing ? NOT_STORED : null,
    scored: pointsOf(steps),
    rank: facts.ranks.length && now.status === "won" ? rankOf(facts, now.score) : null,
    resume: null,
  };
}

// The steps' points by their causes, in Python's spelling.
function pointsOf(steps) {
  const totals = {};
  for (const [name, points] of steps.flatMap((step) => Object.entries(step.scored))) {
    const cause = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    totals[cause] = (totals[cause] ?? 0) + points;
  }
  return totals;
}

// What `readStep` takes. The page has both boards, so it needs no list of changes.
function frameOf(step, now, { targets }, at) {
  const finished = step.finished.map(at);
  const completed = targets.map(([, first]) => first).filter((first) => finished.includes(first));
  return [
    now.score, step.path.map(at), [], "", Object.keys(step.spawned).map(at), now.specials,
    step.cleared.map(at), step.link, step.points, completed, step.spawnCleared.map(at), step.removed.map(at),
  ];
}

// Every begun game of this playtest, whoever played it in this browser.
function playedReplays() {
  return allRecords()
    .filter(isBegun)
    .map(({ level, ...record }) => {
      const given = Object.entries(record).filter(([, value]) => value !== null && value !== false);
      return { format: playtest.format, level: entryOf({ level }).data, ...Object.fromEntries(given) };
    });
}
