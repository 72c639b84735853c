"""Which events of an export are the games of a level, and not adverts, purchases or sessions."""

import re
from collections.abc import Collection, Iterable, Mapping

from kaligen.balance.calibrate.analytics.cells import BLANK, LOSS, START, VERBS, WIN, Outcome
from kaligen.formats.problems import fold

# An export's games are about the first of these that it has. Unity's gameStarted is a session.
_SUBJECTS = (
    *(("level", "lvl"), ("progression",), ("puzzle",), ("stage",), ("mission",), ("board",)),
    *(("round",), ("match",), ("",), ("game",)),
)
_ENDINGS = (
    *("", "end", "ended", "finish", "finished", "result", "results", "over", "done", "played"),
    *("play", "attempt", "outcome"),
)
_RETRIES = ("retry", "retried", "restart", "restarted", "replay", "replayed")
_FILLERS = frozenset(("event", "evt", "on", "player", "user", "af", "custom"))
_OTHER_SUBJECTS = frozenset(
    "ad ads advert adverts advertisement rewarded reward interstitial banner video iap purchase "  # noqa: SIM905
    "transaction shop store offer session app screen login install tutorial booster hint quest "
    "achievement up unlock unlocked share design business resource error".split()
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def named_outcome(name: str) -> Outcome:
    """What an event's name tells by itself, as `levelFailed` does and `level_end` does not."""
    if fold(name) == "gameover":
        return LOSS
    if retries([name]):
        return START
    told = (VERBS[word] for word in reversed([*words_of(name), _parts(name)[1]]) if word in VERBS)
    return next(told, BLANK)


def own_events(outcomes: Mapping[str, Collection[Outcome]]) -> set[str]:
    """Of the names, each with the outcomes of its rows, those that start or end a game."""
    parts = {name: _parts(name) for name in outcomes if name}
    known = {name: about for name, (about, verb) in parts.items() if verb in (*VERBS, *_ENDINGS)}
    groups = [{name for name, about in known.items() if about in each} for each in _SUBJECTS]
    ends = {name for name, found in outcomes.items() if WIN in found or LOSS in found}
    unknown = {name for name in parts if not is_other(name)} - set(retries(parts))
    own = next((group for group in groups if group & ends), None)
    if own is None:
        # Names of the studio's own making. The best guess is all that are not clearly others.
        starts = {name for name in unknown if START in outcomes[name]}
        own = groups[0] | (unknown & ends)
        own |= next(filter(None, (it & starts for it in groups)), starts)
    elif all(known[name] == "" for name in own):
        # These are statuses, among which Crash is one more way to end.
        own |= {name for name in unknown & ends if len(words_of(name)) == 1}
    told = {outcome for name in own for outcome in outcomes[name]}
    if LOSS not in told:
        own |= {name for name in unknown if set(outcomes[name]) == {LOSS}}
    if WIN not in told:
        own |= {name for name in unknown if set(outcomes[name]) == {WIN}}
    if START not in told:
        own |= {name for name in groups[0] | groups[-2] if START in outcomes[name]}
    return own | ({""} & outcomes.keys())


def is_game(name: str) -> bool:
    """Whether an event is clearly the start or the end of one, as `level_end` is."""
    about, verb = _parts(name)
    return bool(about and verb) and verb in (*VERBS, *_ENDINGS)


def is_other(name: str) -> bool:
    """Whether an event is clearly about something else than a game."""
    return not _OTHER_SUBJECTS.isdisjoint(words_of(name))


def retries(names: Iterable[str]) -> list[str]:
    """Those such as `level_retry`, which some games send in place of a start and some beside it."""
    return sorted(name for name in names if _parts(name)[1] in _RETRIES)


def _parts(name: str) -> tuple[str, str]:
    """What an event is about, and the rest of its name."""
    bare = "".join(word for word in words_of(name) if word not in _FILLERS)
    for subject in (each for group in _SUBJECTS for each in group if each):
        if bare.startswith(subject):
            return subject, bare.removeprefix(subject)
        if bare.endswith(subject):
            return subject, bare.removesuffix(subject)
    return "", bare or name
