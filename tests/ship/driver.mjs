// Answers each line of standard input with a line of JSON. `drivers.py` lists the commands.
import { readFileSync } from "node:fs";
import { Game, KaliError } from "./kali.mjs";

let game;

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const asked = ({ at, pattern }) =>
  pattern.flatMap((row, down) =>
    [...row].flatMap((kind, across) =>
      kind === "." ? [] : [[String.fromCharCode(at.charCodeAt(0) + across) + (+at.slice(1) + down), kind]],
    ),
  );

const COMMANDS = {
  start: (text, seed) => ((game = new Game(parsed(text), seed)), "ok"),
  copy: (_, seed) => ((game = game.copy(seed)), "ok"),
  play(text) {
    const { action, ...step } = game.play(text);
    if (action !== game.history.at(-1)) throw new Error(`${action} is not the history's last`);
    return step;
  },
  result: () => game.result(),
  look: () => ({ chain: game.chain, locked: game.locked(), asks: Object.fromEntries(game.targets.flatMap(asked)) }),
  actions: () => game.legalActions(),
  destinations: (text) => game.destinations(text),
  hint: () => game.hint(),
};

const answers = readFileSync(0, "ascii").trimEnd().split("\n").map((line) => {
  const [command, seed, hex = ""] = line.split(" ");
  try {
    return COMMANDS[command](Buffer.from(hex, "hex").toString(), seed === "-1" ? undefined : +seed);
  } catch (error) {
    if (!(error instanceof KaliError)) throw error;
    return { error: error.code, message: error.message };
  }
});
console.log(answers.map((answer) => JSON.stringify(answer)).join("\n"));
