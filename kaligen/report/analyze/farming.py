"""Whether the score can be farmed."""

from collections.abc import Iterator
from functools import partial

from kaligen.balance.analyze.farmer import DRAWN_OUT
from kaligen.balance.analyze.farming import QUICK_PLAYER, Contest, Farming
from kaligen.formats.json_text import json_line
from kaligen.formats.player import PLAYER_FORMAT, weights_text
from kaligen.formats.replay import replay_to_data
from kaligen.report import colours, plots, wording
from kaligen.report.document import Axes, Block, Cell, Finding, Link, Plot, Section, Table, Tone

FARMER = "fitted-farmer.yaml"
REPLAYS = "replays.jsonl"
VIEWER = "replays.html"

_TONES: dict[str, Tone] = {"farmable": "bad", "unclear": "warning", "clean": "good"}
_VERDICTS = {
    "farmable": "The score can be farmed",
    "unclear": "Farming is too close to call",
    "clean": "The scoring is clean",
}


def findings(farming: Farming, quick: bool) -> Iterator[Finding]:
    first, last = farming.contests[0], farming.contests[-1]
    yield Finding(f"{_VERDICTS[first.verdict]}: {_contest(first)}.", _TONES[first.verdict])
    if farming.evidence:
        slow, fast = (replay.result or {} for replay in farming.evidence)
        yield Finding(
            f"{REPLAYS} has a typical case: {_game(slow['score'], slow['moves'])} against "
            f"{_game(fast['score'], fast['moves'])}, on one level and seed."
        )
    if farming.suggestion is not None:
        yield Finding(f"Set score.move to {farming.suggestion}. Fitted again, {_contest(last)}.")
        if last.quick.score.value < 0 <= first.quick.score.value:
            yield Finding(
                "At that cost even a quick game scores below zero. Lowering score.group4 and "
                "score.group6 may suit better.",
                "warning",
            )
    elif first.verdict != "clean":
        yield Finding(
            f"No score.move up to {_cost(last)} was shown to end it. "
            "Lower score.group4 and score.group6, or max_moves.",
            "warning",
        )
    if quick:
        yield Finding("--quick fits the farmer only roughly, so it can miss an exploit.", "warning")


def _cost(contest: Contest) -> str:
    return wording.setting(round(contest.move_cost, 1))


def _game(score: float, moves: float) -> str:
    return f"{wording.number(score, 0)} in {wording.number(moves, 0)} moves"


def _contest(contest: Contest) -> str:
    farmer, quick = (_game(o.score.value, o.moves.value) for o in (contest.farmer, contest.quick))
    text = f"at score.move {_cost(contest)} a farmer scores {farmer}, and {QUICK_PLAYER} {quick}"
    return text if contest.is_slow else f"{text}; the farmer found no way to draw a game out"


def section(farming: Farming, plotted: bool) -> Section:
    blocks: list[Block] = [
        f"A farmer is fitted to score all it can in games at least {DRAWN_OUT:g} times as long as "
        f"those of {QUICK_PLAYER}, which takes a win as soon as it can. Both then play the same "
        "fresh games. Clean means that this search found no exploit, not that none exists.",
        _table(farming),
        Plot(
            "farming",
            "Score against the cost of a move",
            partial(_draw, farming),
            "Dots are measured, with 95% intervals. Lines show the same games at other costs. "
            "Farming pays where a farmer's line is the higher.",
            wide=True,
        ),
        Link("The fitted farmer, for --players", FARMER),
    ]
    if farming.evidence:
        blocks.append(Link("The farmer's game and the quick one", VIEWER if plotted else REPLAYS))
    return Section("Can the score be farmed?", blocks)


def extras(farming: Farming, plotted: bool) -> dict[str, str]:
    weights = farming.contests[0].player.weights
    assert weights
    files = {FARMER: f"format: {PLAYER_FORMAT}\nbase: greedy\n{weights_text(weights._asdict())}"}
    if farming.evidence:
        files[REPLAYS] = "".join(json_line(replay_to_data(each)) for each in farming.evidence)
        if plotted:
            from kaligen.report.replay_views import replay_page

            files[VIEWER] = replay_page(farming.evidence)
    return files


def _table(farming: Farming) -> Table:
    rows: list[list[str | Cell]] = [
        [
            _cost(each),
            *(wording.number(player.score.value, 0) for player in (each.farmer, each.quick)),
            " v ".join(wording.number(p.moves.value, 0) for p in (each.farmer, each.quick)),
            wording.mean_change(each.lead.score),
            Cell(each.verdict, _TONES[each.verdict]),
        ]
        for each in farming.contests
    ]
    note = "Mean scores and moves, lost games included. The farmer is fitted anew for each row."
    return Table(
        ["score.move", "farmer", QUICK_PLAYER, "moves", "farmer's lead", "verdict"], rows, note=note
    )


def _draw(farming: Farming, axes: Axes) -> None:
    contests = farming.contests
    costs = [each.move_cost for each in contests]
    marks = [*costs, *(each.break_even for each in contests if each.is_slow and each.break_even)]
    ends = [max(0.8 * min(marks), 0), max(1.15 * max(marks), 10)]
    played = {"farmer": [c.farmer for c in contests], QUICK_PLAYER: [c.quick for c in contests]}
    for series, (player, outcomes) in enumerate(played.items()):
        colour = colours.player_colour(player)
        plots.points(axes, costs, [each.score for each in outcomes], colour, player, series=series)
        for cost, outcome in zip(costs, outcomes, strict=True):
            scores = [outcome.score.value - (end - cost) * outcome.moves.value for end in ends]
            axes.plot(ends, scores, color=colour, linewidth=1.1)
    scores = [outcome.score.value for outcomes in played.values() for outcome in outcomes]
    room = max(max(scores) - min(scores), 0.25 * max(map(abs, scores)), 1)
    axes.set_ylim(min(scores) - 0.6 * room, max(scores) + 0.6 * room)
    plots.number_axis(axes, "x")
    plots.number_axis(axes)
    axes.set(xlabel="score.move", ylabel="mean score")
    plots.legend(axes)
