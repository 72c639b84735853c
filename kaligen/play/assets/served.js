// The back end of `kaligen play`: its server, which may be stopped and started again under an open tab.

const RETRY_MS = 1500;
let retry = null;

async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(`/api/${path}`, body && { ...post, body: JSON.stringify(body) }).catch(() => {
    retry ??= setTimeout(reconnect, RETRY_MS);
    throw new Error("kaligen play has stopped. Start it again in the terminal, and this game will go on.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

async function reconnect() {
  retry = null;
  if (await request("game").catch(() => null)) enqueue(catchUp);
}

const sittingOf = ({ revision }) => revision.split("-")[0];
const positionOf = ({ name, board, moves, score, rules }) => JSON.stringify([name, board, moves, score, rules]);

// The server's game. One that has been started again is first led back to the game on this page.
async function rejoined() {
  const state = await request("game");
  if (!game || sittingOf(state) === sittingOf(game)) return state;
  // If it has been given an order since, someone is playing there already.
  if (!state.revision.endsWith("-0")) return state;
  const names = (await request("levels")).levels.map(({ name }) => name);
  const { name } = levels[game.level - 1];
  const level = names[game.level - 1] === name ? game.level : names.indexOf(name) + 1;
  return level ? request("level", { level, game: game.game }) : state;
}

async function send(path, body) {
  if (path === "game") return rejoined();
  try {
    return await request(path, body);
  } catch (error) {
    const state = body && (await rejoined());
    if (!state || sittingOf(state) === sittingOf(game)) throw error;
    if (positionOf(state) !== positionOf(game)) throw new Error("That was not done, because kaligen play was started again with another game.");
    return request(path, { ...body, revision: state.revision });
  }
}
