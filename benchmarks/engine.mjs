// The part of engine.py that runs in Node: MODULE hints PACK, or MODULE leak PACK GAMES.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [module, part, pack, games] = process.argv.slice(2);
const { Game } = await import(pathToFileURL(module));
const levels = readFileSync(pack, "utf8").trim().split("\n").map((line) => JSON.parse(line));

// The time of every hint, the very first included, and the share of games that hints win.
function hints() {
  const times = [];
  const wins = levels.filter((level) => {
    const game = new Game(level);
    while (game.status === "playing") {
      const start = performance.now();
      const action = game.hint();
      times.push(performance.now() - start);
      game.play(action);
    }
    return game.status === "won";
  });
  return [times.sort((a, b) => a - b), wins.length / levels.length];
}

// Each game is started, copied and played. One in a thousand goes on by hints to its end.
function leak() {
  const firsts = levels.map((level) => new Game(level).legalActions()[0]);
  function usedAfter(count) {
    for (let seed = 0; seed < count; seed++) {
      const game = new Game(levels[seed % levels.length], seed).copy(seed);
      game.play(firsts[seed % levels.length]);
      while (seed % 1009 === 0 && game.status === "playing") game.play(game.hint());
    }
    // A buffer's memory is counted as free only after the next collection.
    for (let round = 0; round < 3; round++) gc();
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external;
  }
  const before = usedAfter(1000);
  return usedAfter(+games) - before;
}

console.log(JSON.stringify({ hints, leak }[part]()));
