"""Writing a conformance kit to its folder."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from kaligen.formats.problems import printable
from kaligen.formats.replay import Replay, replay_lines
from kaligen.generate.sources import Source
from kaligen.options import Options
from kaligen.ship.conformance.kit import WrittenKit, rule_cases, whole_games
from kaligen.ship.conformance.report import CASES_FILE, ILLEGAL_FILE, PAGE_FILE, kit_page
from kaligen.wording import listed


def write_kit(out: Path, sources: Sequence[Source], options: Options) -> WrittenKit:
    """The case of each rule, and won and lost games on each level of the sources."""
    kit, games = rule_cases(), {"won": 0, "lost": 0}
    lacking: dict[str, list[str]] = {"won": [], "lost": []}

    def played() -> Iterator[Replay]:
        found = workers.map(partial(whole_games, options.seed), chain(*sources))
        for level, replays in zip(chain(*sources), found, strict=True):
            wins = sum(bool(each.result and each.result["status"] == "won") for each in replays)
            for ending, number in (("won", wins), ("lost", len(replays) - wins)):
                games[ending] += number
                lacking[ending] += [level.name] * (not number)
            progress.advance()
            yield from replays

    with options.output() as output, options.working() as (workers, progress):
        folder = output.folder(out, "conformance")
        folder.refuse_in_the_way([CASES_FILE, ILLEGAL_FILE, PAGE_FILE])
        progress.start("Playing", sum(map(len, sources)))
        folder.write({CASES_FILE: replay_lines(chain(kit.cases, played()))})
        folder.write({ILLEGAL_FILE: replay_lines(kit.illegal), PAGE_FILE: kit_page(kit)})
        for ending, names in lacking.items():
            if names:
                progress.warn(printable(f"no {ending} game was found on {listed(names)}"))
    return WrittenKit(len(kit.cases), len(kit.illegal), **games)
