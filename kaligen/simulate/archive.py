"""Tallies and a JSON header in one NumPy archive: the form of stored counts and checkpoints."""

import io
import json
import os
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.measure.counts import LATER_COUNTS
from kaligen.measure.histogram import Histogram
from kaligen.measure.tally import HISTOGRAMS, Tally
from kaligen.store.own_json import check_stored_format, reading


def write_archive(
    path: Path,
    header: Mapping[str, Any],
    tallies: Sequence[Tally],
    blob: bytes = b"",
    *,
    compress: bool = False,
) -> None:
    """Replace the file whole, once the new one is on the disk."""
    sums = [
        {
            "totals": tally.totals,
            "bits": [getattr(tally, name).bits for name in HISTOGRAMS],
            "later": list(_later_counts(tally)),
        }
        for tally in tallies
    ]
    text = json.dumps({**header, "tallies": sums}, allow_nan=False)
    draft = path.with_name(f"{path.name}.tmp")
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with draft.open("wb") as file:
        with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
            for name, data in (("header.json", text.encode("ascii")), ("blob", blob)):
                with archive.open(name, "w", force_zip64=True) as member:
                    member.write(data)
            for name, array in _arrays(tallies):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _arrays(tallies: Sequence[Tally]) -> Iterator[tuple[str, NDArray[Any]]]:
    for number, tally in enumerate(tallies):
        yield f"{number}.levels", _stored_levels(tally)
        yield f"{number}.unfilled", tally.unfilled
        for name, counts in _later_counts(tally).items():
            yield f"{number}.{name}", counts
        for name in HISTOGRAMS:
            histogram = getattr(tally, name)
            yield f"{number}.{name}", np.stack([histogram.values, histogram.counts])


def _later_counts(tally: Tally) -> dict[str, NDArray[Any]]:
    """The counts that were added after the first release.

    Each is a separate member of the archive, so that the other members keep their first layout.
    """
    counts = {name: tally.levels[name] for name in LATER_COUNTS if name not in tally.lacks}
    return counts if tally.ranks is None else counts | {"ranks": tally.ranks}


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Read the member whole, so that its checksum is tested before its bytes are parsed."""
    try:
        return archive.read(name)
    except Exception as error:
        # A damaged header can name any decompressor, and each has errors of its own.
        raise zipfile.BadZipFile(f"{name}: {error}") from None


def read_archive(path: Path, format_name: str) -> tuple[dict[str, Any], list[Tally], bytes]:
    with reading(path), zipfile.ZipFile(path) as archive:
        header = json.loads(_member(archive, "header.json"))
        check_stored_format(path, header, format_name)
        tallies = [_read_tally(archive, n, sums) for n, sums in enumerate(header.pop("tallies"))]
        return header, tallies, _member(archive, "blob")


def _read_tally(archive: zipfile.ZipFile, number: int, sums: dict[str, Any]) -> Tally:
    def array(name: str) -> NDArray[Any]:
        member = io.BytesIO(_member(archive, f"{number}.{name}.npy"))
        return np.lib.format.read_array(member, allow_pickle=False)

    histograms = (
        Histogram(values, counts, bits)
        for (values, counts), bits in zip(map(array, HISTOGRAMS), sums["bits"], strict=True)
    )
    stored = array("levels").astype(_STORED_LEVELS, copy=False)
    tally = Tally.empty(len(stored))
    for name, ours in _stored_fields(tally).items():
        ours[:] = stored[name]
    for moments in tally.moments.values():
        moments["count"] = stored["games"]
    later = sums.get("later", ())
    lacks = frozenset(LATER_COUNTS).difference(later)
    for name in set(LATER_COUNTS) - lacks:
        tally.levels[name] = array(name)
    counts = tally.levels, tally.moments, array("unfilled"), Counter(sums["totals"])
    ranks = array("ranks") if "ranks" in later else None
    return Tally(*counts, *histograms, lacks=lacks, ranks=ranks)


def _stored_levels(tally: Tally) -> NDArray[np.void]:
    stored = np.empty(len(tally.levels), _STORED_LEVELS)
    for name, ours in _stored_fields(tally).items():
        stored[name] = ours
    return stored


def _stored_fields(tally: Tally) -> dict[str, NDArray[Any]]:
    """Views of what the file keeps of each level, in its order. Extremes are not kept."""
    names = [name for name in tally.levels.dtype.names or () if name not in LATER_COUNTS]
    counts = [(name, tally.levels[name]) for name in names]
    score, moves = tally.moments["score"], tally.moments["moves"]
    # A number of moves is small, so its higher digits are always zero.
    sums = {
        "score": score["sum"],
        "score_squared": score["squares"],
        "moves": moves["sum"][:, 0],
        "moves_squared": moves["squares"][:, :2],
    }
    return dict(counts[:4]) | sums | dict(counts[4:])


_STORED_LEVELS = np.dtype(
    [(name, "i8", field.shape[1:]) for name, field in _stored_fields(Tally.empty(0)).items()]
)
