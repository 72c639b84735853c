"""Packing onto a source. No level of it may be lost, so changed ones go back among the rest."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from kaligen.engine.level import Level
from kaligen.formats.documents import folder_files
from kaligen.formats.kinds import kind_of
from kaligen.formats.level_reading import load_levels
from kaligen.formats.problems import refusal, shown
from kaligen.formats.profile import find_profile
from kaligen.ship.levels import shipped
from kaligen.store.levels import LevelsPlace, file_content, form_of, put_levels
from kaligen.store.manifest import checksum, matches
from kaligen.store.overlap import among_sources, refuse_replacing_source
from kaligen.store.places import OutputFolder
from kaligen.wording import counted


class InPlace:
    """The files of the output that are at stake because it is also read. Mostly there are none.

    Make it before the sources are read, so that any later edit is noticed.
    """

    def __init__(self, place: LevelsPlace, specs: Sequence[str]) -> None:
        self._place, self._sources = place, [find_profile(spec) for spec in specs]
        out, destination = place.path, place.destination
        self._is_folder = out.is_dir() and bool(among_sources([out], self._sources))
        files = [out] if out.is_file() else []
        if isinstance(destination, OutputFolder):
            files = [it for it in folder_files(out) if self._is_folder or destination.owns(it.name)]
        is_read = bool(files and among_sources(files, self._sources))
        self._checksums = {file: checksum(file) for file in files} if is_read else {}
        self._held: dict[Path, list[Level]] = {}
        self._puts_back = False

    def prepare(self, names: Iterable[str], *, changes: bool, ship: bool) -> None:
        """Refuse whatever would lose a part of the source. `names` are the levels to write."""
        if not self._checksums:
            return
        out, advice = self._place.path, "Choose another --out"
        self._held = {file: load_levels(file) for file in self._checksums if _holds_levels(file)}
        if not self._held:
            refuse_replacing_source(out, self._sources)
        held = {level.name: level for levels in self._held.values() for level in levels}
        if ship and any(shipped(level) != level for level in held.values()):
            raise refusal(
                f"{out} is the source, and what --ship leaves out would be lost. {advice}"
            )
        written = set(names)
        lost = [name for name in held if name not in written]
        to_maps = self._place.form == "tiled" and any(form_of(it) != "tiled" for it in self._held)
        fits = len(self._sources) == 1 and written <= held.keys() and not to_maps
        self._puts_back = fits and (changes if lost else self._is_folder)
        if lost and not self._puts_back:
            others = f"{counted(len(lost), 'level')} of it, such as {shown(lost[0])},"
            raise refusal(f"{out} is also a source, and {others} would be lost. {advice}")
        if changes and not self._puts_back and isinstance(self._place.destination, OutputFolder):
            for file in (it for it in self._held if not self._place.destination.owns(it.name)):
                raise refusal(f"{out} would hold the levels of {file.name} twice. {advice}")

    def put(self, levels: Iterable[Level]) -> int:
        """Write the levels, and give their number."""
        place = self._place
        if self._puts_back:
            count = self._put_back({level.name: level for level in levels})
        else:
            form = place.form or (form_of(place.path) if place.path in self._held else None)
            count = put_levels(place._replace(form=form), levels)
        for file in (file for file, stored in self._checksums.items() if not matches(file, stored)):
            raise refusal(
                f"{file} has changed since it was read, and writing would lose that change. "
                "Run the command again"
            )
        return count

    def _put_back(self, changed: dict[str, Level]) -> int:
        """Each file keeps its name and its form, and is written only if a level in it differs."""
        output, destination, form = self._place
        for file, before in self._held.items():
            if (levels := [changed.get(level.name, level) for level in before]) == before:
                continue
            content = file_content(file, levels, form or form_of(file))
            if not isinstance(destination, OutputFolder):
                destination.write(content)
            elif file.is_symlink():
                output.file(file).write(content)
            else:
                destination.amend(file.name, content)
        return len(changed)


def _holds_levels(file: Path) -> bool:
    """A folder may also hold profiles, replays and the like."""
    return kind_of(file) == "level"
