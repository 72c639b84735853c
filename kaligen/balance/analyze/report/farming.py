"""Whether the score can be farmed."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from kaligen import wording
from kaligen.balance.analyze.farmer import DRAWN_OUT
from kaligen.balance.analyze.farming import QUICK_PLAYER, Contest, Farming
from kaligen.balance.analyze.report.scoring import settings_text
from kaligen.drawing.marks import Tone
from kaligen.formats.player import PLAYER_FORMAT, weights_text
from kaligen.formats.replay import replay_lines
from kaligen.report import colours, plots
from kaligen.report.document import Axes, Block, Cell, Finding, Link, Plot, Section, Table
from kaligen.store.result_kinds import FARMER_FILE, REPLAYS_FILE, REPLAYS_PAGE

_TONES: dict[str, Tone] = {"farmable": "bad", "unclear": "warning", "clean": "good"}
_VERDICTS = {
    "farmable": "The score can be farmed",
    "unclear": "Farming is too close to call",
    "clean": "No way to farm the score was found",
}


def findings(farming: Farming, quick: bool) -> Iterator[Finding]:
    first = farming.contests[0]
    yield Finding(f"{_VERDICTS[first.verdict]}: {_contest(first)}.", _TONES[first.verdict])
    if farming.evidence:
        slow, fast = (replay.result or {} for replay in farming.evidence)
        yield Finding(
            f"{REPLAYS_FILE} has a typical case: {_game(slow['score'], slow['moves'])} against "
            f"{_game(fast['score'], fast['moves'])}, on one level and seed."
        )
    yield from _advice(farming)
    if quick:
        yield Finding("--quick fits the farmer only roughly, so it can miss an exploit.", "warning")


def _advice(farming: Farming) -> Iterator[Finding]:
    last, settings = farming.contests[-1], farming.settings
    if farming.repriced_cure and settings:
        yield Finding(
            f"Set {settings_text(settings)}. Fitted again, {_contest(farming.repriced_cure)}. "
            f"score.move {farming.suggestion} ends it too, but takes quick games below zero."
        )
    elif farming.cure and settings:
        yield Finding(f"Set {settings_text(settings)}. Fitted again, {_contest(last)}.")
        if last.quick.score.value < 0:
            yield Finding("At that cost even a quick game scores below zero.", "warning")
    elif farming.verdict != "clean":
        text = f"No {last.lever} up to {_cost(last)} was shown to end it."
        if settings:
            text += f" Set {settings_text(settings)}: endless farming then loses, by arithmetic."
        yield Finding(text, "warning")


def _cost(contest: Contest) -> str:
    return wording.setting(round(contest.cost, 1))


def _game(score: float, moves: float) -> str:
    return f"{wording.number(score, 0)} in {wording.number(moves, 0)} moves"


def _contest(whole: Contest) -> str:
    contest = whole.deciding
    farmer, quick = (_game(o.score.value, o.moves.value) for o in (contest.farmer, contest.quick))
    text = (
        f"at {contest.lever} {_cost(contest)} a farmer scores {farmer}, and {QUICK_PLAYER} {quick}"
    )
    if contest is not whole:
        text += ", in the games that both win"
    return text if contest.is_slow else f"{text}; the farmer found no way to draw a game out"


def section(farming: Farming, plotted: bool) -> Section:
    blocks: list[Block] = [
        f"A farmer is fitted to score all it can in games at least {DRAWN_OUT:g} times as long as "
        f"those of {QUICK_PLAYER}, which takes a win as soon as it can. Both then play the same "
        "fresh games. Clean means that this search found no exploit, not that none exists.",
        *(_table(contests) for contests in (farming.contests, farming.repriced) if contests),
        Plot(
            "farming",
            "Score against the cost of a move",
            partial(_draw, farming),
            "Dots are measured, with 95% intervals. Lines show the same games at other costs. "
            "Farming pays where a farmer's line is the higher.",
            wide=True,
        ),
        Link("The fitted farmer, for --players", FARMER_FILE),
    ]
    if farming.evidence:
        blocks.append(
            Link("The farmer's game and the quick one", REPLAYS_PAGE if plotted else REPLAYS_FILE)
        )
    return Section("Can the score be farmed?", blocks)


def rows(farming: Farming) -> list[dict[str, Any]]:
    """The section's tables, as numbers."""
    return [
        {
            **each.costs,
            "games": "all" if each is whole else "both win",
            "farmer_score": each.farmer.score.value,
            "quick_score": each.quick.score.value,
            "farmer_moves": each.farmer.moves.value,
            "quick_moves": each.quick.moves.value,
            **each.lead.score.to_data("lead"),
            "verdict": each.own_verdict,
        }
        for whole in (*farming.contests, *farming.repriced)
        for each in filter(None, (whole, whole.wins))
    ]


def extras(farming: Farming, plotted: bool) -> dict[str, str]:
    weights = farming.contests[0].player.weights
    assert weights
    files = {
        FARMER_FILE: f"format: {PLAYER_FORMAT}\nbase: greedy\n{weights_text(weights._asdict())}"
    }
    if farming.evidence:
        files[REPLAYS_FILE] = "".join(replay_lines(farming.evidence))
        if plotted:
            from kaligen.report.replay_views import replay_page

            files[REPLAYS_PAGE] = replay_page(farming.evidence)
    return files


def _table(contests: Sequence[Contest]) -> Table:
    cells: list[list[str | Cell]] = [
        [
            _cost(each),
            "all" if each is whole else "both win",
            *(wording.number(player.score.value, 0) for player in (each.farmer, each.quick)),
            " v ".join(wording.number(p.moves.value, 0) for p in (each.farmer, each.quick)),
            wording.mean_change(each.lead.score),
            Cell(each.own_verdict, _TONES[each.own_verdict]),
        ]
        for whole in contests
        for each in filter(None, (whole, whole.wins))
    ]
    note = f"Mean scores and moves. The farmer is fitted anew for each {contests[0].lever}."
    columns = ["games", "farmer", QUICK_PLAYER, "moves", "farmer's lead", "verdict"]
    return Table([contests[0].lever, *columns], cells, note=note)


def _draw(farming: Farming, axes: Axes) -> None:
    first = farming.contests[0]
    of_wins = first.deciding is not first
    contests = [(of_wins and each.wins) or each for each in farming.contests]
    costs = [each.cost for each in contests]
    crossings = [
        (cost, each.quick.score.value + (cost - each.cost) * each.slopes[1])
        for each in contests
        if (cost := each.break_even) is not None and cost >= 0
    ]
    marks = [*costs, *(cost for cost, _ in crossings)]
    ends = [0.8 * min(marks), max(1.15 * max(marks), 10)]
    played = {"farmer": [c.farmer for c in contests], QUICK_PLAYER: [c.quick for c in contests]}
    for series, (player, outcomes) in enumerate(played.items()):
        colour = colours.player_colour(player)
        plots.points(axes, costs, [each.score for each in outcomes], colour, player, series=series)
        for contest, outcome in zip(contests, outcomes, strict=True):
            slope = contest.slopes[series]
            scores = [outcome.score.value + (end - contest.cost) * slope for end in ends]
            axes.plot(ends, scores, color=colour, linewidth=1.1)
    if crossings:
        xs, ys = zip(*crossings, strict=True)
        axes.plot(xs, ys, "o", color=colours.INK, fillstyle="none", label="break-even")
    scores = [outcome.score.value for outcomes in played.values() for outcome in outcomes]
    scores += [score for _, score in crossings]
    room = max(max(scores) - min(scores), 0.25 * max(map(abs, scores)), 1)
    axes.set_ylim(min(scores) - 0.3 * room, max(scores) + 0.3 * room)
    plots.number_axis(axes, "x")
    plots.number_axis(axes)
    axes.set(xlabel=first.lever, ylabel="mean score where both win" if of_wins else "mean score")
    plots.legend(axes)
