"""What a tuning says in words, in its report and at the head of the tuned file."""

from collections.abc import Callable, Iterator

from kaligen import wording
from kaligen.balance.funnel.offsets import assumptions, offsets_for
from kaligen.balance.search.aim import RATE_TOLERANCE, Goal
from kaligen.balance.tune.outcome import EditEffect, Shortfall, Tuning
from kaligen.balance.tune.request import TuneRequest
from kaligen.engine.level import Level
from kaligen.figures import FIGURES
from kaligen.formats.level_data import level_text
from kaligen.formats.problems import printable
from kaligen.formats.profile import profile_text
from kaligen.report.document import Finding
from kaligen.report.warnings import warning_findings

_REACHES = {"win_rate": "win rates", "mean_moves": "mean moves"}
_WIDEN = "Widen a --vary range, or vary another setting."
_ALLOW_MORE = "allow more: less in --keep, or a new or wider --vary."
_ADVICE: dict[Shortfall, str] = {
    "not proved": "No level that was proved sound came near. Allow other changes, or mend the "
    "original first.",
    "dithering": "Win rates that low were seen only where most losses made no progress: the bot's "
    f"dithering, or levels that cannot be won. Neither is a fair difficulty. {_WIDEN}",
    "too few edits": f"That is as near as the edits came. Raise --edits, or {_ALLOW_MORE}",
    "no edit helps": f"No further edit came nearer. Try another --seed, or {_ALLOW_MORE}",
    "no effect": "The aim is out of reach: within these ranges, the settings are not shown to "
    f"change the {{figure}}. {_WIDEN}",
    "out of reach": f"The aim is out of reach. {_WIDEN}",
    "luck": "That misses by no more than luck could. Raise --count, or allow a wider band.",
    "not both": "Each aim is within reach, but no values were found that meet them together. "
    "Widen a band, or vary another setting: targets.count changes the length of a game the most.",
    "missed": "The aim lies within that range, but the search missed it. Narrow the --vary ranges.",
    "between steps": "The aim falls between two neighbouring values: {step}. {finer}",
}


def tuned_text(tuning: Tuning, name: str) -> str:
    """The result as YAML, under comments that say where it came from. A level keeps its name."""
    request, tuned = tuning.request, tuning.tuned
    lines = [
        f"Tuned from {request.subject.name} for {aim_text(request)}.",
        *(f"Changed {key}: {wording.edit(*values)}" for key, values in tuning.changes.items()),
        *(f"Edited: {edit_text(effect)}" for effect in tuning.effects),
        *[_no_change(request)] * (not tuning.changes and not tuning.effects),
        f"{_confirmation(tuning)}.",
        request.stamp,
    ]
    head = "".join(f"# {printable(line)}\n" for line in lines)
    if isinstance(tuned, Level):
        return head + level_text(tuned, as_yaml=True)
    return head + profile_text(tuned.with_settings({"name": name}))


def method(tuning: Tuning) -> str:
    places = [f"at {wording.counted(len(tuning.tried), 'point')}"] if tuning.tried else []
    places += [f"with {wording.counted(tuning.edits_tried, 'edit')}"] if tuning.edits_tried else []
    played = " ".join([wording.counted(tuning.search_games, "game"), wording.listed(places)])
    fresh = "" if isinstance(tuning.tuned, Level) else ", each on a new level"
    return f"The search played {played.strip()}{fresh}. None of them counts in the figures above."


def aim_text(request: TuneRequest) -> str:
    if asked := request.stand_in and request.stand_in.asked:
        return f"the audience to win {_goal(asked, asked.spell)}, and so {_bots_aim(request)}"
    return _bots_aim(request)


def _bots_aim(request: TuneRequest) -> str:
    aim = request.aim
    if not aim.is_headline:
        return wording.listed([f"{it.name} of {_goal(it, it.spell)}" for it in aim.goals], 99)
    rate, *length = aim.goals
    text = f"{request.player.name} to win {_goal(rate, rate.spell)}"
    return f"{text} in {_goal(length[0], _moves)} moves" if length else text


def _goal(goal: Goal, spell: Callable[[float], str]) -> str:
    band = " to ".join(map(spell, goal.band()))
    return f"{spell(goal.asked.low)} ({band})" if goal.is_point else band


def _moves(moves: float) -> str:
    return f"{round(moves, 1):,.10g}"


def _result(tuning: Tuning) -> str:
    aim, best = tuning.request.aim, tuning.best
    if not aim.is_headline:
        pairs = zip(aim.goals, best.figures, strict=True)
        return wording.listed([f"{it.name} is {it.spell_estimate(at)}" for it, at in pairs], 99)
    moves = f" in {wording.mean(best.outcome.moves)} moves" if aim.goals[1:] else ""
    return f"{tuning.request.player.name} wins {wording.rate(best.outcome.win_rate)}{moves}"


def _confirmation(tuning: Tuning) -> str:
    sample = wording.counted(tuning.best.outcome.games, f"fresh {unit(tuning)}")
    return f"On {sample} with {tuning.tuned.spawns} spawns, {_result(tuning)}"


def kind(tuning: Tuning) -> str:
    return "level" if isinstance(tuning.tuned, Level) else "profile"


def unit(tuning: Tuning) -> str:
    """A profile has a new level for each game."""
    return "game" if isinstance(tuning.tuned, Level) else "level"


def _no_change(request: TuneRequest) -> str:
    return "Nothing had to change." if request.most_edits else "No setting had to change."


def edit_text(effect: EditEffect) -> str:
    return ", and ".join(edit.sentence(effect.level) for edit in effect.option)


def findings(tuning: Tuning) -> Iterator[Finding]:
    yield from _success(tuning) if tuning.met else _failure(tuning)
    yield from _audience_findings(tuning)
    tuned = tuning.tuned
    if isinstance(tuned, Level) and tuned.ranks and (tuning.changes or tuning.effects):
        yield Finding(
            "The level's own ranks are as they were, though its scores may have moved. "
            "kaligen simulate shows how often each is earned now."
        )
    yield from warning_findings(tuning.warnings())


def _audience_findings(tuning: Tuning) -> Iterator[Finding]:
    stand_in, tuned = tuning.request.stand_in, tuning.tuned
    if not (stand_in and (theirs := tuning.audience_rate(tuning.best))):
        return
    offset = stand_in.offset
    moved = f", with the level's offset of {wording.signed(offset.value, 2)}" * bool(offset.entry)
    yield Finding(
        f"The audience would win {wording.rate(theirs)} of its attempts. That is worked out from "
        f"the games of {stand_in.player.name}{moved}. Other figures are that bot's."
    )
    if isinstance(tuned, Level) and stand_in.audience.offsets:
        (now,) = offsets_for(stand_in.audience, [tuned])
        if offset.entry and not now.entry:
            yield Finding(
                "The offset is assumed to carry over, which is doubtful after so large a change. "
                "A funnel will give this level none.",
                "warning",
            )
        else:
            yield from (Finding(text, "warning") for text in assumptions([tuned.name], [now]))


def _success(tuning: Tuning) -> Iterator[Finding]:
    request, tuned = tuning.request, tuning.tuned
    yield Finding(f"The aim is met: {aim_text(request)}. {_confirmation(tuning)}.", "good")
    changes = wording.edits(tuning.changes)
    changes += [wording.counted(tuning.edit_count, "square")] if tuning.effects else []
    yield Finding(f"Changed: {'; '.join(changes)}." if changes else _no_change(request))
    if isinstance(tuned, Level):
        needs = f", and still to need {wording.listed(tuned.needs, 6)}" if tuned.needs else ""
        yield Finding(f"It is proved winnable on its own seed{needs}.")
    widest = max(
        (it.tolerance for it in request.aim.goals if it.is_rate and it.is_point), default=0
    )
    if widest > RATE_TOLERANCE:
        yield Finding(
            f"With so few {unit(tuning)}s, a miss of {100 * widest:.3g} points was "
            f"allowed, not {100 * RATE_TOLERANCE:g}. A larger --count narrows that.",
            "warning",
        )


def _failure(tuning: Tuning) -> Iterator[Finding]:
    yield Finding(f"The aim is not met: {aim_text(tuning.request)}.", "bad")
    if tuning.conflict and tuning.shortfall()[1] is None:
        yield Finding(f"{tuning.conflict}.")
    for index, ends in tuning.reach.items():
        goal = tuning.request.aim.goals[index]
        name = _REACHES[goal.figure] if tuning.request.aim.is_headline else goal.name
        lowest, highest = (
            f"{goal.spell_estimate(end.figures[index])} at {wording.settings(end.settings)}"
            for end in ends
        )
        yield Finding(f"The range of {name} that can be reached: {lowest}, to {highest}.")
    closest = [wording.settings(tuning.best.settings)] if tuning.best.settings else []
    closest += [wording.counted(tuning.edit_count, "edit")] if tuning.effects else []
    yield Finding(f"Closest: {' and '.join(closest) or 'the original'}, where {_result(tuning)}.")
    if tuning.objection:
        yield Finding(f"That level will not do: {tuning.objection}.", "bad")
    yield Finding(_advice(tuning))


def _advice(tuning: Tuning) -> str:
    (shortfall, goal), aim = tuning.shortfall(), tuning.request.aim
    step = ", and ".join(
        f"{wording.settings(settings)} gives {first.spell_estimate(first.estimate(games))}"
        for first in aim.goals[:1]
        for settings, games in tuning.step or ()
    )
    finer = "Also vary a setting that has finer steps, such as spawn.rate."
    if any(vary.key == "spawn.rate" for vary in tuning.request.varied):
        finer = "Allow a wider band, or vary another setting too."
    figure = goal and FIGURES[goal.figure].title
    return _ADVICE[shortfall].format(figure=figure, step=step, finer=finer)
