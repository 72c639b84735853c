"""A playtest in a report: each level's row, the notes, the games to watch, and those left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from kaligen import wording
from kaligen.balance.calibrate.people import Evidence
from kaligen.balance.calibrate.playtest import (
    CLOSE_GAP,
    LONGEST_PAUSE,
    RATINGS,
    PlaytestLevel,
    seconds_per_move,
)
from kaligen.balance.calibrate.replays import PlayedGame
from kaligen.caller import argument
from kaligen.figures import NEAR_MISS_SQUARES
from kaligen.report.document import (
    Block,
    Bullets,
    Cell,
    Finding,
    PageLink,
    Replays,
    Section,
    ShownReplay,
    Table,
)
from kaligen.report.replay_views import MAX_REPLAYS_A_PAGE, replay_title
from kaligen.store.result_kinds import PLAYTEST_GAMES, PLAYTEST_LEVELS

_MOST_ROWS = 1000
_MOST_FAULTS_SAID = 5
_OUTCOMES = {"won": "won", "playing": "unfinished"}


def left_out_findings(evidence: Evidence) -> Iterator[Finding]:
    for fault in evidence.failed[:_MOST_FAULTS_SAID]:
        yield Finding(f"Left out for a fault: {fault}", "warning")
    if more := len(evidence.failed[_MOST_FAULTS_SAID:]):
        yield Finding(f"The report and the JSON name {more:,} more like that.", "warning")
    for reason, words in (
        ("older version", "being on an older version of the level"),
        ("unknown level", "being on none of the levels"),
    ):
        players = defaultdict(list)
        for game in evidence.games:
            if game.left_out == reason:
                players[game.replay.level.name].append(game.player)
        named = [
            f"{level} ({wording.counted(len(own), 'game')} by {wording.listed(sorted({*own}), 3)})"
            for level, own in players.items()
        ]
        if named:
            yield Finding(f"Left out for {words}: {wording.listed(named, 10)}.", "warning")


def playtest_findings(levels: Sequence[PlaytestLevel]) -> Iterator[Finding]:
    labels = _labels(levels)
    in_use = [level for level in levels if level.games[0].left_out in (None, "assisted")]
    names = Counter(level.name for level in in_use)
    if several := [name for name, versions in names.items() if versions > 1]:
        yield Finding(
            f"Played in more than one version, each with a row of its own: "
            f"{wording.listed(several, 10)}. With {argument('levels', 'SOURCE')}, only the present "
            "version counts.",
            "warning",
        )
    if shared := sorted({name for level in levels for name in level.shared_names}):
        yield Finding(
            f"Counted as one tester, but played on more than one device or in more than one "
            f"playtest: {wording.listed(shared, 10)}. If two people share a name, change `player` "
            "in the files of one.",
            "warning",
        )
    if vague := [labels[it.content] for it in in_use if it.agreement == "too few to tell"]:
        where = f"{len(vague):,} of {len(in_use):,} levels: {wording.listed(vague)}"
        yield Finding(
            "The games are too few to tell whether people and bots agree on "
            f"{'any level' if len(vague) == len(in_use) else where}."
        )
    if seconds := seconds_per_move(game for level in levels for game in level.games):
        yield Finding(f"A move took {wording.number(seconds, 1)} seconds on average.")


def playtest_summary(levels: Sequence[PlaytestLevel], bot: str) -> list[Block]:
    return [_levels_table(levels, bot), _notes_table(levels, {})] if levels else []


def playtest_sections(levels: Sequence[PlaytestLevel], bot: str) -> list[Section]:
    if not levels:
        return []
    games = [game for level in levels for game in level.games]
    # Where the page has no room for all, the games with notes come first.
    kept = {id(it) for it in sorted(games, key=lambda it: not it.replay.note)[:MAX_REPLAYS_A_PAGE]}
    shown = [game for game in games if id(game) in kept]
    anchors = {id(game): f"game-{number}" for number, game in enumerate(shown, 1)}
    viewer = Replays(
        [ShownReplay(it.replay, replay_title(it.replay), anchors[id(it)]) for it in shown]
    )
    return [
        Section("Playtest", [_levels_table(levels, bot), _notes_table(levels, anchors)]),
        Section("Games", [viewer, _games_table(levels, anchors)]),
    ]


def faults_section(evidence: Evidence) -> list[Section]:
    if len(evidence.failed) <= _MOST_FAULTS_SAID:
        return []
    return [Section("Left out for a fault", [Bullets(list(map(str, evidence.failed)))])]


def _labels(levels: Sequence[PlaytestLevel]) -> dict[str, str]:
    """Each level's name by its content. Versions of one level are told apart."""
    versions, labels = Counter(level.name for level in levels), {}
    for level in levels:
        marks = ["older"] * (level.games[0].left_out == "older version")
        if versions[level.name] > 1:
            marks.append(f"version {level.content[:6]}")
        labels[level.content] = f"{level.name} ({' '.join(marks)})" if marks else level.name
    return labels


def _levels_table(levels: Sequence[PlaytestLevel], bot: str) -> Table:
    labels = _labels(levels)
    rows: list[list[str | Cell]] = [
        [
            labels[level.content],
            wording.number(level.testers),
            wording.number(len(level.counted)),
            wording.figure("win_rate", level.win_rate),
            wording.percent(level.bot_win_rate),
            Cell(
                level.agreement if level.counted else "none counts",
                "warning" if level.surprise else "plain",
            ),
            wording.number(level.minutes, 1),
            f"{level.near_misses:,} of {len(level.losses):,}" if level.losses else wording.MISSING,
            *(wording.number(level.ratings[rating]) for rating in RATINGS),
            wording.number(len(level.noted)),
        ]
        for level in levels[:_MOST_ROWS]
    ]
    columns = ["level", "testers", "attempts", "win rate", "bot", "for people", "minutes"]
    note = (
        f'"Bot" is the win rate of {bot}. "Close" means that the whole 95% interval is within '
        f"{100 * CLOSE_GAP:.0f} points of that. Minutes are a tester's mean over all attempts, "
        f"with at most {LONGEST_PAUSE} seconds for an action. A near miss is a loss with at most "
        f"{NEAR_MISS_SQUARES} target squares unfilled. Each tester's last rating counts."
    )
    note += f" The other levels are in {PLAYTEST_LEVELS}." * (len(levels) > len(rows))
    return Table([*columns, "near misses", *RATINGS, "notes"], rows, "Each level", note)


def _notes_table(levels: Sequence[PlaytestLevel], anchors: Mapping[int, str]) -> Table:
    labels, noted = _labels(levels), [game for level in levels for game in level.noted]
    rows: list[list[str | Cell]] = [
        [
            labels[game.content],
            _links([game], anchors),
            game.replay.rating or wording.MISSING,
            f'"{" ".join((game.replay.note or "").split())}"',
        ]
        for game in noted[:_MOST_ROWS]
    ]
    note = f"The other notes are in {PLAYTEST_GAMES}." * (len(noted) > len(rows))
    return Table(["level", "game", "rating", "note"], rows, "Notes", note)


def _games_table(levels: Sequence[PlaytestLevel], anchors: Mapping[int, str]) -> Table:
    labels = _labels(levels)
    rows: list[list[str | Cell]] = [
        [labels[level.content], _links(shown, anchors)]
        for level in levels
        if (shown := [game for game in level.games if id(game) in anchors])
    ]
    note = f"{PLAYTEST_GAMES} has a row for each game, with its file and line."
    if more := sum(len(level.games) for level in levels) - len(anchors):
        note += f" There is no room here for {more:,} of them; `kaligen replay` shows any."
    return Table(["level", "games"], rows, "Watch a game", note)


def _links(games: Sequence[PlayedGame], anchors: Mapping[int, str]) -> Cell:
    texts = list(map(_game_text, games))
    pairs = zip(texts, games, strict=True)
    links = [PageLink(text, anchors[id(game)]) for text, game in pairs if id(game) in anchors]
    return Cell(", ".join(texts), links=links)


def _game_text(game: PlayedGame) -> str:
    number = "" if game.replay.game is None else f" {game.replay.game}"
    helped = ", assisted" * (game.left_out == "assisted")
    return f"{game.player}{number} ({_OUTCOMES.get(game.status, 'lost')}{helped})"
