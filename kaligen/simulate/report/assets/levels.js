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
  const byPlace = new Map(levels.map((level) => [level.place, level]));
  const kept = Kali.kept("levels");
  // What the reader has chosen: the filters by their ids, `sort`, `first`, `level` and `view`.
  const chosen = { ...kept.get() };
  const choose = (changes) => kept.set(Object.assign(chosen, changes));

  function readLevel([source, index, name, verdict, reason, numbers, left]) {
    const figures = players.map((_, player) =>
      Object.fromEntries(FIGURES.map((key, at) => [key, numbers[player * FIGURES.length + at]])),
    );
    const rate = total(figures.map((each) => each.won)) / (data.games * players.length);
    const place = `${source}:${index}`;
    return { place, source, index, name, verdict, reason, figures, rate, left, detail: data.details[place] };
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
      tone: () => "level-name",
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
      isPooled: players.length === 1,
      show: ({ figures }) => [percent(figures[player].won / data.games), bar(figures[player], colour)],
    })),
    players.length > 1 && {
      title: ["All players"],
      key: (level) => level.rate,
      isPooled: true,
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

  const rateOf = (level, player) => (player === undefined ? level.rate : level.figures[player].won / data.games);
  const KINDS = {
    all: () => true,
    solved: (level) => level.verdict === "solved",
    impossible: (level) => level.verdict === "impossible",
    unknown: (level) => level.verdict === "unknown",
    never: (level) => level.rate === 0,
    hard: (level, player) => rateOf(level, player) < 0.25,
    easy: (level, player) => rateOf(level, player) > 0.9,
    timeouts: (level) => level.figures.some((each) => each.timeout),
    replays: (level) => level.detail?.replays.length,
  };

  const table = byId("level-table");
  const FILTERS = ["level-search", "level-source", "level-kind"];
  let sorted = levels;

  function sortBy(at, sign) {
    const column = columns[at];
    [...table.tHead.rows[0].cells].forEach((cell, index) => {
      if (index === at) cell.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      else cell.removeAttribute("aria-sort");
    });
    const compare = (a, b) => (typeof a === "string" ? alphabet.compare(a, b) : a - b);
    // Equal win rates fall as they do in the findings and in the table of the hardest levels.
    const tie = (a, b) => (column.isPooled ? b.left - a.left || a.source - b.source || a.index - b.index : 0);
    sorted = [...levels].sort((a, b) => sign * (compare(column.key(a), column.key(b)) || tie(a, b)));
    choose({ sort: [at, sign] });
  }

  function showRows(start) {
    const words = byId("level-search").value.trim().toLowerCase();
    const source = byId("level-source").value;
    const [kind, player] = byId("level-kind").value.split(" ");
    const shown = sorted.filter(
      (level) =>
        level.name.toLowerCase().includes(words) &&
        (source === "" || level.source === Number(source)) &&
        KINDS[kind](level, player),
    );
    const first = start < shown.length ? start : 0;
    choose({ first, ...Object.fromEntries(FILTERS.map((id) => [id, byId(id).value])) });
    const end = Math.min(first + PAGE_SIZE, shown.length);
    table.tBodies[0].replaceChildren(...shown.slice(first, end).map(levelRow));
    byId("level-count").textContent = shown.length
      ? `${number(first + 1)} to ${number(end)} of ${number(shown.length)}`
      : "No level matches.";
    // Not `disabled`, which would take the keyboard's focus from the button just pressed.
    byId("level-previous").setAttribute("aria-disabled", first === 0);
    byId("level-next").setAttribute("aria-disabled", end === shown.length);
  }

  function levelRow(level) {
    const cells = columns.map(({ isText, tone, show }) =>
      cell(isText ? (tone?.(level) ?? "") : "number", ...show(level)),
    );
    return make("tr", { onclick: () => openLevel(level) }, ...cells);
  }

  function heading(column, at) {
    const node = make("th", { className: column.isText ? "" : "number", scope: "col" });
    const sort = () => {
      sortBy(at, node.getAttribute("aria-sort") === "ascending" ? -1 : 1);
      showRows(0);
    };
    node.append(button(sort, ...column.title));
    return node;
  }

  // ---- One level

  const dialog = byId("level");

  let viewer = null;
  // An open level has an entry of its own in the browser's history, so that Back closes it.
  let hasEntry = false;
  let isLeavingEntry = false;

  function addEntry() {
    try {
      history.pushState(history.state, "");
      hasEntry = true;
    } catch {
      // A sandboxed frame has no history.
    }
  }

  function onClose() {
    if (dialog.open) return;
    clearView("");
    if (!hasEntry) return choose({ level: null });
    if (!isLeavingEntry) history.back();
    isLeavingEntry = true;
  }

  function followHistory() {
    const { level, view } = history.state?.levels ?? {};
    hasEntry = byPlace.has(level);
    // The reader may open the next level before the browser has left the last one's entry.
    if (isLeavingEntry && dialog.open) {
      addEntry();
      choose({});
    } else if (hasEntry) {
      openLevel(byPlace.get(level), view);
    } else {
      dialog.close();
      choose({ level: null });
    }
    isLeavingEntry = false;
  }

  function openLevel(level, view = 0) {
    if (!hasEntry) addEntry();
    choose({ level: level.place });
    const verdict = level.verdict && [level.verdict, level.reason.replaceAll("`", '"')].filter(Boolean).join(": ");
    byId("level-name").textContent = level.name;
    byId("level-facts").textContent = [
      `Level ${number(level.index + 1)} of ${data.sources[level.source]}`,
      level.detail && `${level.detail.spawns} spawns`,
      verdict,
    ].filter(Boolean).join(" \u00b7 ");
    showFigures(level);
    showFeel(level);
    showCauses(level);
    byId("level-views").replaceChildren(...(level.detail ? viewGroups(level) : []));
    dialog.showModal();
    dialog.scrollTop = 0;
    dialog.style.setProperty("--bar", `${headingHeight()}px`);
    if (level.detail) (viewButtons()[view] ?? viewButtons()[0]).click();
    else clearView("This level's board and replays were left out, to keep the page small.");
  }

  // The heading stays put, and its height depends on the name.
  const headingHeight = () => dialog.querySelector(".level-head").offsetHeight + 8;

  function showFigures(level) {
    const titles = ["Win rate", "Attempts per win", "Stuck", "Timeout", "Mean score", "Mean moves"];
    const ranks = level.detail?.ranks ?? [];
    titles.push(...ranks.map((score, rank) => `${Kali.stars(rank + 1)} from ${number(score)}`));
    byId("level-ranks").hidden = !ranks.length;
    const headings = titles.map((title) => make("th", { className: "number" }, title));
    const rows = level.figures.map((each, player) => {
      const { name, colour } = players[player];
      const texts = [
        each.won ? number(data.games / each.won, 1) : "-",
        percent(each.stuck / data.games),
        percent(each.timeout / data.games),
        number(each.score),
        number(each.moves / 10, 1),
        ...ranks.map((_, rank) => percent(level.detail.earned[player][rank] / data.games)),
      ];
      const rate = cell("number", `${percent(each.won / data.games)} (${range(each)})`, bar(each, colour));
      return make("tr", {}, cell(name.length > 24 ? "row-name long" : "row-name", dot(colour), name), rate, ...texts.map((text) => cell("number", text)));
    });
    const figures = byId("level-figures");
    figures.tHead.replaceChildren(make("tr", {}, make("th", { className: "row-name" }, "Player"), ...headings));
    figures.tBodies[0].replaceChildren(...rows);
  }

  function showFeel({ detail }) {
    const feel = byId("level-feel");
    feel.parentNode.hidden = !(detail && data.feel.length);
    const headings = players.map(({ name, colour }) => make("th", { className: "number" }, dot(colour), name));
    const row = (title, at) => make("tr", {}, cell("", title), ...detail.feel.map((own) => cell("number", own[at])));
    feel.tHead.replaceChildren(make("tr", {}, make("th", {}, "How it feels"), ...headings));
    feel.tBodies[0].replaceChildren(...(detail ? data.feel.map(row) : []));
  }

  // Only the causes that some game of this level had.
  function showCauses(level) {
    const counts = level.detail?.causes ?? [];
    const shown = data.causes.map((_, cause) => cause).filter((cause) => counts.some((own) => own[cause]));
    const losers = players.map((player, at) => [player, counts[at] ?? []]).filter(([, own]) => total(own));
    const headings = losers.map(([{ name, colour }]) => make("th", { className: "number" }, dot(colour), name));
    const row = (title, text) => make("tr", {}, cell("long", title), ...losers.map(([, own]) => cell("number", text(own))));
    const causes = byId("level-causes");
    causes.parentNode.hidden = !shown.length;
    causes.tHead.replaceChildren(make("tr", {}, make("th", {}, "Why games were lost"), ...headings));
    causes.tBodies[0].replaceChildren(
      ...shown.map((cause) => row(data.causes[cause], (own) => percent(own[cause] / total(own)))),
      row("Lost games", (own) => number(total(own))),
    );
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
      return choice(() => showReplay(replay, board), ...label);
    });
    return [
      make("span", {}, make("b", {}, "Board"), ...stills),
      make("span", {}, make("b", {}, "Replays"), ...(games.length ? games : ["None in this page."])),
    ];
  }

  const viewButtons = () => [...byId("level-views").querySelectorAll("button")];

  function choice(show, ...label) {
    const node = button(() => {
      for (const each of viewButtons()) each.setAttribute("aria-pressed", each === node);
      choose({ view: viewButtons().indexOf(node) });
      show();
    }, ...label);
    return node;
  }

  function clearView(caption) {
    viewer = null;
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

  function showReplay({ player, game, seed, frames }, board) {
    const who = game === null ? "The solver, which sees the spawns to come" : `Game ${game} of ${player}`;
    clearView(`${who}, on seed ${seed}.`);
    viewer = Kali.replayViewer(byId("level-replay"), { ...frames, board });
    viewer.node.focus({ preventScroll: true });
    const fits = viewer.node.offsetHeight < dialog.clientHeight - headingHeight();
    viewer.node.scrollIntoView({ block: fits ? "nearest" : "start" });
  }

  // A level that the table left out stays plain text.
  for (const link of document.querySelectorAll("a[data-level]")) {
    const level = byPlace.get(link.dataset.level);
    if (!level) continue;
    link.href = "#levels";
    link.onclick = (event) => {
      event.preventDefault();
      openLevel(level);
    };
  }

  table.tHead.append(make("tr", {}, ...columns.map(heading)));
  for (const id of FILTERS) {
    const control = byId(id);
    control.value = chosen[id] ?? control.value;
    // The page may have been written anew since the choice was made.
    if (control.selectedIndex === -1) control.selectedIndex = 0;
    control.oninput = () => showRows(0);
  }
  for (const [id, step] of [["level-previous", -PAGE_SIZE], ["level-next", PAGE_SIZE]]) {
    byId(id).onclick = () => byId(id).getAttribute("aria-disabled") === "true" || showRows(chosen.first + step);
  }
  // The names stay put while the figures scroll, and must not cover the heading that has the focus.
  table.tHead.addEventListener("focusin", ({ target }) => {
    const covered = table.rows[0].cells[1].getBoundingClientRect().right - target.getBoundingClientRect().left;
    if (target.parentNode.cellIndex > 1 && covered > 0) table.parentNode.scrollLeft -= covered + 4;
  });
  dialog.onclose = onClose;
  addEventListener("popstate", followHistory);
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  // Wherever the focus is in the dialog, the viewer's keys work the replay.
  dialog.onkeydown = (event) => event.defaultPrevented || viewer?.onKey(event);
  if (columns[chosen.sort?.[0]]) sortBy(...chosen.sort);
  showRows(chosen.first ?? 0);
  followHistory();
})();
