// The page of `kaligen replay --out`: a choice of game, and the viewer.
{
  const games = JSON.parse(document.getElementById("replay-games").textContent);
  const choice = document.getElementById("replay-choice");
  const open = () => {
    const { frames } = games[choice.selectedIndex];
    Kali.legend(document.getElementById("replay-key"), frames.board);
    return Kali.replayViewer(document.getElementById("replay-viewer"), frames);
  };
  choice.append(...games.map(({ title, frames }) => new Option(`${title} \u2014 ${Kali.ending(frames.status)}`)));
  choice.addEventListener("change", open);
  open().node.focus({ preventScroll: true, focusVisible: false });
}
