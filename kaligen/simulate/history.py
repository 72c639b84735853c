"""Earlier runs: the one to resume, and what has changed since the last of a source."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from kaligen.errors import InputError
from kaligen.formats.rules import with_omitted
from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import Estimate
from kaligen.measure.performance import HEADLINE_FIGURES
from kaligen.simulate.folder import STARTED_FORMAT
from kaligen.simulate.request import RunRequest, differences
from kaligen.simulate.results import ResultChange, RunChanges
from kaligen.simulate.source_paths import path_from, recorded_paths
from kaligen.simulate.stored_run import COUNTS, STARTED
from kaligen.store.output import REPORTS, UNFINISHED
from kaligen.store.own_json import read_json, reading
from kaligen.store.result_kinds import SUMMARY
from kaligen.version import deciding_versions, without_tightness

MOST_RUNS_SEARCHED = 200

Summary = dict[str, Any]


def unfinished_run(request: RunRequest) -> Path | None:
    """The newest unfinished run of this request under REPORTS, or else the newest of any."""
    started = _newest_first(REPORTS.glob(f"*/{UNFINISHED}/{STARTED}"))
    for path in started:
        with suppress(InputError, OSError), reading(path):
            if not request.differences(read_json(path, STARTED_FORMAT)):
                return path.parent.parent
    return started[0].parent.parent if started else None


def last_runs(request: RunRequest, folder: Path) -> dict[str, tuple[Path, Summary]]:
    """The newest finished run of each source, under REPORTS, or in or beside `folder`."""
    found: dict[str, tuple[Path, Summary]] = {}
    parents = {parent.resolve(): parent for parent in (folder.parent, REPORTS)}.values()
    runs = _newest_first(path for parent in parents for path in parent.glob(f"*/{COUNTS}"))
    for run in (path.parent for path in runs[:MOST_RUNS_SEARCHED]):
        # A run that cannot be read is no reason to stop this one.
        with suppress(InputError, OSError), reading(run):
            summary = read_json(run / SUMMARY.data_file, SUMMARY.format)
            paths = recorded_paths(run)
            for source in request.sources:
                then, now = (it["sources"].get(source.name) for it in (summary, request.settings))
                if then and _is_same_source(
                    then, now, paths.get(source.name), path_from(run, source)
                ):
                    found.setdefault(source.name, (run, summary))
        if len(found) == len(request.sources):
            break
    return found


def _is_same_source(then: Summary, now: Summary, old_path: str | None, path: str | None) -> bool:
    """Of two that share a name, as every campaign's levels.jsonl does."""
    # A profile shares its name with a folder of its levels, and with a pick of them.
    if then["scope"] != now["scope"]:
        return False
    mark = "content" if "content" in now else "settings_hash"
    if old_path == path or then.get(mark) == now[mark]:
        return True
    # With no path to go by, a profile's name is evidence enough, and a pack's is not.
    return old_path is None and now["scope"] == "population"


def _newest_first(paths: Iterable[Path]) -> list[Path]:
    dated = []
    with suppress(OSError):
        for path in paths:
            dated.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]


def changes_since(earlier: dict[str, tuple[Path, Summary]], now: Summary) -> list[RunChanges]:
    changes = []
    for source in now["sources"]:
        if source in earlier:
            folder, before = earlier[source]
            with suppress(InputError), reading(folder):
                settings = differences(
                    _settings(before, now, source), _settings(now, before, source)
                )
                settings = without_tightness(settings, before["versions"], now["versions"])
                changes.append(
                    RunChanges(source, str(folder), settings, [*_results(before, now, source)])
                )
    return changes


def _settings(summary: Summary, other: Summary, source: str) -> dict[str, Any]:
    described = summary["sources"][source]
    return {
        **(with_omitted(described["settings"]) if "settings" in described else {}),
        **described.get("overrides", {}),
        "--level": ", ".join(described.get("picks", ())) or None,
        "level content": described.get("content"),
        "levels": described["levels"],
        "games": summary["games"],
        "seed": summary["seed"],
        "player": {name: it for name, it in summary["players"].items() if name in other["players"]},
        "version": deciding_versions(summary["versions"]),
    }


def _results(before: Summary, after: Summary, source: str) -> Iterator[ResultChange]:
    earlier = {row["player"]: row for row in before["results"] if row["source"] == source}
    for row in after["results"]:
        if row["source"] == source and row["player"] in earlier:
            for figure in HEADLINE_FIGURES:
                old, new = (
                    Estimate(each[figure], each[f"{figure}_low"], each[f"{figure}_high"])
                    for each in (earlier[row["player"]], row)
                )
                yield ResultChange(
                    row["player"], figure, old, new, independent_difference(old, new)
                )
