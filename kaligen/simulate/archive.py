"""Tallies and a JSON header in one NumPy archive: the form of stored counts and checkpoints."""

import json
import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.errors import InputError
from kaligen.measure.histogram import Histogram
from kaligen.measure.tally import HISTOGRAMS, Tally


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
        {"totals": tally.totals, "bits": [getattr(tally, name).bits for name in HISTOGRAMS]}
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
        for name in HISTOGRAMS:
            histogram = getattr(tally, name)
            yield f"{number}.{name}", np.stack([histogram.values, histogram.counts])


def read_archive(path: Path, format_name: str) -> tuple[dict[str, Any], list[Tally], bytes]:
    with reading(path), zipfile.ZipFile(path) as archive:
        header = json.loads(archive.read("header.json"))
        check_format(path, header, format_name)
        tallies = [_read_tally(archive, n, sums) for n, sums in enumerate(header.pop("tallies"))]
        return header, tallies, archive.read("blob")


def _read_tally(archive: zipfile.ZipFile, number: int, sums: dict[str, Any]) -> Tally:
    def array(name: str) -> NDArray[Any]:
        with archive.open(f"{number}.{name}.npy") as member:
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
    return Tally(
        tally.levels, tally.moments, array("unfilled"), Counter(sums["totals"]), *histograms
    )


def _stored_levels(tally: Tally) -> NDArray[np.void]:
    stored = np.empty(len(tally.levels), _STORED_LEVELS)
    for name, ours in _stored_fields(tally).items():
        stored[name] = ours
    return stored


def _stored_fields(tally: Tally) -> dict[str, NDArray[Any]]:
    """Views of what the file keeps of each level, in its order. Extremes are not kept."""
    counts = [(name, tally.levels[name]) for name in tally.levels.dtype.names or ()]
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


def read_json(path: Path, format_name: str) -> dict[str, Any]:
    with reading(path):
        data: dict[str, Any] = json.loads(path.read_bytes())
        check_format(path, data, format_name)
    return data


def json_text(data: Mapping[str, Any]) -> str:
    return json.dumps(data, indent=2, allow_nan=False) + "\n"


def check_format(path: Path, data: Mapping[str, Any], format_name: str) -> None:
    kind, _, version = format_name.partition("/")
    found_kind, _, found_version = data["format"].partition("/")
    if found_kind != kind:
        raise InputError(f"{path} holds {data['format']!r}, where {format_name} belongs")
    if int(found_version) > int(version):
        raise InputError(
            f"{path} is in the format {data['format']}, from a newer kaligen; this one reads up "
            f"to {format_name}. Upgrade kaligen"
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Only kaligen writes these files, so whatever is amiss in one is damage."""
    try:
        yield
    except InputError:
        raise
    except (
        AttributeError,
        EOFError,
        LookupError,
        NotImplementedError,
        RecursionError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(
            f"{path} is damaged, or was not written by kaligen ({type(error).__name__}: {error})"
        ) from None
