// A choice of game, and the viewer. A page may have several.
document.querySelectorAll(".replays").forEach((card, number) => {
  const games = JSON.parse(card.querySelector("script").textContent);
  const choice = card.querySelector("select");
  const kept = Kali.kept(`replay-${number}`);
  let viewer;

  function open(game) {
    const { frames } = games[game];
    choice.selectedIndex = game;
    Kali.legend(card.querySelector(".replay-key"), frames.board);
    kept.set(game);
    viewer = Kali.replayViewer(card.querySelector(".replay-viewer"), frames);
  }

  choice.append(...games.map(({ title, frames }) => new Option(`${title} \u2014 ${Kali.ending(frames.status)}`)));
  choice.addEventListener("change", () => open(choice.selectedIndex));
  // Up and down stay with the list. The other keys of the viewer would change the game too.
  choice.addEventListener("keydown", (event) => event.key === " " || viewer.onKey(event));
  const linked = (hash) => card.querySelector(`[data-game][id="${CSS.escape(hash.slice(1))}"]`)?.dataset.game;
  // A click is heard too, since a link to the present address changes no hash.
  const follow = (hash) => linked(hash) && open(Number(linked(hash)));
  addEventListener("hashchange", () => follow(location.hash));
  document.addEventListener("click", ({ target }) => target.hash === location.hash && follow(target.hash));
  open(kept.get() in games ? kept.get() : Number(linked(location.hash) ?? 0));
  if (document.querySelector("main .card, main .findings") === card) {
    viewer.node.focus({ preventScroll: true, focusVisible: false });
    // Left and right have no other use after a click beside the viewer.
    document.body.addEventListener("keydown", (event) => {
      if (event.target === document.body && /^Arrow(Left|Right)$/.test(event.key)) viewer.onKey(event);
    });
  }
});
