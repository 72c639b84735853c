// What only an exported file has: the tester's name, and the file of results.

const typedName = () => cleanText(byId("tester").value);
const listed = (names) => new Intl.ListFormat("en").format(new Set([...names].sort()));

function askName() {
  byId("tester").value = "";
  byId("start").disabled = true;
  if (!byId("welcome").open) byId("welcome").showModal();
}

function giveName() {
  const player = typedName();
  if (!player) return;
  enqueue(async () => {
    await act("tester", { player });
    byId("welcome").close();
    squares.focus();
  });
}

function resultsFile() {
  const name = game.player.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
  // Files from many testers end up in one folder, so each has a name of its own.
  const stem = ["kali", [...name].slice(0, 30).join(""), newId().slice(0, 6)].filter(Boolean).join("-");
  const lines = playedReplays().map((replay) => `${JSON.stringify(replay)}\n`);
  // With a type for text, some phones would add .txt to the name.
  return new File(lines, `${stem}.jsonl`, { type: "application/octet-stream" });
}

function openResults() {
  const players = playedReplays().map(({ player }) => player);
  say("results-count", players.length ? `${counted(players.length, "game")}, played by ${listed(players)}.` : "No game has been played yet.");
  say("results-news", "");
  byId("download").disabled = byId("share").disabled = !players.length;
  byId("share").hidden = !navigator.canShare?.({ files: [resultsFile()] });
  byId("results").showModal();
}

function download() {
  const file = resultsFile();
  element("a", { href: URL.createObjectURL(file), download: file.name }).click();
  say("results-news", `Look for ${file.name} in your downloads.`);
}

async function share() {
  try {
    await navigator.share({ files: [resultsFile()] });
  } catch (error) {
    // Some browsers offer to share, and then refuse this type of file.
    if (error.name !== "AbortError") download();
  }
}

document.addEventListener("shown", () => {
  if (!game.player) askName();
  const isDone = game.status === "won" && game.level === game.levels;
  byId("save").classList.toggle("suggested", isDone);
  if (isDone) say("caption", "That was the last level. Thank you! Choose Save results, and pass the file on.");
});
byId("welcome").addEventListener("close", () => game.player || byId("welcome").showModal());
byId("tester").addEventListener("input", () => (byId("start").disabled = !typedName()));
byId("tester").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  giveName();
});
byId("start").addEventListener("click", giveName);
byId("save").addEventListener("click", () => enqueue(openResults));
byId("download").addEventListener("click", download);
byId("share").addEventListener("click", share);
byId("results-close").addEventListener("click", () => byId("results").close());
byId("change-tester").addEventListener("click", () => {
  byId("results").close();
  askName();
});
