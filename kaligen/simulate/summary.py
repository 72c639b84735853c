"""summary.json: a run's settings and its results per source and player."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from kaligen.figures import TOTALLED
from kaligen.measure.histogram import Histogram
from kaligen.measure.ratios import feel_data
from kaligen.measure.skill import Shares, SkillCurve, luck_share
from kaligen.simulate.results import Run, SourceRun
from kaligen.store.result_kinds import SUMMARY

PERCENTILES = (5, 10, 25, 50, 75, 90, 95)
NAMED_LEVELS = 5


def summary_of(run: Run) -> dict[str, Any]:
    return {
        "format": SUMMARY.format,
        "versions": run.versions,
        "seed": run.seed,
        "games": run.games,
        "options": run.options,
        "players": run.players,
        "sources": {source.name: source.description for source in run.sources},
        "results": [_result(source, player) for source in run.sources for player in run.players],
        "findings": [_findings(source) for source in run.sources],
        **({"warnings": [it.to_data() for it in run.warnings]} if _counts_stalls(run) else {}),
    }


def _counts_stalls(run: Run) -> bool:
    """A run of the first release counted no stalls, and its summary must stay as it was."""
    return all(it.stall_rate is not None for each in run.sources for it in each.tallies.values())


def _result(source: SourceRun, player: str) -> dict[str, Any]:
    tally = source.tallies[player]
    return {
        "source": source.name,
        "player": player,
        "scope": source.scope,
        "spawns": source.spawns,
        "levels": len(source.level_names),
        "games": tally.games,
        "wins": tally.wins,
        **source.win_rate(player).to_data("win_rate"),
        "attempts_per_win": tally.games / tally.wins if tally.wins else None,
        "stuck_rate": tally.value("stuck_rate"),
        "timeout_rate": tally.value("timeout_rate"),
        **tally.estimate("mean_score", source.scope).to_data("mean_score"),
        **tally.estimate("mean_moves", source.scope).to_data("mean_moves"),
        **{f"mean_{name}": tally.value(f"mean_{name}") for name in TOTALLED if tally.has(name)},
        "chains_by_length": tally.chains,
        "scores": _spread(tally.scores),
        **{
            name: _spread(getattr(tally, name))
            for name in ("win_scores", "loss_scores", "win_moves", "squares_left")
        },
        **dict(_later_figures(source, player)),
    }


def _later_figures(source: SourceRun, player: str) -> Iterator[tuple[str, Any]]:
    tally = source.tallies[player]
    if tally.stall_rate is not None:
        yield "stall_rate", tally.stall_rate
    if causes := tally.loss_causes():
        yield "loss_causes", causes
    if tally.ranks is not None:
        ranked = (sum(len(own) > n for own in source.ranks) for n in range(tally.ranks.shape[1]))
        earned = zip(tally.ranks.sum(axis=0).tolist(), ranked, strict=True)
        yield "rank_rates", [games / (levels * tally.games_per_level) for games, levels in earned]
    if tally.counts_feel:
        yield from feel_data(tally.feel(source.scope)).items()


def _spread(numbers: Histogram) -> dict[str, Any] | None:
    if not numbers.total:
        return None
    return {
        "exact": numbers.exact,
        "mean": numbers.mean(),
        "min": numbers.percentile(0),
        **{f"p{percent}": numbers.percentile(percent) for percent in PERCENTILES},
        "max": numbers.percentile(100),
    }


def _findings(source: SourceRun) -> dict[str, Any]:
    order = source.hardest_first()
    named = min(NAMED_LEVELS, max(len(order) // 2, 1))
    reasons = Counter(each.cause for each in source.verdicts or () if each.verdict != "solved")
    reversals = [
        {"level": source.level_names[each.index], **asdict(each)} for each in source.rank_reversals
    ]
    return {
        "source": source.name,
        "hardest": [source.level_names[index] for index in order[:named]],
        "easiest": [source.level_names[index] for index in order[: -named - 1 : -1]],
        "verdicts": source.verdicts and source.verdict_counts(),
        "unsolved_reasons": dict(reasons.most_common()),
        "skill_curve": source.skill_curve and _curve(source.skill_curve),
        **({"rank_reversals": reversals} if source.ranks else {}),
    }


def _curve(curve: SkillCurve) -> dict[str, Any]:
    by_player = {
        player: _shares(shares and {**shares, "luck": luck_share(shares)})
        for player, shares in curve.player_shares.items()
    }
    return {
        "levels": curve.levels,
        "points": [
            {
                "player": p.player,
                "skill": p.skill,
                "games": p.games,
                **p.win_rate.to_data("win_rate"),
            }
            for p in curve.points
        ],
        "outcome_due_to": _shares(curve.shares),
        **({"outcome_by_player": by_player} if by_player else {}),
    }


def _shares(shares: Shares) -> dict[str, Any]:
    return {cause: share.to_data("share") for cause, share in shares.items()}
