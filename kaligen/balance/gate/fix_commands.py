"""The commands that fix a pack's faults."""

from contextlib import suppress
from pathlib import Path

from kaligen.balance.campaign.outdated import campaign_command
from kaligen.balance.gate.request import CheckRequest
from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.documents import folder_files
from kaligen.formats.level_reading import load_levels
from kaligen.formats.quoting import shell_command
from kaligen.generate.sources import Source
from kaligen.solve.output import SOLUTIONS_FILE
from kaligen.store.campaigns import REPLAYS


def rebuild_commands(request: CheckRequest, key: str, *flags: str) -> tuple[str, ...]:
    """The `campaign` command for this pack, or none if the pack has no known plan."""
    return (campaign_command(*request.campaigns[key], *flags),) if key in request.campaigns else ()


def remeasure_commands(request: CheckRequest, key: str, levels: list[Level]) -> dict[str, str]:
    """By name, the command that renews each of these levels' figures."""
    if not levels:
        return {}
    # A campaign's replays, table and report follow from its levels, so it renews them together.
    if commands := rebuild_commands(request, key, "--remeasure"):
        return {level.name: commands[0] for level in levels}
    files = _files_of(request.sources[key])
    return {
        level.name: shell_command(
            ["kaligen", "pack", file := files[level.name], "--remeasure", "--out", file, "--force"]
        )
        for level in levels
    }


def _files_of(source: Source) -> dict[str, Path | None]:
    """By each level's name, the file that holds it."""
    files: dict[str, Path | None] = dict.fromkeys(source.names(), source.path)
    for file in folder_files(source.path) if source.path and source.path.is_dir() else ():
        with suppress(InputError):  # The file holds something other than levels.
            files |= {level.name: file for level in load_levels(file)}
    return files


def rewrite_commands(request: CheckRequest, key: str, wins: Path) -> tuple[str, ...]:
    """The command that writes this file of wins again, or none if its origin is unknown."""
    if wins.name == SOLUTIONS_FILE:
        pack = request.sources[key].path
        return (shell_command(["kaligen", "solve", pack, "--out", wins.parent, "--force"]),)
    campaign = request.campaigns.get(key)
    is_campaigns = campaign and (campaign.folder / REPLAYS).resolve() == wins.resolve()
    return rebuild_commands(request, key, "--remeasure") if is_campaigns else ()
