"""A run's folder, in which the work so far outlives the process.

A run works inside UNFINISHED, on drafts. It is *started* once its settings are there, and *ready*
once the list of its finished drafts is; then the store swaps them in. A run that dies at any
point leaves one of these states, from which it can go on.
"""

import shutil
from pathlib import Path

from kaligen.errors import InputError
from kaligen.simulate.request import RunRequest
from kaligen.simulate.stored_run import COUNTS, STARTED, is_unfinished
from kaligen.simulate.tables import REPLAYS, table_name
from kaligen.store.manifest import manifest_of, manifest_text, read_manifest
from kaligen.store.output import UNFINISHED, Output, write_file
from kaligen.store.own_json import json_text, read_json, reading
from kaligen.store.places import NeedsForceError, needs_force
from kaligen.store.recognition import MARKDOWN, PAGE
from kaligen.store.result_kinds import SUMMARY
from kaligen.store.sameness import is_same_request

STARTED_FORMAT = "kali-unfinished/1"
LEVELS = "levels.csv"


class RunFolder:
    def __init__(self, output: Output, path: Path) -> None:
        self.place = output.folder(path, "run")
        self.path, self._output = self.place.path, output
        self._work = self.path / UNFINISHED
        self._ready = self._work / "ready.json"
        self.draft = self._work / "draft"
        self.place.draft.new = self.place.draft.root / UNFINISHED / self.draft.name
        self.checkpoint = self._work / "checkpoint.zip"

    @property
    def is_ready(self) -> bool:
        return self._ready.is_file()

    def start(self, request: RunRequest, *, plots: bool) -> None:
        """Begin afresh, unless that would lose something."""
        place, listed = self.place, self.place.listed()
        names = [COUNTS, SUMMARY.data_file, LEVELS, REPLAYS, MARKDOWN, table_name(request.table)]
        place.refuse_in_the_way(filter(None, [*names, PAGE if plots else None]))
        if not place.force and any((self.path / name).exists() for name in listed):
            found = [f"{name} was edited" for name in place.edited(listed)]
            if not found and (self.path / SUMMARY.data_file).is_file():
                found = [] if self._was_asked_before(request) else self.differences(request)
            if not found and PAGE in listed and not plots:
                found = ["it has plots"]
            if found:
                raise needs_force(f"{self.path} holds an earlier run that differs: {found[0]}")
        self.clear()
        self.draft.mkdir(parents=True)
        started = {"format": STARTED_FORMAT, **request.settings, "force": place.force}
        write_file(self._work / STARTED, json_text(started))

    def _was_asked_before(self, request: RunRequest) -> bool:
        """Whether the finished run had this request, even if another release carried it out."""
        stored, asked = SUMMARY.stored_in(self.path) or {}, request.settings
        return is_same_request({key: stored.get(key) for key in asked}, asked) and all(
            [*stored[key]] == [*asked[key]] for key in ("players", "sources")
        )

    def resume(self, request: RunRequest) -> None:
        with reading(self._work / STARTED):
            self.place.force |= read_json(self._work / STARTED, STARTED_FORMAT)["force"]
        self.draft.mkdir(exist_ok=True)
        if not self.is_ready:
            # Only the tables are continued. Every other draft is written again.
            for path in self.draft.iterdir():
                if path.is_dir():
                    shutil.rmtree(path)
                elif path.name not in (REPLAYS, table_name(request.table)):
                    path.unlink()

    def differences(self, request: RunRequest, *, unfinished: bool = False) -> list[str]:
        """In words, how the folder's finished or unfinished run differs from this one."""
        path = self._work / STARTED if unfinished else self.path / SUMMARY.data_file
        with reading(path):
            stored = read_json(path, STARTED_FORMAT if unfinished else SUMMARY.format)
            return request.differences(stored)

    def refuse_another_run(self, request: RunRequest, *, resuming: bool) -> None:
        found = "; ".join(self.differences(request, unfinished=is_unfinished(self.path))[:3])
        if found and resuming:
            is_upgrade = found.startswith("versions.")
            remedy = "Finish it with the kaligen that began it" if is_upgrade else "Put that back"
            raise InputError(
                f"cannot resume the run in {self.path}, because it differs from this one: "
                f"{found}. {remedy}, or start again with --force in place of --resume"
            )
        if found:
            raise InputError(
                f"{self.path} holds an unfinished run that differs: {found}. Finish it with its "
                "own command and --resume, or start again with --force"
            )

    def seal(self) -> None:
        """Declare the drafts complete."""
        self.place.files = manifest_of(self.draft)
        try:
            self.place.replacement()
        except NeedsForceError:
            self.clear()
            raise
        write_file(self._ready, manifest_text(self.place.files))

    def publish(self) -> None:
        self.place.files = read_manifest(self._ready)
        self._output.commit()
        self.clear()

    def clear(self) -> None:
        (self._work / STARTED).unlink(missing_ok=True)
        if self._work.exists():
            shutil.rmtree(self._work)
