// The table of levels, and the view of one level. explorer.py gives the data.
(() => {
  "use strict";
  const PAGE_SIZE = 15;
  // Per level and player. `low` and `high` are in ten-thousandths, and `moves` in tenths.
  const FIGURES = ["won", "stuck", "timeout", "low", "high", "score", "moves"];
  const TONES = { solved: "good", impossible: "bad", unknown: "warning" };

  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("level-data").textContent);
  const players = data.players.map(([name, colour]) => ({ name, colour }));
  const levels = data.rows.map(readLevel);

  function readLevel([source, index, name, verdict, reason, numbers]) {
    const figures = players.map((_, player) =>
      Object.fromEntries(FIGURES.map((key, at) => [key, numbers[player * FIGURES.length + at]])),
    );
    const rate = total(figures.map((each) => each.won)) / (data.games * players.length);
    const detail = data.details[`${source}:${index}`];
    return { source, index, name, verdict, reason, figures, rate, detail };
  }

  function total(numbers) {
    return numbers.reduce((sum, number) => sum + number, 0);
  }

  // Strings among the children become text nodes, so a name is never read as markup.
  function make(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  const button = (onclick, ...children) => make("button", { type: "button", onclick }, ...children);
  const dot = (colour) => make("i", { className: "dot", style: `--colour:${colour}` });
  const cell = (className, ...children) => make("td", { className }, ...children);

  // Halves go to the even side, as in the page's other tables: 33 of 40 is 82% in all of them.
  function number(value, digits = 0) {
    const places = { minimumFractionDigits: digits, maximumFractionDigits: digits };
    return value.toLocaleString("en-US", { ...places, roundingMode: "halfEven" });
  }

  function percent(share) {
    if (share > 0 && share < 0.005) return "<1%";
    return share < 1 && share >= 0.995 ? ">99%" : `${number(100 * share)}%`;
  }

  function bar({ won, low, high }, colour) {
    const interval = make("i", { style: `--low:${low / 1e4};--high:${high / 1e4}` });
    const style = `--value:${won / data.games};--colour:${colour}`;
    return make("span", { className: "bar", style }, interval);
  }

  const range = ({ low, high }) => `${number(low / 100)}-${number(high / 100)}%`;

  // ---- The table

  const alphabet = new Intl.Collator("en", { numeric: true });
  const meanScore = (level) => total(level.figures.map((each) => each.score)) / players.length;
  const columns = [
    { title: ["#"], key: (level) => level.index, show: (level) => [number(level.index + 1)] },
    {
      title: ["Level"],
      isText: true,
      key: (level) => level.name,
      show: (level) => [button(null, level.name)],
    },
    data.sources.length > 1 && {
      title: ["Source"],
      isText: true,
      key: (level) => level.source,
      show: (level) => [data.sources[level.source]],
    },
    ...players.map(({ name, colour }, player) => ({
      title: [dot(colour), name],
      key: (level) => level.figures[player].won,
      show: ({ figures }) => [percent(figures[player].won / data.games), bar(figures[player], colour)],
    })),
    players.length > 1 && {
      title: ["All players"],
      key: (level) => level.rate,
      show: (level) => [percent(level.rate)],
    },
    { title: ["Mean score"], key: meanScore, show: (level) => [number(Math.round(meanScore(level)) || 0)] },
    levels.some((level) => level.verdict) && {
      title: ["Verdict"],
      isText: true,
      key: (level) => level.verdict,
      show: (level) => [level.verdict],
      tone: (level) => TONES[level.verdict],
    },
  ].filter(Boolean);

  const KINDS = {
    all: () => true,
    solved: (level) => level.verdict === "solved",
    impossible: (level) => level.verdict === "impossible",
    unknown: (level) => level.verdict === "unknown",
    never: (level) => level.rate === 0,
    hard: (level) => level.rate < 0.25,
    easy: (level) => level.rate > 0.9,
    timeouts: (level) => level.figures.some((each) => each.timeout),
    replays: (level) => level.detail?.replays.length,
  };

  const table = byId("level-table");
  let sorted = levels;
  let first = 0;

  function sortBy(column, heading) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = (a, b) => (typeof a === "string" ? alphabet.compare(a, b) : a - b);
    sorted = [...levels].sort((a, b) => sign * compare(column.key(a), column.key(b)));
    showRows(0);
  }

  function showRows(start) {
    const words = byId("level-search").value.trim().toLowerCase();
    const source = byId("level-source").value;
    const isOfKind = KINDS[byId("level-kind").value];
    const shown = sorted.filter(
      (level) =>
        level.name.toLowerCase().includes(words) &&
        (source === "" || level.source === Number(source)) &&
        isOfKind(level),
    );
    first = start;
    const end = Math.min(first + PAGE_SIZE, shown.length);
    table.tBodies[0].replaceChildren(...shown.slice(first, end).map(levelRow));
    byId("level-count").textContent = shown.length
      ? `${number(first + 1)} to ${number(end)} of ${number(shown.length)}`
      : "No level matches.";
    byId("level-previous").disabled = first === 0;
    byId("level-next").disabled = end === shown.length;
  }

  function levelRow(level) {
    const cells = columns.map(({ isText, tone, show }) =>
      cell(isText ? (tone?.(level) ?? "") : "number", ...show(level)),
    );
    return make("tr", { onclick: () => openLevel(level) }, ...cells);
  }

  function heading(column) {
    const node = make("th", { className: column.isText ? "" : "number", scope: "col" });
    node.append(button(() => sortBy(column, node), ...column.title));
    return node;
  }

  // ---- One level

  const dialog = byId("level");

  function openLevel(level) {
    const verdict = level.verdict && [level.verdict, level.reason].filter(Boolean).join(": ");
    byId("level-name").textContent = level.name;
    byId("level-facts").textContent = [
      `Level ${number(level.index + 1)} of ${data.sources[level.source]}`,
      level.detail && `${level.detail.spawns} spawns`,
      verdict,
    ].filter(Boolean).join(" \u00b7 ");
    showFigures(level);
    byId("level-views").replaceChildren(...(level.detail ? viewGroups(level) : []));
    dialog.showModal();
    dialog.scrollTop = 0;
    if (level.detail) byId("level-views").querySelector("button").click();
    else clearView("This level's board and replays were left out, to keep the page small.");
  }

  function showFigures(level) {
    const titles = ["Win rate", "Attempts per win", "Stuck", "Timeout", "Mean score", "Mean moves"];
    const headings = titles.map((title) => make("th", { className: "number" }, title));
    const rows = level.figures.map((each, player) => {
      const { name, colour } = players[player];
      const texts = [
        each.won ? number(data.games / each.won, 1) : "-",
        percent(each.stuck / data.games),
        percent(each.timeout / data.games),
        number(each.score),
        number(each.moves / 10, 1),
      ];
      const rate = cell("number", `${percent(each.won / data.games)} (${range(each)})`, bar(each, colour));
      return make("tr", {}, cell("", dot(colour), name), rate, ...texts.map((text) => cell("number", text)));
    });
    const figures = byId("level-figures");
    figures.tHead.replaceChildren(make("tr", {}, make("th", {}, "Player"), ...headings));
    figures.tBodies[0].replaceChildren(...rows);
  }

  function viewGroups(level) {
    const { board, unfilled, replays } = level.detail;
    const stills = [choice(() => showBoard(board, "The board as the level starts."), "Start")];
    level.figures.forEach(({ won }, player) => {
      const { name, colour } = players[player];
      if (won === data.games) return;
      const show = () => showLosses(board, unfilled[player], data.games - won, name);
      stills.push(choice(show, dot(colour), `Where ${name} got stuck`));
    });
    const games = replays.map((replay) => {
      const colour = replay.game !== null && players.find(({ name }) => name === replay.player)?.colour;
      const label = colour ? [dot(colour), `${replay.player}: ${replay.why}`] : ["Solution"];
      return choice(() => showReplay(replay), ...label);
    });
    return [
      make("span", {}, make("b", {}, "Board"), ...stills),
      make("span", {}, make("b", {}, "Replays"), ...(games.length ? games : ["None in this page."])),
    ];
  }

  function choice(show, ...label) {
    const node = button(() => {
      for (const each of byId("level-views").querySelectorAll("button")) {
        each.setAttribute("aria-pressed", each === node);
      }
      show();
    }, ...label);
    return node;
  }

  function clearView(caption) {
    byId("level-caption").textContent = caption;
    for (const id of ["level-board", "level-key", "level-replay"]) byId(id).replaceChildren();
  }

  function showBoard(board, caption, heat) {
    clearView(caption);
    Kali.drawBoard(byId("level-board"), board, { heat });
    Kali.legend(byId("level-key"), board);
  }

  function showLosses(board, unfilled, lost, player) {
    const heat = Object.fromEntries(Object.entries(unfilled).map(([square, n]) => [square, n / lost]));
    const games = `${number(lost)} ${lost === 1 ? "game" : "games"}`;
    showBoard(board, `Of the ${games} that ${player} lost, the share that left each target square unfilled.`, heat);
  }

  function showReplay({ player, game, seed, frames }) {
    const who = game === null ? "The solver, which sees the spawns to come" : `Game ${game} of ${player}`;
    clearView(`${who}, on seed ${seed}.`);
    Kali.replayViewer(byId("level-replay"), frames);
    byId("level-replay").querySelector(".kali-viewer").focus();
  }

  table.tHead.append(make("tr", {}, ...columns.map(heading)));
  for (const id of ["level-search", "level-source", "level-kind"]) byId(id).oninput = () => showRows(0);
  byId("level-previous").onclick = () => showRows(first - PAGE_SIZE);
  byId("level-next").onclick = () => showRows(first + PAGE_SIZE);
  dialog.onclose = () => clearView("");
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  showRows(0);
})();
