"""A gate's result as JSON data."""

import math
from typing import Any

from kaligen.balance.gate.advice import commands_to_pass
from kaligen.balance.gate.causes import Cause
from kaligen.balance.gate.changes import SourceChanges
from kaligen.balance.gate.claims import ClaimResult
from kaligen.balance.gate.method import Accepted, Check
from kaligen.balance.gate.report import sentences
from kaligen.formats.settings import Edits
from kaligen.store.result_kinds import CHECK
from kaligen.version import __version__


def gate_data(result: Check) -> dict[str, Any]:
    request = result.request
    return {
        "format": CHECK.format,
        "verdict": result.verdict,
        "summary": sentences.headline(result),
        "kaligen": __version__,
        "gate": request.gate.path.as_posix(),
        "seed": request.seed,
        "games": result.games,
        "budget": request.gate.written.budget,
        "checks": [_check_data(result, checked) for checked in result.checks],
        "faults": [
            {
                "check": each.topic,
                "source": result.source_name(each.source),
                "level": fault.level,
                "message": text,
            }
            for each in result.inspections
            for fault, text in zip(
                each.faults, sentences.fault_sentences(result, each), strict=True
            )
        ],
        "changes": {
            result.source_name(key): _changes(changes)
            for key, changes in result.changes.items()
            if changes != SourceChanges()
        },
        "dropped": list(result.dropped),
        "accepted": [_accepted(result, each) for each in result.accepted],
        "advice": [*sentences.advice(result)],
        "commands": commands_to_pass(result),
        "warnings": [each.to_data() for each in result.warnings],
    }


def _finite(number: float | None) -> float | None:
    return round(number, 9) if number is not None and math.isfinite(number) else None


def _check_data(result: Check, checked: ClaimResult) -> dict[str, Any]:
    claim, estimate, cause = checked.claim, checked.estimate, result.causes.get(checked.claim)
    is_open = checked.verdict == "inconclusive"
    return {
        "check": claim.kind,
        "source": result.source_name(claim.matchup.source),
        "player": claim.matchup.player,
        "level": result.level_name(claim.matchup.source, claim.level),
        "figure": claim.figure,
        "verdict": checked.verdict,
        "value": _finite(checked.now.value if checked.now else None),
        "against": _finite(checked.before.value if checked.before else None),
        "low": _finite(estimate.low if estimate else None),
        "high": _finite(estimate.high if estimate else None),
        "allowed": [*map(_finite, claim.allowed)],
        "games": checked.games,
        "more_games": checked.games_to_settle if is_open else None,
        "limited_by_baseline": is_open and checked.games_to_settle is None,
        "cause": cause and _cause(cause),
        "message": sentences.sentence(result, checked),
    }


def _cause(cause: Cause) -> dict[str, Any]:
    settings = [
        {
            "key": share.key,
            "before": share.values and share.values[0],
            "after": share.values and share.values[1],
            "effect": _finite(share.effect),
        }
        for share in cause.shares
    ]
    return {"settings": settings, "rest": _finite(cause.rest)}


def _edits(edits: Edits) -> dict[str, Any]:
    return {key: {"before": before, "after": after} for key, (before, after) in edits.items()}


def _changes(changes: SourceChanges) -> dict[str, Any]:
    return {
        "settings": _edits(changes.settings),
        "added": changes.added,
        "removed": changes.removed,
        "renamed": {old: new for new, old in changes.renamed.items()},
        "edited": {
            name: {"redrawn": edit.redrawn, "settings": _edits(edit.settings)}
            | ({"reranked": True} if edit.reranked else {})
            for name, edit in changes.edited.items()
        },
        "code": list(changes.code),
        "players": changes.players,
        "moved": changes.moved,
    }


def _accepted(result: Check, each: Accepted) -> dict[str, Any]:
    return {
        "source": result.source_name(each.matchup.source),
        "player": each.matchup.player,
        "level": result.level_name(each.matchup.source, each.level),
        "figure": each.figure,
        "before": each.before,
        "value": each.value,
        "error": each.error,
        "games": each.games,
    }
